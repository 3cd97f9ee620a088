/* SPDX-License-Identifier: MIT */

/* The memory of a Sandbox, and simple questions to it. */

#include <linux/securebits.h>

#include "generator/lib/basic/path.h"
#include "sandbox.h"

static const Setting setting_off = { .implied_by = "", .word = "", .startup_word = "" };

void sandbox_init(Sandbox *s, Scope scope, unsigned version) {
        *s = (Sandbox){ .scope = scope, .version = version, .user_runtime_dir = "" };
        FOREACH_ELEMENT(setting, s->settings)
                *setting = setting_off;
        FOREACH_ELEMENT(setting, s->directory_settings)
                *setting = setting_off;
}

void setting_clear(Setting *setting) {
        free(setting->sources);
        strv_done(&setting->words);
        strv_done(&setting->answered);
        strv_done(&setting->terms);
        free(setting->entries);
        free(setting->prefixes);
        free(setting->ports);
        strv_done(&setting->written);
        *setting = setting_off;
}

void sandbox_done(Sandbox *s) {
        FOREACH_ELEMENT(setting, s->settings)
                setting_clear(setting);
        FOREACH_ELEMENT(setting, s->directory_settings)
                setting_clear(setting);
        free(s->slice_allows);
        strv_done(&s->directories);
        strv_done(&s->own_binds);
        strv_done(&s->call_answers);
        strv_done(&s->strings);
        *s = (Sandbox){ 0 };
}

const char *sandbox_keep(Sandbox *s, const char *string) {
        return isempty(string) ? "" : strv_keep(&s->strings, xstrdup(string));
}

void sandbox_add_entry(Sandbox *s, Setting *setting, Entry entry) {
        entry.path = sandbox_keep(s, entry.path);
        entry.source = sandbox_keep(s, entry.source);
        entry.options = sandbox_keep(s, entry.options);
        entry.written_path = entry.written_path ? sandbox_keep(s, entry.written_path) : NULL;
        entry.written_source = entry.written_source ? sandbox_keep(s, entry.written_source) : NULL;
        ARRAY_APPEND(setting->entries, setting->n_entries, entry);
}

void sandbox_add_source(Sandbox *s, Setting *setting, Source source) {
        source.file = sandbox_keep(s, source.file);
        source.value = sandbox_keep(s, source.value);
        ARRAY_APPEND(setting->sources, setting->n_sources, source);
}

static bool value_has_item(const char *value, const char *item) {
        for (const char *p = value; (p = strstr(p, item)); p++)
                if (strchr(WHITESPACE "\"':", p[strlen(item)]) &&
                    (p == value || strchr(WHITESPACE "\"':-+~", p[-1])))
                        return true;
        return false;
}

const Source *setting_source(const Setting *setting, const char *item) {
        for (size_t i = setting->n_sources; i > 0 && !isempty(item); i--)
                if (value_has_item(setting->sources[i - 1].value, item))
                        return setting->sources + i - 1;
        return setting->n_sources > 0 ? setting->sources + setting->n_sources - 1 : NULL;
}

bool prefix_contains(const Prefix *p, const Prefix *inner) {
        for (unsigned bit = 0; bit < MIN(p->length, 128); bit++)
                if ((p->bytes[bit / 8] ^ inner->bytes[bit / 8]) & (0x80 >> bit % 8))
                        return false;
        return p->family == inner->family && p->length <= inner->length;
}

bool setting_covers(const Setting *list, const Prefix *inner) {
        FOREACH_ARRAY(p, list->prefixes, list->n_prefixes)
                if (prefix_contains(p, inner))
                        return true;
        return false;
}

bool port_rule_matches(const PortRule *rule, unsigned family, unsigned protocol, unsigned port) {
        return (rule->family == 0 || rule->family == family) &&
                (rule->protocol == 0 || rule->protocol == protocol) &&
                (rule->n_ports == 0 ||
                 (port >= rule->first_port && port - rule->first_port < rule->n_ports));
}

bool setting_has_port(const Setting *list, unsigned family, unsigned protocol, unsigned port) {
        FOREACH_ARRAY(rule, list->ports, list->n_ports)
                if (port_rule_matches(rule, family, protocol, port))
                        return true;
        return false;
}

bool sandbox_has_image_root(const Sandbox *s) {
        return s->root_image.on || s->root_mstack.on;
}

bool sandbox_has_root(const Sandbox *s) {
        return s->root_directory.on || sandbox_has_image_root(s);
}

char *sandbox_locate(const Sandbox *s, const Entry *entry) {
        _cleanup_free_ char *path = path_simplify(entry->path);

        /* RootImage= takes precedence, and implies the "+". */
        if (entry->in_root || !s->root_directory.on || sandbox_has_image_root(s))
                return TAKE(path);

        const char *rest = path_below(path, s->root_directory.word);
        return rest ? path_join("/", rest) : NULL;
}

static bool is_root(const char *name) {
        return STR_IN_SET(name, "root", "0");
}

Credentials sandbox_credentials(const Sandbox *s) {
        Credentials c = { .root_user = s->user.on ? is_root(s->user.word) :
                                                    s->scope == SCOPE_SYSTEM && !s->dynamic_user.on };

        c.root_group = s->group.on ? is_root(s->group.word) : c.root_user;
        STRV_FOREACH(group, &s->supplementary_groups.words)
                c.root_group = c.root_group || is_root(*group);

        c.capabilities = s->ambient_capabilities.on ? s->ambient_capabilities.number : 0;
        if (c.root_user && !(s->secure_bits.on && (s->secure_bits.number & SECBIT_NOROOT)))
                c.capabilities = UINT64_MAX;
        if (s->capability_bounding_set.on)
                c.capabilities &= s->capability_bounding_set.number;
        if (s->private_users.on)
                c.capabilities = 0;
        return c;
}
