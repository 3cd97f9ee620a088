/* SPDX-License-Identifier: MIT */

/* Puts the parts in order, with an empty line between them. */

#include "writer.h"
#include "generator/lib/basic/layout.h"
#include "sections.h"

char *sandbox_drop_in_write(const Profile *p, const Exceptions *exceptions) {
        static void (*const sections[])(Writer *) = { write_switches, write_paths, write_capabilities,
                                                      write_families, write_calls };
        Writer w = { .profile = p, .own = &p->sandbox, .exceptions = exceptions };

        buffer_add(&w.text,
                   "# Written by \"" PROGRAM_NAME
                   " harden\". Put your own changes in a later drop-in.\n[Service]\n");
        FOREACH_ELEMENT(section, sections) {
                const size_t length = w.text.length;

                (*section)(&w);
                if (w.text.length > length)
                        buffer_add(&w.text, "\n");
        }
        if (endswith(w.text.text, "\n\n"))
                w.text.text[--w.text.length] = '\0';
        return buffer_finish(&w.text);
}
