/* SPDX-License-Identifier: MIT */

/* Writes a line for each member and each exception, and reads it back. */

#include "hardening.h"
#include "generator/lib/basic/escape.h"
#include "hook/watch/stored-file.h"

static const StoredFormat format = { .name = "hardening", .version = 1 };

static const struct {
        const char *key;
        size_t offset;
} members[] = {
        { "drop-in", offsetof(Hardening, drop_in) },
        { "text", offsetof(Hardening, text) },
        { "former-opt-in", offsetof(Hardening, former_opt_in) },
        { "watcher-link", offsetof(Hardening, watcher_link) },
        { "reload-failure", offsetof(Hardening, reload_failure) },
        { "stop-failure", offsetof(Hardening, stop_failure) },
};

static const char *const kind_keys[_EXCEPTION_KIND_MAX] = {
        [EXCEPT_SETTING] = "setting",       [EXCEPT_WRITE] = "write",   [EXCEPT_SOCKET] = "socket",
        [EXCEPT_CAPABILITY] = "capability", [EXCEPT_FAMILY] = "family", [EXCEPT_CALL] = "call",
};

static char **member_at(const Hardening *h, size_t offset) {
        return (char **) ((char *) h + offset);
}

void hardening_done(Hardening *h) {
        FOREACH_ELEMENT(member, members)
                free(*member_at(h, member->offset));
        exceptions_done(&h->exceptions);
        *h = (Hardening){ 0 };
}

char *hardening_path(const char *id) {
        return xformat(STORE_DIR "/%s.hardening", id);
}

static bool read_line(const char *key, const char *text, void *userdata) {
        _cleanup_free_ char *value = NULL, *reason = NULL;
        Hardening *h = userdata;

        if (unquote_word(&text, &value) <= 0 || unquote_word(&text, &reason) < 0 || !isempty(text))
                return false;

        FOREACH_ELEMENT(member, members)
                if (!reason && streq(key, member->key)) {
                        replace_string(member_at(h, member->offset), TAKE(value));
                        return true;
                }
        for (ExceptionKind kind = 0; kind < _EXCEPTION_KIND_MAX; kind++)
                if (reason && streq(key, kind_keys[kind])) {
                        exceptions_add(&h->exceptions, kind, value, "%s", reason);
                        return true;
                }
        return false;
}

int hardening_read(const char *path, Hardening *ret, char **ret_why) {
        int r = stored_file_read(path, &format, read_line, ret, ret_why);

        if (r >= 0 && !ret->drop_in != !ret->text) {
                *ret_why = xformat("%s is damaged: a line is missing.", path);
                r = -EBADMSG;
        }
        if (r < 0)
                hardening_done(ret);
        return r;
}

static void add_line(Buffer *b, const char *key, const char *value, const char *reason) {
        buffer_addf(b, "%s=", key);
        buffer_add_quoted(b, value);
        if (reason) {
                buffer_add(b, " ");
                buffer_add_quoted(b, reason);
        }
        buffer_add(b, "\n");
}

char *hardening_format(const Hardening *h) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        FOREACH_ELEMENT(member, members)
                if (*member_at(h, member->offset))
                        add_line(&b, member->key, *member_at(h, member->offset), /* reason= */ NULL);
        FOREACH_ARRAY(x, h->exceptions.items, h->exceptions.n)
                add_line(&b, kind_keys[x->kind], x->item, x->reason);
        return stored_file_text(&format, b.text ?: "");
}
