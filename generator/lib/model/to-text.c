/* SPDX-License-Identifier: MIT */

/* Decides which lines a change of each setting takes, and reads each line back before it lets it stand. */

#include <assert.h>

#include "declaration.h"
#include "filter-change.h"
#include "format.h"
#include "from-text.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "setting.h"
#include "to-text.h"

typedef struct Writer {
        const Sandbox *from, *to;
        bool is_whole; /* No text comes before this one. */
        Buffer text;
        char *why; /* the first refusal, or NULL */
} Writer;

static void refuse(Writer *w, const char *key, const char *value, const char *why) {
        _cleanup_free_ char *shown = escape_unprintable(value);

        if (!w->why)
                w->why = xformat("%s=%.200s cannot be written: %s", key, shown, why);
}

/* Besides line breaks, these could hide a part of the text on the terminal of whoever reviews it. */
static bool has_control_character(const char *s) {
        for (const uint8_t *c = (const uint8_t *) s; *c; c++)
                if ((*c < ' ' && *c != '\t') || *c == 0x7f || (*c == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0))
                        return true;
        return false;
}

/* All text goes through here. */
static void add_line(Writer *w, const char *key, const char *value) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_free_ char *line = xformat("%s=%s\n", key, value);

        unit_text_parse(&text, "", line, strlen(line));
        if (has_control_character(value))
                refuse(w, key, value, "it has a line break or another control character");
        else if (!utf8_is_valid(value))
                refuse(w, key, value, "it is not valid UTF-8");
        else if (text.n_lines != 1 || !streq(text.lines->value, value))
                refuse(w, key, value, "it is too long, or a line cannot begin or end as it does");
        buffer_add(&w->text, line);
}

/* How many items systemd would take from the value. */
static size_t count_items(const Writer *w, const Directive *d, const char *text) {
        _cleanup_(value_done) Value value = { 0 };

        value_parse(d, text, &(UnitContext){ .scope = w->to->scope, .version = w->to->version }, &value);

        /* The manager may know a call that we do not. */
        size_t n = value.n_items;
        FOREACH_ARRAY(r, value.rejections, value.n_rejections)
                n += r->flaw == FLAW_UNHEARD_OF && d->syntax == SYNTAX_SYSCALLS;
        return n;
}

static void add_list(Writer *w, const Directive *d, bool inverted, const Strv *items) {
        _cleanup_free_ char *joined = strv_join(items, " "),
                            *value = xformat("%s%s", inverted ? "~" : "", joined);

        add_line(w, d->key, value);
        if (!unit_knows_directive(&(UnitContext){ .version = w->to->version }, d))
                refuse(w, d->key, value, "this version of systemd does not have the directive");
        else if (count_items(w, d, value) != items->n)
                refuse(w, d->key, value, "systemd would not take it as it is");
}

static void add_value(Writer *w, const Directive *d, const char *value) {
        add_list(w, d, /* inverted= */ false, &(Strv){ .items = (char **) &value, .n = !isempty(value) });
}

/* Paths get a line each, so that a reviewer can comment on one or delete it. */
static void add_items(Writer *w, const Directive *d, const Strv *items) {
        if (d->syntax <= SYNTAX_IMAGES && d->syntax != SYNTAX_WORDS)
                STRV_FOREACH(item, items)
                        add_list(w, d, /* inverted= */ false, &(Strv){ .items = item, .n = 1 });
        else if (items->n > 0)
                add_list(w, d, /* inverted= */ false, items);
}

static void check_absolute(Writer *w, const Directive *d, const char *path) {
        if (path[0] != '/')
                refuse(w, d->key, path, "it is not an absolute path");
}

/* Refuses what systemd would take, but for something else: "-/a" for the optional path /a, or the name of a
 * call for a group. */
static void check_setting(Writer *w, const Directive *d, const Setting *setting) {
        if (setting->unknown)
                refuse(w, d->key, setting->word, "the value is not known");
        if (d->mechanism == BY_LSM && !setting->optional && setting->word[0] == '-')
                refuse(w, d->key, setting->word, "a label cannot begin with \"-\"");

        FOREACH_ENTRY(e, setting)
                if (d->syntax == SYNTAX_PATHS)
                        check_absolute(w, d, e->path);
                else if (d->syntax == SYNTAX_BINDS || d->syntax == SYNTAX_IMAGES)
                        check_absolute(w, d, e->source);

        STRV_FOREACH(word, &setting->words)
                if (syntax_name_table(d->syntax) && **word == '@')
                        refuse(w, d->key, *word, "a Sandbox lists the members of a group");
}

/* Whether a scalar's own lines give it a value. That can be one that is off: TasksMax=infinity overrides the
 * manager's default. */
static bool is_written(const Setting *setting) {
        return isempty(setting->implied_by) &&
                (setting->on || !isempty(setting->word) || setting->n_sources > 0);
}

static bool is_gate_bind(const Sandbox *s, const Directive *d, const Entry *entry) {
        return d->syntax == SYNTAX_BINDS && strv_contains(&s->own_binds, entry->path);
}

static void list_items(const Sandbox *s, const Directive *d, const Setting *setting, Strv *items) {
        if (d->syntax == SYNTAX_BINDS) {
                FOREACH_ENTRY(entry, setting)
                        if (!is_gate_bind(s, d, entry))
                                strv_consume(items, entry_format(d, entry));
        } else if (d->syntax > SYNTAX_DELEGATE || is_written(setting))
                setting_format(d, setting, items);
}

/* The value that undoes all earlier lines, or NULL if there is none. */
static const char *reset_value(const Directive *d, unsigned version) {
        if (d->syntax == SYNTAX_DELEGATE)
                return "no";
        if (directive_takes_empty(d, version))
                return "";
        if (d->syntax == SYNTAX_BOOLEAN || (d->choices && word_in("BOOL", d->choices)))
                return directive_boolean(d, false);

        /* What KeyringMode= is without a line depends on the manager, as with UMask= and the limits. */
        FOREACH_STRING(word, "default", "auto", "none", "all")
                if (d->choices && word_in(word, d->choices))
                        return word;
        return NULL;
}

/* Whether the first Sandbox may hide a line that would take effect in the second, as DynamicUser= hides
 * ProtectSystem=full. */
static bool may_hide_line(const Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        if (d == directives + DIRECTIVE_private_tmp && w->to->version >= 260 &&
            sandbox_has_root(w->to) != sandbox_has_root(w->from))
                return from->on;
        return !isempty(from->implied_by) && isempty(to->implied_by) && from->on;
}

static void write_scalar(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        _cleanup_(strv_done) Strv before = { 0 }, after = { 0 };
        const char *reset = reset_value(d, w->to->version);

        list_items(w->from, d, from, &before);
        list_items(w->to, d, to, &after);

        const char *old = before.n > 0 ? before.items[0] : reset,
                   *new = after.n > 0 ? after.items[0] : reset;
        bool same = (old && new ? streq(old, new) : old == new) ||
                (to->on && !isempty(to->implied_by) && streq(from->word, to->word));
        if (w->is_whole ? after.n == 0 : same && !may_hide_line(w, d, from, to))
                return;

        check_setting(w, d, to);
        if (new)
                add_value(w, d, new);
        else
                refuse(w, d->key, "", "no line takes the earlier value back");
}

/* Lists what the second list adds to the first. False if appending that would not give the second. */
static bool find_additions(const Strv *before, const Strv *after, bool in_order, Strv *ret) {
        _cleanup_(map_done) Map old = { 0 }, new = { 0 };

        STRV_FOREACH(item, before)
                (void) map_add_key(&old, *item);
        for (size_t i = 0; i < after->n; i++) {
                (void) map_add_key(&new, after->items[i]);
                if (in_order ? i >= before->n : !map_contains(&old, after->items[i]))
                        strv_add(ret, after->items[i]);
        }

        for (size_t i = 0; i < before->n; i++)
                if (in_order ? !streq(before->items[i], strv_get(after, i)) :
                               !map_contains(&new, before->items[i]))
                        return false;
        return true;
}

static bool can_append(const Writer *w, const Directive *d, const Setting *from, const Setting *to,
                       Strv *ret) {
        _cleanup_(strv_done) Strv before = { 0 }, after = { 0 };

        /* Of two mounts on one path, or two layers of an overlay, the order decides. */
        bool in_order = (d->syntax >= SYNTAX_BINDS && d->syntax <= SYNTAX_IMAGES) ||
                d == directives + DIRECTIVE_extension_directories;

        list_items(w->from, d, from, &before);
        list_items(w->to, d, to, &after);
        return find_additions(&before, &after, in_order, ret);
}

/* An empty BindPaths= or BindReadOnlyPaths= resets both. */
static bool binds_need_reset(const Writer *w) {
        FOREACH_DIRECTIVE(d) {
                _cleanup_(strv_done) Strv ignored = { 0 };

                if (d->syntax == SYNTAX_BINDS &&
                    !can_append(w, d, sandbox_get(w->from, d), sandbox_get(w->to, d), &ignored))
                        return true;
        }
        return false;
}

static void write_list(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        _cleanup_(strv_done) Strv items = { 0 };

        if (!can_append(w, d, from, to, &items) || (d->syntax == SYNTAX_BINDS && binds_need_reset(w))) {
                if (d != directives + DIRECTIVE_bind_read_only_paths)
                        add_value(w, d, "");
                strv_done(&items);
                list_items(w->to, d, to, &items);
        }

        if (items.n > 0)
                check_setting(w, d, to);
        add_items(w, d, &items);
}

static void add_mask(Writer *w, const Directive *d, bool inverted, uint64_t mask) {
        _cleanup_(strv_done) Strv names = { 0 };

        mask_format(d, mask, &names);
        if (names.n == 0 && d->syntax == SYNTAX_NAMESPACES)
                add_value(w, d, yes_no(d == directives + DIRECTIVE_restrict_namespaces));
        else
                add_list(w, d, inverted, &names);
}

static void write_mask(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        bool is_bounding_set = d == directives + DIRECTIVE_capability_bounding_set,
             inverted = setting_is_inverted(d, to);

        /* The capabilities that other settings drop are not in the mask, whatever its lines say. */
        uint64_t dropped = is_bounding_set ? sandbox_dropped_capabilities(w->to) : 0,
                 unknown = is_bounding_set ? sandbox_dropped_capabilities(w->from) & ~dropped : 0,
                 added = to->number & ~from->number & ~dropped,
                 removed = from->number & ~to->number & ~dropped;
        bool adds_up = from->on && to->on && unknown == 0 && inverted == setting_is_inverted(d, from);

        if (adds_up ? (added | removed) == 0 : !from->on && !to->on)
                return;

        check_setting(w, d, to);
        if (!to->on)
                add_list(w, d, /* inverted= */ is_bounding_set, &(Strv){ 0 });
        else if (d->syntax == SYNTAX_SECURE_BITS) /* Each line replaces the one before. */
                add_mask(w, d, /* inverted= */ false, to->number);
        else if (adds_up && (added == 0 || removed == 0))
                add_mask(w, d, /* inverted= */ added == 0, added | removed);
        else {
                uint64_t listed = inverted ? ~to->number : to->number;

                /* Without a name, a line of capabilities is itself the reset. */
                if ((from->on || from->has_lines) && listed != 0)
                        add_list(w, d, inverted, &(Strv){ 0 });
                add_mask(w, d, inverted, listed);
        }
}

static void write_filter(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        _cleanup_(filter_change_done) FilterChange change = { 0 };
        bool adds_up = from->on && to->on && from->allow_list == to->allow_list;

        if (!from->on && !to->on)
                return;
        if (d->syntax == SYNTAX_FAMILIES && to->on && to->allow_list && to->words.n == 0) {
                if (!adds_up || from->words.n > 0)
                        add_value(w, d, "none");
                return;
        }

        /* Even lines that come to nothing have decided whether it is an allow list. */
        if (!adds_up && (from->on || from->has_lines))
                add_value(w, d, "");
        if (!to->on)
                return;

        filter_change_find(d, w->to->version, adds_up ? from : NULL, to, &change);
        if (change.first.n + change.second.n > 0 || !adds_up)
                check_setting(w, d, to);
        if (change.first.n > 0)
                add_list(w, d, !to->allow_list, &change.first);
        if (change.second.n > 0)
                add_list(w, d, to->allow_list, &change.second);
}

static void write_setting(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        if (d->syntax <= SYNTAX_DELEGATE)
                write_scalar(w, d, from, to);
        else if (syntax_is_mask(d->syntax))
                write_mask(w, d, from, to);
        else if (syntax_is_filter(d->syntax))
                write_filter(w, d, from, to);
        else
                write_list(w, d, from, to);

        if (to->on && to->unknown && !from->unknown)
                check_setting(w, d, to);
}

static Setting startup_value(const Setting *setting) {
        return (Setting){ .on = setting->has_startup,
                          .implied_by = "",
                          .word = setting->has_startup ? setting->startup_word : "",
                          .number = setting->startup_number };
}

static void write_startup_value(Writer *w, const Directive *d, const Setting *from, const Setting *to) {
        _cleanup_free_ char *key = xformat("Startup%s", d->key);
        const Setting before = startup_value(from), after = startup_value(to);
        Directive startup = *d;

        startup.key = key;
        write_setting(w, &startup, &before, &after);
}

static bool directory_name_is_valid(const char *name) {
        _cleanup_free_ char *path = path_simplify(name);

        return name[0] != '/' && !streq(path, "/") && !path_below(path, "/private") &&
                path_is_normalized(path);
}

static void write_directories(Writer *w, const char *key, const Setting *from, const Setting *to) {
        _cleanup_(strv_done) Strv before = { 0 }, after = { 0 }, added = { 0 };

        FOREACH_ENTRY(e, from)
                strv_consume(&before, directory_format(e));
        FOREACH_ENTRY(e, to)
                strv_consume(&after, directory_format(e));

        bool appends = find_additions(&before, &after, /* in_order= */ false, &added);
        if (appends && added.n == 0)
                return;

        FOREACH_ENTRY(e, to)
                if (!directory_name_is_valid(e->path) ||
                    (!isempty(e->source) && !directory_name_is_valid(e->source)))
                        refuse(w, key, e->path,
                               "a name must be relative, without \"..\", and not \"private\"");

        if (!appends)
                add_line(w, key, "");
        STRV_FOREACH(item, appends ? &added : &after)
                add_line(w, key, *item);
}

static int write_all_settings(Writer *w, char **ret, char **ret_why) {
        const Sandbox *from = w->from, *to = w->to;

        assert(from->version == to->version && from->scope == to->scope);

        FOREACH_DIRECTIVE(d) {
                const Setting *before = sandbox_get(from, d), *after = sandbox_get(to, d);

                write_setting(w, d, before, after);
                if (before->has_startup || after->has_startup)
                        write_startup_value(w, d, before, after);
        }

        /* Without a line, it is on if there is a root. */
        if (to->mount_api_vfs != from->mount_api_vfs || sandbox_has_root(to) != sandbox_has_root(from))
                add_line(w, "MountAPIVFS", yes_no(to->mount_api_vfs));

        for (size_t i = 0; i < ELEMENTSOF(directory_kinds); i++)
                write_directories(w, directory_kinds[i].key, from->directory_settings + i,
                                  to->directory_settings + i);

        if (w->why) {
                buffer_done(&w->text);
                *ret_why = w->why;
                return -EINVAL;
        }

        *ret = buffer_finish(&w->text);
        return 0;
}

int sandbox_to_text(const Sandbox *s, char **ret, char **ret_why) {
        _cleanup_(sandbox_done) Sandbox nothing;

        sandbox_init(&nothing, s->scope, s->version);
        return write_all_settings(&(Writer){ .from = &nothing, .to = s, .is_whole = true }, ret, ret_why);
}

int sandbox_difference_to_text(const Sandbox *from, const Sandbox *to, char **ret, char **ret_why) {
        return write_all_settings(&(Writer){ .from = from, .to = to }, ret, ret_why);
}
