/* SPDX-License-Identifier: MIT */

/* Tells them apart by name. */

#include "file-kind.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/template.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/files/subject.h"

FileKind drop_in_dir_kind(const char *dir) {
        const char *name = path_basename(dir), *suffix = endswith(name, ".d");

        if (!suffix)
                return FILE_UNKNOWN;

        /* The dot makes "service.d" and "timer.d" end like the others. */
        _cleanup_free_ char *owner = xformat(".%.*s", (int) (suffix - name), name);
        if (streq(owner, SERVICE_SUFFIX) || service_name_kind(owner + 1) != NAME_INVALID)
                return FILE_DROP_IN;
        if (endswith(owner, SOCKET_SUFFIX))
                return FILE_SOCKET_DROP_IN;
        return name_is_of_other_type(owner) ? FILE_OTHER_UNIT : FILE_UNKNOWN;
}

FileKind file_kind(const char *dir, const char *name) {
        _cleanup_free_ char *built = xstrndup(name, strlen(name) - strlen(source_suffix(name) ?: ""));
        bool is_source = !streq(built, name);
        FileKind kind = drop_in_dir_kind(dir);

        if (kind == FILE_DROP_IN && is_source)
                return FILE_LOOSE_DROP_IN;
        if (kind != FILE_UNKNOWN)
                return kind;
        if (endswith(built, SERVICE_SUFFIX))
                return FILE_SERVICE;
        if (endswith(built, SOCKET_SUFFIX))
                return FILE_SOCKET;
        if (name_is_of_other_type(built))
                return FILE_OTHER_UNIT;
        return endswith(built, ".conf") ? FILE_LOOSE_DROP_IN : FILE_UNKNOWN;
}

bool file_is_for_service(const char *path) {
        _cleanup_(unit_text_done) UnitText text = { 0 };

        (void) unit_text_read(&text, path);
        FOREACH_LINE(line, &text)
                if (streq(line->section, "Service"))
                        return true;
        return false;
}
