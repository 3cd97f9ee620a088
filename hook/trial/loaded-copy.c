/* SPDX-License-Identifier: MIT */

/* Copies the lines that shape a sandbox into a temporary unit, and makes a plan from its properties. */

#include "loaded-copy.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/files/setting.h"
#include "hook/planning/planner.h"
#include "specifiers.h"
#include "temporary-unit.h"

void buffer_add_copied_line(Buffer *b, const Subject *subject, const Line *line) {
        _cleanup_free_ char *value = specifiers_for_copy(subject, line);

        /* In the original too, only a space can have kept a last backslash from joining the next line. */
        buffer_addf(b, "%s=%s%s\n", line->key, value, endswith(value, "\\") ? " " : "");
}

/* An instance is in a slice that is named after its template. */
static void add_default_slice(Buffer *b, const Subject *subject) {
        _cleanup_free_ char *prefix = service_name_prefix(subject->run_as);

        buffer_addf(b, "Slice=%s-", subject->scope == SCOPE_USER ? "app" : "system");
        for (const char *c = prefix; *c; c++)
                buffer_addf(b, *c == '-' || *c == '\\' || (*c == '.' && c == prefix) ? "\\x%02x" : "%c", *c);
        buffer_add(b, ".slice\n");
}

static char *format_settings(const Subject *subject) {
        _cleanup_(sandbox_done) Sandbox s;
        Buffer b = { 0 };

        subject_read_sandbox(subject, &s);
        _cleanup_free_ char *user = setting_implied_user(&s, subject->run_as);

        /* A copy has no default dependencies, which must not change what PrivateTmp= gives it. */
        buffer_add(&b, "[Unit]\n");
        FOREACH_STRING(name, "tmp", "var")
                if (unit_text_waits_for_mount(&subject->text, name))
                        buffer_addf(&b, "After=%s.mount\n", name);

        buffer_add(&b, "[Service]\n");
        if (service_name_kind(subject->run_as) == NAME_INSTANCE)
                add_default_slice(&b, subject);

        FOREACH_LINE(line, &subject->text)
                if (line_is_in(line, "Service") && key_shapes_sandbox(line->key))
                        buffer_add_copied_line(&b, subject, line);

        if (user)
                buffer_addf(&b, "User=%s\n", user);
        return buffer_finish(&b);
}

/* "check" also takes a file from anywhere, whose neighbours are those in its own directory. */
static bool index_own_dir(const UnitText *text, const DirIndex *installed, DirIndex *ret) {
        if (text->n_lines == 0)
                return false;

        _cleanup_free_ char *dir = xstrdup(text->lines->path);
        (void) path_to_parent(dir);
        if (endswith(dir, ".d") || strv_contains(&installed->dirs, dir))
                return false;

        dir_index_scan(ret, "", &(Strv){ .items = &dir, .n = 1 });
        ret->is_repository = true;
        return true;
}

/* The findings are to cite the real files. */
static void build_plan(LoadedCopy *copy) {
        _cleanup_(dir_index_done) DirIndex own_dir = { 0 };
        const DirIndex *index = &copy->session->index;
        LoadedUnit as_original = copy->loaded;

        if (index_own_dir(&copy->subject->text, index, &own_dir))
                index = &own_dir;

        as_original.id = copy->subject->id;
        as_original.text = copy->subject->text;
        as_original.fragment = copy->subject->fragment ?: copy->loaded.fragment;

        plan_build(&(PlanInput){ .purpose = PLAN_FOR_COPY, .loaded = &as_original, .index = index },
                   &copy->plan);
}

int loaded_copy_make(const Session *session, const Subject *subject, LoadedCopy *ret) {
        _cleanup_(temporary_unit_done) TemporaryUnit unit = { 0 };

        *ret = (LoadedCopy){ .session = session, .subject = subject, .settings = format_settings(subject) };

        _cleanup_free_ char *text = xformat("[Unit]\nDefaultDependencies=no\nRefuseManualStart=yes\n"
                                            "%sType=oneshot\nExecStart=" PROBE_PATH "\n",
                                            ret->settings);

        temporary_unit_init(&unit, session, subject->run_as);
        int r = temporary_unit_write(&unit, text, /* secret= */ false);
        if (r < 0)
                return r;

        r = loaded_unit_fetch_settings(session->bus, session->scope, unit.name, &ret->loaded);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager about the copy of %s: %m",
                                       subject->id);

        build_plan(ret);
        return 0;
}

void loaded_copy_done(LoadedCopy *copy) {
        free(copy->settings);
        loaded_unit_done(&copy->loaded);
        plan_done(&copy->plan);
}
