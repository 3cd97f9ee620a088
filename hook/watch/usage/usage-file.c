/* SPDX-License-Identifier: MIT */

/* Writes a line for each name and path, and reads it back. */

#include <limits.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/path.h"
#include "usage-file.h"

#define FOLDED_SUFFIX "-below"

static const StoredFormat format = { .name = "record", .version = 1 };

static const char *const path_keys[_PATH_USE_MAX] = {
        [PATH_READ] = "read",       [PATH_WRITE] = "write",   [PATH_CREATE] = "create",
        [PATH_EXECUTE] = "execute", [PATH_LISTEN] = "listen", [PATH_CONNECT] = "connect",
};

static const char *const name_keys[_NAME_USE_MAX] = {
        [NAME_SEEN] = "seen",     [NAME_CALL] = "call", [NAME_CAPABILITY] = "capability",
        [NAME_FAMILY] = "family", [NAME_BIND] = "bind", [NAME_USER] = "user",
        [NAME_TRAIT] = "trait",
};

static bool read_path(PathSet *set, const char *suffix, const char *path) {
        _cleanup_free_ char *simple = path_simplify(path);

        if (!STR_IN_SET(suffix, "", FOLDED_SUFFIX) || !streq(simple, path))
                return false;

        (void) path_set_add(set, path, /* is_folded= */ !isempty(suffix));
        return true;
}

static bool read_line(const char *key, const char *text, void *userdata) {
        _cleanup_free_ char *value = NULL;
        Usage *u = userdata;

        if (unquote_word(&text, &value) <= 0 || !isempty(text))
                return false;

        for (NameUse use = 0; use < _NAME_USE_MAX; use++)
                if (streq(key, name_keys[use]) && strlen(value) <= USAGE_NAME_MAX) {
                        usage_add_name(u, use, value);
                        return true;
                }
        for (PathUse use = 0; use < _PATH_USE_MAX; use++)
                if (startswith(key, path_keys[use]))
                        return read_path(u->paths + use, startswith(key, path_keys[use]), value);
        return false;
}

int usage_read(const char *path, Usage *ret, char **ret_why) {
        int r = stored_file_read(path, &format, read_line, ret, ret_why);

        if (r < 0)
                usage_done(ret);
        ret->has_grown = false;
        return r;
}

static void add_line(Buffer *b, const char *key, const char *suffix, const char *value) {
        buffer_addf(b, "%s%s=", key, suffix);
        buffer_add_quoted(b, value);
        buffer_add(b, "\n");
}

int usage_write(const char *path, Usage *u) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        for (NameUse use = 0; use < _NAME_USE_MAX; use++)
                STRV_FOREACH(name, u->names + use)
                        add_line(&b, name_keys[use], "", *name);
        for (PathUse use = 0; use < _PATH_USE_MAX; use++)
                FOREACH_ARRAY(item, u->paths[use].items, u->paths[use].n)
                        add_line(&b, path_keys[use], item->is_folded ? FOLDED_SUFFIX : "", item->path);

        int r = stored_file_write(path, &format, b.text ?: "");
        if (r >= 0)
                u->has_grown = false;
        return r;
}
