/* SPDX-License-Identifier: MIT */

/* A property whose value or type is newer than this check gives a WARN, and never a PASS or a FAIL. */

#include "generator/lib/model/from-text.h"
#include "generator/lib/policy/text/lint.h"
#include "hook/manager/from-properties.h"
#include "hook/manager/setting-value.h"
#include "probe/rules/rules.h"
#include "tap.h"
#include "tests/recording/recording.h"

/* property_read_rows() gives "?" for a type that it does not read. */
#define ALIEN_ROW STRINGS("?", "?", "?", "?", "?")

/* What the hook makes of one property. Without a value, the unit has no line for it. */
static void load(const char *key, const char *value, const char *const *row, Sandbox *ret, Report *report) {
        _cleanup_free_ char *text = value ? xformat("[Service]\n%s=%s\n", key, value) : xstrdup("");
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(sandbox_done) Sandbox written = { 0 };
        _cleanup_(strv_done) Strv fields = { 0 };
        const Directive *d = directive_find(key);
        const unsigned version = d->until > 0 ? d->until - 1 : 300;
        const Lint lint = { .text = &unit.text,
                            .unit = { .name = "a.service", .version = version, .loaded = &unit.facts },
                            .written = &written,
                            .report = report };

        loaded_unit_init(&unit, SCOPE_SYSTEM, lint.unit.name);
        unit_text_parse(&unit.text, "a.service", text, strlen(text));
        for (; *row; row++)
                strv_add(&fields, *row);
        (void) map_add_key(&unit.facts.property_names, directive_property(d));
        setting_read_property(&unit.settings, d, directive_property(d), &(Rows){ &fields, 1 });
        unit.version = version;
        loaded_unit_complete(&unit);

        sandbox_from_text(&unit.text, &lint.unit, &written);
        sandbox_init(ret, SCOPE_SYSTEM, version);
        sandbox_from_properties(&unit, &written, ret);
        lint_unit(&lint, ret);
}

/* The statuses that it gets, each once. The rules have no evidence. */
static char *judge(const char *key, const char *value, const char *const *row) {
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        _cleanup_(recording_done) Recording nothing = { 0 };
        _cleanup_(recorder_done) Recorder recorder = { 0 };
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(strv_done) Strv statuses = { 0 };

        load(key, value, row, &sandbox, &report);
        recorder_init(&recorder, &nothing, /* source= */ NULL);
        rules_run(&sandbox, &(Host){ 0 }, &recorder.evidence, &report);
        FOREACH_FINDING(f, &report)
                if (f->status != STATUS_INFO)
                        strv_add_unique(&statuses, status_to_string(f->status));
        return strv_join(&statuses, " ");
}

static void test_protect_hostname(const char *value, const char *choice, const char *name, bool on) {
        _cleanup_free_ char *description =
                xformat("ProtectHostnameEx (\"%s\", \"%s\") is %s", choice, name, on ? "on" : "off");
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        _cleanup_(report_done) Report report = { 0 };
        const Setting *setting = &sandbox.protect_hostname;

        load("ProtectHostname", value, STRINGS(choice, name), &sandbox, &report);
        ok(setting->on == on && !setting->unknown && report.n_findings == 0, description);
}

int main(void) {
        FOREACH_DIRECTIVE(d) {
                _cleanup_free_ char *name = xformat("%s= of a type that we do not know", d->key);

                is(judge(d->key, "future", ALIEN_ROW), "WARN", name);
        }

        FOREACH_DIRECTIVE(d)
                if (d->syntax == SYNTAX_CHOICE) {
                        _cleanup_free_ char *name = xformat("a new choice for %s=", d->key);

                        is(judge(d->key, "future", STRINGS("future")), "WARN", name);
                }

        is(judge("LimitNOFILE", "100", ALIEN_ROW), "WARN", "a value that we know, in a type that we do not");
        is(judge("KeyringMode", NULL, STRINGS("future")), "", "a new default that the unit did not ask for");

        test_protect_hostname(NULL, "no", "", /* on= */ false);
        test_protect_hostname("yes:web", "yes", "web", /* on= */ true);
        test_protect_hostname("private:web", "private", "web", /* on= */ true);
        return 0;
}
