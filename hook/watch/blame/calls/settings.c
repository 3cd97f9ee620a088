/* SPDX-License-Identifier: MIT */

/* Reads a setting's lines one by one, and lists what a switch does. */

#include "settings.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/model/format.h"
#include "generator/lib/model/merge.h"
#include "generator/lib/model/setting.h"

static bool denies_alone(const Sandbox *s, DirectiveId id, const char *value, Denies denies,
                         const void *what) {
        const UnitContext unit = { .scope = s->scope, .version = s->version };
        const Line line = { .path = "", .value = (char *) value };
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        _cleanup_(sandbox_done) Sandbox alone;

        sandbox_init(&alone, s->scope, s->version);
        declaration_parse_line(&line, &unit, directives + id, &declaration);
        setting_merge(&alone, &declaration, alone.settings + id);
        return denies(&alone, what);
}

const char *line_that_denies(const Sandbox *s, DirectiveId id, Denies denies, const void *what) {
        const Setting *setting = s->settings + id;
        const char *line = NULL;

        FOREACH_ARRAY(source, setting->sources, setting->n_sources) {
                bool is_denied = denies_alone(s, id, source->value, denies, what),
                     allows = syntax_takes_tilde(directives[id].syntax) && source->value[0] != '~';

                /* An allow list lacks most things, but only the first one takes them away. */
                if (is_denied && (!allows || source == setting->sources))
                        line = source->value;
                else if (!is_denied && allows)
                        line = NULL;
        }
        return line;
}

void denial_change_mask(Denial *denial, ChangeKind kind, DirectiveId id, uint64_t mask) {
        _cleanup_(strv_done) Strv names = { 0 };

        mask_format(directives + id, mask, &names);
        STRV_FOREACH(name, &names)
                denial_add_change(denial, kind, directives[id].key, *name);
}

char *mask_describe(DirectiveId id, uint64_t mask) {
        _cleanup_(strv_done) Strv names = { 0 };

        mask_format(directives + id, mask, &names);
        return strv_join(&names, " and ");
}

void denial_switch_off(Denial *denial, const Sandbox *s, const SideEffect *effect, const char *call,
                       uint64_t capabilities) {
        denial_add_change(denial, CHANGE_SET, directives[effect->of].key, "no");
        if (effect->of == DIRECTIVE_private_devices && !s->device_policy.on)
                denial_add_change(denial, CHANGE_SET, "DevicePolicy", "closed");

        FOREACH_ARRAY(other, system_calls, n_system_calls) {
                if (!side_effect_has_call(effect, other->name, s->version))
                        continue;

                _cleanup_free_ char *item = xformat("%s%s", other->name, sandbox_eperm_suffix(s));
                if (streq(other->name, call))
                        denial_add_change(denial, CHANGE_SPARE, "SystemCallFilter", call);
                else if (sandbox_call_answer(s, other->name) == ANSWER_ALLOW)
                        denial_add_change(denial, CHANGE_DENY, "SystemCallFilter", item);
        }

        denial_change_mask(denial, CHANGE_SPARE, DIRECTIVE_capability_bounding_set,
                           effect->capabilities & capabilities);
        denial_change_mask(denial, CHANGE_DENY, DIRECTIVE_capability_bounding_set,
                           effect->capabilities & ~capabilities);
}
