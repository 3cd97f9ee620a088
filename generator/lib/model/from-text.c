/* SPDX-License-Identifier: MIT */

/* Fills each setting from its lines, and then adds what one setting implies for others. */

#include "from-text.h"
#include "generator/lib/basic/path.h"
#include "merge.h"
#include "setting.h"
#include "side-effects.h"

static void fill_setting(Sandbox *s, const UnitText *text, const UnitContext *unit, const Directive *d,
                         Setting *setting) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        declaration_parse(text, unit, d, &declaration);
        setting_merge(s, &declaration, setting);
}

static void fill_startup_value(Sandbox *s, const UnitText *text, const UnitContext *unit, const Directive *d,
                               Setting *setting) {
        _cleanup_free_ char *key = xformat("Startup%s", d->key);
        Directive startup = *d;
        Setting value = { .word = "" };

        startup.key = key;
        fill_setting(s, text, unit, &startup, &value);

        setting->has_startup = value.n_sources > 0;
        setting->startup_number = value.number;
        setting->startup_word = value.word;
        setting_clear(&value);
}

static void imply(Sandbox *s, DirectiveId id, const char *word, DirectiveId by) {
        Setting *setting = s->settings + id;

        if (streq(setting->word, word))
                return;

        setting->word = word;
        setting->on = !directives[id].has_default;
        setting->unknown = false;
        setting->implied_by = directives[by].key;
        setting->n_sources = 0;
        FOREACH_ARRAY(source, s->settings[by].sources, s->settings[by].n_sources)
                ARRAY_APPEND(setting->sources, setting->n_sources, *source);
}

static void imply_by_dynamic_user(Sandbox *s) {
        static const DirectiveId switches[] = { DIRECTIVE_remove_ipc, DIRECTIVE_no_new_privileges,
                                                DIRECTIVE_restrict_suid_sgid };

        FOREACH_ELEMENT(id, switches)
                imply(s, *id, "yes", DIRECTIVE_dynamic_user);

        imply(s, DIRECTIVE_protect_system, "strict", DIRECTIVE_dynamic_user);
        if (!s->protect_home.on)
                imply(s, DIRECTIVE_protect_home, "read-only", DIRECTIVE_dynamic_user);
        if (!s->private_tmp.on)
                imply(s, DIRECTIVE_private_tmp, s->version >= 257 ? "disconnected" : "yes",
                      DIRECTIVE_dynamic_user);
}

bool unit_text_has_default_dependencies(const UnitText *text) {
        bool on = true;

        FOREACH_LINE(line, text)
                if (streq(line->key, "DefaultDependencies") && line_is_in(line, "Unit") &&
                    parse_boolean(line->value) >= 0)
                        on = parse_boolean(line->value);
        return on;
}

bool unit_text_waits_for_mount(const UnitText *text, const char *name) {
        _cleanup_free_ char *mount = xformat("%s.mount", name), *path = xformat("/%s", name),
                            *with_slash = xformat("/%s/", name);
        bool by_name = false;

        FOREACH_LINE(line, text)
                if (!line_is_in(line, "Unit"))
                        continue;
                else if (streq(line->key, "After"))
                        by_name = by_name || word_in(mount, line->value);
                else if (STR_IN_SET(line->key, "RequiresMountsFor", "WantsMountsFor"))
                        by_name = by_name || word_in(path, line->value) || word_in(with_slash, line->value);
        return unit_text_has_default_dependencies(text) || by_name;
}

uint64_t sandbox_dropped_capabilities(const Sandbox *s) {
        uint64_t dropped = 0;

        FOREACH_ELEMENT(effect, side_effects)
                if (side_effect_applies(effect, s))
                        dropped |= effect->capabilities;
        return dropped;
}

static void imply_dropped_capabilities(Sandbox *s) {
        Setting *set = &s->capability_bounding_set;

        if (set->n_sources == 0)
                set->number = UINT64_MAX;

        set->number &= ~sandbox_dropped_capabilities(s);
        FOREACH_ELEMENT(effect, side_effects)
                if (effect->capabilities != 0 && side_effect_applies(effect, s) && !set->on)
                        set->implied_by = directives[effect->of].key;
}

static void imply_device(Sandbox *s, const char *path, const char *rights) {
        sandbox_add_entry(s, &s->device_allow, (Entry){ .path = path, .options = rights, .implied = true });
}

static void imply_devices(Sandbox *s) {
        if (s->private_devices.on && !s->device_policy.on)
                imply(s, DIRECTIVE_device_policy, "closed", DIRECTIVE_private_devices);
        if (!s->private_devices.on && !s->device_policy.on && !s->device_allow.on)
                return;

        if (sandbox_has_image_root(s) || s->mount_images.on) {
                FOREACH_STRING(path, "/dev/loop-control", "/dev/mapper/control")
                        imply_device(s, path, "rw");
                FOREACH_STRING(path, "block-loop", "block-blkext", "block-device-mapper")
                        imply_device(s, path, "rwm");
        }
        if (s->protect_clock.on)
                imply_device(s, "char-rtc", "r");
}

static void add_directory(Sandbox *s, const DirectoryKind *kind, Entry entry) {
        _cleanup_free_ char *base =
                specifier_value(&(UnitContext){ .scope = s->scope, .version = s->version }, kind->specifier);

        sandbox_add_entry(s, s->directory_settings + (kind - directory_kinds), entry);
        strv_consume(&s->directories, path_join(base, entry.path));
        if (s->dynamic_user.on)
                strv_consume(&s->directories, xformat("%s/private/%s", base, entry.path));
}

void sandbox_add_directory(Sandbox *s, const DirectoryKind *kind, const char *name) {
        add_directory(s, kind, (Entry){ .path = name });
}

/* NAME, NAME:LINK or NAME:LINK:ro */
static void parse_directory(Sandbox *s, const UnitContext *unit, const DirectoryKind *kind,
                            const char *word) {
        _cleanup_(strv_done) Strv fields = { 0 };

        for (char *field; next_word(&word, ":", WORD_KEEP_EMPTY, &field) > 0;)
                strv_consume(&fields, field);

        _cleanup_free_ char *name = specifiers_resolve(unit, strv_get(&fields, 0)),
                            *link = specifiers_resolve(unit, strv_get(&fields, 1));
        if (!isempty(name) && name[0] != '/')
                add_directory(s, kind,
                              (Entry){ .path = name,
                                       .source = link,
                                       .options = strv_get(&fields, 2),
                                       .written_path = if_specifier(strv_get(&fields, 0)),
                                       .written_source = if_specifier(strv_get(&fields, 1)) });
}

static void fill_directories(Sandbox *s, const UnitText *text, const UnitContext *unit) {
        FOREACH_ELEMENT(kind, directory_kinds) {
                _cleanup_(strv_done) Strv words = { 0 };

                FOREACH_LINE(line, text) {
                        const char *rest = line->value;

                        if (!streq(line->key, kind->key) || !line_is_in(line, unit_text_section(text)))
                                continue;
                        if (isempty(rest))
                                strv_done(&words);
                        sandbox_add_source(
                                s, s->directory_settings + (kind - directory_kinds),
                                (Source){ .file = line->path, .line = line->number, .value = rest });
                        for (char *word;
                             next_word(&rest, WHITESPACE, WORD_UNQUOTE | WORD_KEEP_ESCAPES, &word) > 0;)
                                strv_consume(&words, word);
                }

                STRV_FOREACH(word, &words)
                        parse_directory(s, unit, kind, *word);
        }
}

void sandbox_from_text(const UnitText *text, const UnitContext *unit, Sandbox *ret) {
        sandbox_init(ret, unit->scope, unit->version);

        FOREACH_DIRECTIVE(d) {
                Setting *setting = ret->settings + (d - directives);

                fill_setting(ret, text, unit, d, setting);
                if (setting->on &&
                    (d->syntax == SYNTAX_MEMORY || d->syntax == SYNTAX_WEIGHT || d->syntax == SYNTAX_CPUS))
                        fill_startup_value(ret, text, unit, d, setting);
        }

        if (ret->dynamic_user.on && !ret->dynamic_user.unknown)
                imply_by_dynamic_user(ret);
        if (ret->version >= 260 && ret->private_tmp.on && !sandbox_has_root(ret) &&
            !unit_text_waits_for_mount(text, "tmp"))
                ret->private_tmp.word = "disconnected";
        imply_dropped_capabilities(ret);
        imply_devices(ret);

        const Line *api_vfs = unit_text_last_boolean(text, "MountAPIVFS");
        ret->mount_api_vfs = api_vfs ? parse_boolean(api_vfs->value) > 0 : sandbox_has_root(ret);
        if (unit->scope == SCOPE_USER)
                ret->user_runtime_dir = strv_keep(&ret->strings, scope_runtime_dir(SCOPE_USER));
        ret->has_pam = !isempty(unit_text_value(text, "PAMName"));
        ret->has_subgroup = unit->version >= 254 && !isempty(unit_text_value(text, "DelegateSubgroup"));
        fill_directories(ret, text, unit);
}

int setting_from_value(Sandbox *s, const Directive *d, const char *value, char **ret_why) {
        return setting_from_value_in(&(UnitContext){ .scope = s->scope, .version = s->version }, s, d, value,
                                     ret_why);
}

int setting_from_value_in(const UnitContext *unit, Sandbox *s, const Directive *d, const char *value,
                          char **ret_why) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        const Line line = { .path = "", .value = (char *) value };

        declaration_parse_line(&line, unit, d, &declaration);

        const Value *parsed = &declaration.assignments->value;
        if (parsed->n_rejections > 0) {
                _cleanup_(explanation_done) Explanation e = { 0 };

                rejection_explain(d, parsed->rejections, s->version, &e);
                *ret_why = xformat("%s. %s", e.why, e.fix);
                return -EINVAL;
        }

        Setting *setting = s->settings + (d - directives);
        setting_merge(s, &declaration, setting);
        setting->n_sources = 0;
        return 0;
}
