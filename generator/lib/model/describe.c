/* SPDX-License-Identifier: MIT */

/* Leaves out of a value what the text and the manager differ in though they mean the same. */

#include <inttypes.h>
#include <sys/syscall.h>

#include "describe.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/system-calls.h"

/* The manager leaves out what another prefix covers. */
static void describe_prefixes(const Setting *setting, Strv *parts) {
        FOREACH_ARRAY(p, setting->prefixes, setting->n_prefixes) {
                bool covered = false;

                FOREACH_ARRAY(other, setting->prefixes, setting->n_prefixes)
                        covered = covered || (other->length < p->length && prefix_contains(other, p));
                if (!covered)
                        strv_consume(parts,
                                     xformat("%u:%" PRIx64 "/%u", p->family,
                                             hash_bytes(0, p->bytes, sizeof(p->bytes)), p->length));
        }
}

/* Which of the newer and foreign calls are loaded depends on libseccomp. */
static bool call_is_comparable(const char *word) {
        _cleanup_free_ char *name = xstrndup(word, strcspn(word, ":"));
        const SystemCall *call = system_call_find(name);
        const Member *member = member_find(&system_call_table, name);

        return call && call->number < SYS_pidfd_send_signal && member && member->since == 0;
}

char *setting_describe(const Directive *d, const Setting *setting) {
        _cleanup_(strv_done) Strv parts = { 0 };
        uint64_t number = setting->number;
        Buffer b = { 0 };

        /* Those of binds and images are not read from the manager. */
        bool has_options = d->syntax != SYNTAX_BINDS && d->syntax != SYNTAX_IMAGES;

        if (!setting->on)
                return xstrdup("off");

        if (d->syntax == SYNTAX_CAPABILITIES)
                number &= (UINT64_C(1) << 41) - 1;
        else if (d->syntax == SYNTAX_ERRNO && number > 4095)
                number = 0; /* kill */

        STRV_FOREACH(word, &setting->words)
                if (d->syntax != SYNTAX_SYSCALLS || call_is_comparable(*word))
                        strv_add(&parts, *word);
        FOREACH_ENTRY(e, setting)
                strv_consume(&parts,
                             xformat("%s%s%s>%s:%s:%" PRIu64, e->optional ? "-" : "", e->in_root ? "+" : "",
                                     e->source, e->path, has_options ? e->options : "", e->limit));
        FOREACH_ARRAY(p, setting->ports, setting->n_ports)
                strv_consume(&parts,
                             xformat("%u:%u:%u+%u", p->family, p->protocol, p->first_port, p->n_ports));
        describe_prefixes(setting, &parts);
        strv_sort(&parts);

        buffer_addf(&b, "%s\"%s\" %" PRIu64 ":%" PRIu64 "%s", setting->optional ? "-" : "", setting->word,
                    setting->soft, number, setting->allow_list ? " allows" : "");
        STRV_FOREACH(part, &parts)
                if (part == parts.items || !streq(part[-1], *part))
                        buffer_addf(&b, " %s", *part);
        return buffer_finish(&b);
}
