/* SPDX-License-Identifier: MIT */

/* Matches waivers with findings, and tells whether one that matched none is stale. */

#include "waivers.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/model/directives.h"
#include "opt-in.h"

#define IN(basis) (1U << (basis))

/* The reports that can show a code, by the table that it is in. */
static const unsigned code_bases[_CODE_MAX] = {
#define CODE(id, ...) [CODE_##id] = IN(BASIS_TEXT) | IN(BASIS_START) | IN(BASIS_RUNNING),
#include "generator/lib/finding/codes/text.def"
#undef CODE
#define CODE(id, ...) [CODE_##id] = IN(BASIS_START),
#include "generator/lib/finding/codes/policy.def"
#include "generator/lib/finding/codes/sandbox.def"
#undef CODE
#define CODE(id, ...) [CODE_##id] = IN(BASIS_RUNNING),
#include "generator/lib/finding/codes/running.def"
#undef CODE
};

/* The findings that are filed under no sandbox directive. */
static bool names_other_check(const char *name) {
        FOREACH_STRING(other, "PermissionsStartOnly", "permissions_start_only", "RootDirectoryStartOnly",
                       "root_directory_start_only", "unknown_key", "unit_files", "unread_file",
                       "privileged_command", "workload", "ExecStart", "ExecCondition", "ExecStartPre",
                       "ExecStartPost", "ExecReload", "ExecStop", "ExecStopPost", "mount_undo", "no_probe",
                       "PAMName", "pam_name", "exec_check")
                if (strcaseeq(name, other))
                        return true;
        return false;
}

static bool names_misspelt_key(const Policy *policy, const Waiver *w, const Finding *f) {
        FOREACH_ARRAY(key, policy->waived_keys, policy->n_waived_keys) {
                if (key->line != f->line || !f->file || !streq(key->key, w->name))
                        continue;

                _cleanup_free_ char *file = escape_unprintable(key->file);
                if (streq(file, f->file))
                        return true;
        }
        return false;
}

/* Without evidence these are an INFO, but their waiver is for the WARN that a start may give. */
static bool may_be_warning(const Finding *f, Basis basis) {
        return (basis == BASIS_TEXT || basis == BASIS_FRAGMENT || basis == BASIS_FORECAST) &&
                (f->code == CODE_BROKER_SOCKET || f->code == CODE_IO_URING || f->code == CODE_NOT_VERIFIED ||
                 f->code == CODE_GROUPS_KEPT);
}

static bool waiver_matches(const Policy *policy, Basis basis, const Waiver *w, const Finding *f) {
        if ((f->status < STATUS_WARN && !may_be_warning(f, basis)) ||
            STR_IN_SET(f->name, CHECK_NAME_OPT_IN, CHECK_NAME_PLAN))
                return false;

        if (f->code != CODE_NONE && strcaseeq(w->name, codes[f->code].name))
                return true;

        /* A typo is filed under the directive that it resembles. Whoever waived that did not know of it. */
        if (f->code == CODE_UNKNOWN_KEY)
                return strcaseeq(w->name, "unknown_key") || names_misspelt_key(policy, w, f);

        return strcaseeq(w->name, f->name) || strcaseeq(w->name, f->directive);
}

static bool report_has(const Report *report, const Directive *d, Status status, Code code) {
        FOREACH_FINDING(f, report)
                if ((!d || streq(f->directive, d->key)) && f->status == status &&
                    (code == CODE_NONE || f->code == code))
                        return true;
        return false;
}

/* Whether this report would have the finding that the waiver is for, if the service had it. */
static bool would_show(const Report *report, Basis basis, const Directive *d, const Waiver *w, Code code) {
        if (basis == BASIS_PARTIAL || basis == BASIS_FRAGMENT)
                return false;
        if (basis == BASIS_FORECAST)
                basis = BASIS_TEXT;
        if (d && !w->declared)
                return true;
        if (d)
                return basis != BASIS_TEXT && !report_has(report, d, STATUS_WARN, CODE_NOT_VERIFIED) &&
                        (basis == BASIS_START || report_has(report, d, STATUS_PASS, CODE_NONE));
        if (code == CODE_NONE)
                return basis == BASIS_START && !STR_IN_SET(w->name, "exec_check", "PAMName", "pam_name");

        return (code_bases[code] & IN(basis)) &&
                ((code_bases[code] & IN(BASIS_TEXT)) ||
                 !report_has(report, NULL, STATUS_WARN, CODE_NOT_VERIFIED));
}

_printf_(5, 6) static void add_remark(Report *report, const Waiver *w, Status status, Code code,
                                      const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        report_addv(report,
                    &(Finding){ .status = status,
                                .code = code,
                                .name = CHECK_NAME_OPT_IN,
                                .directive = KEY_IGNORE,
                                .path = w->path,
                                .file = w->file,
                                .line = w->line,
                                .fix = status == STATUS_INFO ? NULL : codes[code].fix },
                    format, ap);
        va_end(ap);
}

static void remark_on_unused(Report *report, Basis basis, const Waiver *w) {
        _cleanup_free_ char *word = waiver_format(w);
        const Directive *d = waiver_directive(w);
        Code code = code_from_string(w->name);

        if (!d && code == CODE_NONE && !names_other_check(w->name)) {
                if (basis != BASIS_PARTIAL)
                        add_remark(report, w, STATUS_WARN, CODE_UNKNOWN_WAIVER,
                                   "\"%s\" is no directive or check that can be waived, and no code", word);
        } else if (would_show(report, basis, d, w, code))
                /* Another service of the family may need a shared one. */
                add_remark(report, w, w->shared ? STATUS_INFO : STATUS_WARN, CODE_UNUSED_WAIVER,
                           "the waiver %s matches no finding", word);
}

static void remark_on_review(Report *report, const Waiver *w) {
        _cleanup_free_ char *word = waiver_format(w);

        if (w->overdue)
                add_remark(report, w, STATUS_WARN, CODE_WAIVER_OVERDUE,
                           "the waiver %s was due for review on %s", word, w->review);
        else if (w->bad_review)
                add_remark(report, w, STATUS_WARN, CODE_BAD_REVIEW_DATE,
                           "the waiver %s has \"%s\" for a review date", word, w->review);
}

/* Waivers and findings meet by their paths, because there may be thousands of both. */
static void waive(const Policy *policy, Basis basis, Report *report, bool *used) {
        _cleanup_free_ const Waiver **next = xcalloc(policy->n_waivers + 1, sizeof(Waiver *));
        _cleanup_(map_done) Map first_by_path = { 0 };

        FOREACH_WAIVER(w, policy) {
                _cleanup_free_ char *path = escape_unprintable(w->path);
                void **first = map_ensure(&first_by_path, path);

                next[w - policy->waivers] = *first;
                *first = w;
        }

        FOREACH_FINDING(f, report)
                FOREACH_STRING(path, "", f->path)
                        for (const Waiver *w = map_get(&first_by_path, path); w;
                             w = next[w - policy->waivers])
                                if (waiver_matches(policy, basis, w, f)) {
                                        f->status = MIN(f->status, STATUS_WARN);
                                        f->waived = used[w - policy->waivers] = true;
                                }
}

void waivers_apply(const Policy *policy, Basis basis, Report *report) {
        _cleanup_free_ bool *used = xcalloc(policy->n_waivers + 1, sizeof(bool));

        waive(policy, basis, report, used);

        FOREACH_WAIVER(w, policy) {
                if (w->has_placeholder && (basis == BASIS_TEXT || basis == BASIS_FRAGMENT))
                        continue;

                if (!used[w - policy->waivers])
                        remark_on_unused(report, basis, w);
                remark_on_review(report, w);
        }
}
