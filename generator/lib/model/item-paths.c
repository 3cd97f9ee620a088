/* SPDX-License-Identifier: MIT */

/* Items that hold a path. */

#include <limits.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/unit/numbers.h"
#include "items.h"

/* Those that may stand for an absolute path, and that may be unknown without a manager. */
#define PATH_SPECIFIERS "cdfhIJPrRsyY"

bool path_is_normalized(const char *path) {
        for (const char *c = path; *c; c += strspn(c, "/")) {
                size_t n = strcspn(c, "/");

                if (n > NAME_MAX || (n == 2 && startswith(c, "..")))
                        return false;
                c += n;
        }
        return strlen(path) < PATH_MAX;
}

/* NULL if systemd drops it. From 255 on, it knows that "/.." is "/". */
static const char *normalize(const ItemParser *p, const char *resolved) {
        const char *path = strv_keep(p->strings, path_simplify(resolved));

        while (resolved[0] == '/' && p->unit->version >= 255 && path_below(path, "/.."))
                path = streq(path, "/..") ? "/" : path + strlen("/..");

        path += resolved[0] != '/';
        return !isempty(path) && path_is_normalized(path) ? path : NULL;
}

/* NULL if systemd drops it. A path that starts with an open specifier gets a "/" before that. */
static const char *resolve_path(const ItemParser *p, const char *written) {
        _cleanup_free_ char *resolved = written ? specifiers_resolve(p->unit, written) : NULL;

        if (!resolved)
                return NULL;
        if (resolved[0] == '%' && written[1] && strchr(PATH_SPECIFIERS, written[1]))
                replace_string(&resolved, xformat("/%s", resolved));
        return resolved[0] == '/' ? normalize(p, resolved) : NULL;
}

static bool take_path(const ItemParser *p, const char *written, Entry *e) {
        e->path = resolve_path(p, written);
        e->written_path = if_specifier(written);
        return e->path;
}

Acceptance parse_path(const ItemParser *p, Item *item) {
        item->word = resolve_path(p, item->written);
        return accept_if(item->word);
}

Acceptance parse_path_entry(const ItemParser *p, Item *item) {
        Entry *e = &item->entry;

        return accept_if(take_path(p, path_entry_parse(item->written, &e->optional, &e->in_root), e));
}

/* The next field between colons, or NULL. */
static const char *next_field(const ItemParser *p, const char **rest, WordFlags flags) {
        char *field;

        return next_word(rest, ":", flags, &field) > 0 ? strv_keep(p->strings, field) : NULL;
}

static void take_source(const ItemParser *p, const char **rest, WordFlags flags, Entry *e) {
        const char *source = next_field(p, rest, flags) ?: "";

        e->optional = source[0] == '-';
        e->source = resolve_path(p, source + e->optional);
        e->written_source = if_specifier(source + e->optional);
}

Acceptance parse_bind(const ItemParser *p, Item *item) {
        /* Older versions split at the colons first, and take the quotes from each field. */
        bool unquotes_first = p->unit->version >= 262;
        const WordFlags flags = WORD_KEEP_EMPTY | (unquotes_first ? 0 : WORD_UNQUOTE);
        const char *rest = item->written;
        Entry *e = &item->entry;
        char *word;

        if (unquotes_first && next_word(&rest, WHITESPACE, WORD_UNQUOTE | WORD_KEEP_ESCAPES, &word) > 0)
                rest = strv_keep(p->strings, word);

        take_source(p, &rest, flags, e);
        (void) take_path(p, rest ? next_field(p, &rest, flags) : e->written_source ?: e->source, e);

        /* After a second colon, those take even the next word of the line for the option. */
        const char *option = next_field(p, &rest, flags) ?: "rbind";
        e->options = streq(option, "norbind") ? option : NULL;
        return accept_if(e->source && e->path && !rest &&
                         (STR_IN_SET(option, "rbind", "norbind") ||
                          (isempty(option) && (p->is_last || unquotes_first))));
}

Acceptance parse_tmpfs(const ItemParser *p, Item *item) {
        const char *rest = item->written;

        (void) take_path(p, next_field(p, &rest, WORD_KEEP_EMPTY), &item->entry);
        item->entry.options = rest;
        return accept_if(item->entry.path);
}

Acceptance parse_image(const ItemParser *p, Item *item) {
        const char *rest = item->written;
        Entry *e = &item->entry;

        take_source(p, &rest, 0, e);
        if (!e->source ||
            (streq(p->directive->key, "MountImages") && !take_path(p, next_field(p, &rest, 0), e)))
                return REJECTED;
        e->options = rest;

        /* One field alone holds the options of the root partition. */
        for (const char *partition; (partition = next_field(p, &rest, 0)) && next_field(p, &rest, 0);)
                if (!word_in(partition, "root usr home srv esp xbootldr swap tmp var") &&
                    !startswith(partition, "root-") && !startswith(partition, "usr-"))
                        return FLAWED;
        return ACCEPTED;
}

static bool is_device_group(const char *name) {
        return startswith(name, "char-") || startswith(name, "block-");
}

/* For "PATH REST". Returns the rest, or NULL if the path is bad. It need not be absolute. */
static const char *take_device(const ItemParser *p, Item *item) {
        _cleanup_free_ char *written = NULL, *resolved = NULL;
        const char *rest = item->written;

        if (next_word(&rest, WHITESPACE, WORD_UNQUOTE, &written) <= 0)
                return NULL;

        resolved = specifiers_resolve(p->unit, written);
        if (!resolved)
                return NULL;

        item->entry.path = p->directive->syntax == SYNTAX_DEVICE && is_device_group(resolved) ?
                strv_keep(p->strings, TAKE(resolved)) :
                normalize(p, resolved);
        item->entry.written_path = if_specifier(strv_keep(p->strings, TAKE(written)));
        return item->entry.path ? rest ?: "" : NULL;
}

Acceptance parse_device(const ItemParser *p, Item *item) {
        const char *rights = take_device(p, item), *path = item->entry.path;
        Buffer ordered = { 0 };

        if (!rights || !in_charset(rights, "rwm"))
                return REJECTED;

        for (const char *right = "rwm"; *right; right++)
                if (isempty(rights) || strchr(rights, *right))
                        buffer_add_bytes(&ordered, right, 1);
        item->entry.options = strv_keep(p->strings, buffer_finish(&ordered));

        return accept_if(is_device_group(path) || (path[0] == '%' && strspn(path + 1, "fIJP") > 0) ||
                         path_below(path, "/dev") || path_below(path, "/run/systemd/inaccessible"));
}

Acceptance parse_io_limit(const ItemParser *p, Item *item) {
        const char *amount = take_device(p, item);

        item->entry.limit = UINT64_MAX;
        return accept_if(amount &&
                         (streq(amount, "infinity") ||
                          (parse_size(amount, 1000, &item->entry.limit) && item->entry.limit > 0)));
}

Acceptance parse_program(const ItemParser *p, Item *item) {
        const char *rest = item->written;

        if (!streq(p->directive->key, "BPFProgram"))
                return parse_path(p, item);

        const char *hook = next_field(p, &rest, 0), *path = resolve_path(p, rest);
        if (!path ||
            !word_in(hook,
                     "bind4 bind6 connect4 connect6 device egress getsockopt ingress post_bind4 post_bind6 "
                     "recvmsg4 recvmsg6 sendmsg4 sendmsg6 setsockopt sock_create sock_ops sysctl"))
                return REJECTED;

        item->word = strv_keep(p->strings, xformat("%s:%s", hook, path));
        return ACCEPTED;
}
