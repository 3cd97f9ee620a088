/* SPDX-License-Identifier: MIT */

#include "setting.h"
#include "generator/model/values.h"
#include "generator/unit/unit-name.h"

#define USER_NAME_MAX 31

void setting_declaration(const UnitText *text, const Directive *d, Declaration *ret) {
        _cleanup_(report_done) Report unheard = { 0 };

        lint_declaration(
                &(Lint){ .text = text, .version = MAX(d->since, KNOWN_SYSTEMD_VERSION), .report = &unheard },
                d, ret);
}

const Line *setting_line(const UnitText *text, const char *key) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        setting_declaration(text, directive_find(key), &declaration);
        return declaration.on ? declaration.last : NULL;
}

const char *setting_value(const UnitText *text, const char *key) {
        const Line *line = setting_line(text, key);

        return line ? line->value : "";
}

void buffer_add_list_item(Buffer *b, const char *item) {
        buffer_add(b, "");
        for (; *item; item++)
                buffer_addf(b, "%s%c", strchr(LIST_SEPARATORS, *item) ? "\\" : "", *item);
}

void setting_accepted_items(const Directive *d, const char *value, Strv *items) {
        _cleanup_(verdict_done) ValueVerdict verdict = { 0 };
        _cleanup_(strv_done) Strv written = { 0 }, rejected = { 0 };

        value_judge(d, value, KNOWN_SYSTEMD_VERSION, &verdict);
        FOREACH_ARRAY(rejection, verdict.rejections, verdict.n_rejections)
                strv_add(&rejected, rejection->item);

        (void) value_split(d, value, &written);
        /* The verdict ends at a comment, so the rest needs a look of its own. */
        STRV_FOREACH(item, &written) {
                _cleanup_(buffer_done) Buffer word = { 0 };

                buffer_add_list_item(&word, *item);
                if (!strv_contains(&rejected, *item) &&
                    value_is_accepted(d, word.text, KNOWN_SYSTEMD_VERSION))
                        strv_add(items, *item);
        }
}

static bool has_item(const Strv *items, const char *item) {
        STRV_FOREACH(each, items)
                if (strcaseeq(*each, item))
                        return true;
        return false;
}

static void merge_items(FlagSet *set, bool inverted, const Strv *items) {
        Strv merged = { 0 };

        STRV_FOREACH(item, &set->items)
                if (!has_item(items, *item))
                        strv_add(&merged, *item);
        if (inverted == set->inverted)
                STRV_FOREACH(item, items)
                        strv_add(&merged, *item);

        strv_done(&set->items);
        set->items = merged;
}

void setting_flag_set(const UnitText *text, const Directive *d, FlagSet *ret) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        bool all_by_default = !d->zero_is_off;

        *ret = (FlagSet){ .inverted = all_by_default };

        setting_declaration(text, d, &declaration);
        FOREACH_ARRAY(line, declaration.lines, declaration.n_lines) {
                _cleanup_(strv_done) Strv items = { 0 };
                int restricted = d->syntax == SYNTAX_NAMESPACES ? parse_boolean((*line)->value) : -EINVAL;
                bool inverted = (*line)->value[0] == '~' || restricted == 0;

                if (restricted < 0)
                        setting_accepted_items(d, (*line)->value, &items);

                /* A line replaces the default, and is merged with anything else. */
                if (ret->inverted == all_by_default && ret->items.n == 0)
                        ret->inverted = inverted;
                merge_items(ret, inverted, &items);
        }
}

bool flag_set_contains(const FlagSet *set, const char *item) {
        return has_item(&set->items, item) != set->inverted;
}

void flag_set_done(FlagSet *set) {
        strv_done(&set->items);
}

bool key_shapes_sandbox(const char *key) {
        /* A list of what is harmless, so that a key from a newer systemd cannot act on the real service. */
        static const char companions[] =
                "BindLogSockets CPUAccounting CPUAffinity CPUQuotaPeriodSec CPUShares CacheDirectory "
                "CacheDirectoryMode ConfigurationDirectory ConfigurationDirectoryMode DefaultMemoryLow "
                "DefaultMemoryMin DelegateSubgroup DisableControllers ExtensionImagePolicy IOAccounting "
                "IPAccounting LogsDirectory LogsDirectoryMode MemoryAccounting MountAPIVFS MountImagePolicy "
                "Personality RootEphemeral RootHash RootHashSignature RootImageOptions RootImagePolicy "
                "RootVerity RuntimeDirectory RuntimeDirectoryMode RuntimeDirectoryPreserve Slice "
                "StateDirectory StateDirectoryMode SystemCallLog TasksAccounting";

        return directive_find(startswith(key, "Startup") ?: key) || word_in(key, companions);
}

char *setting_implied_user(const UnitText *text, const char *id) {
        _cleanup_free_ char *name = service_name_prefix(id);

        if (!setting_line(text, "DynamicUser") || setting_line(text, "User"))
                return NULL;
        if (strlen(name) > USER_NAME_MAX || !in_charset(name, ALPHANUMERIC "_-") ||
            strchr(DIGITS "-", name[0]))
                return NULL;
        return TAKE(name);
}
