/* SPDX-License-Identifier: MIT */

/* Adds the findings of one directive, each with its line and its likely cause. */

#include "check.h"

const FileTree *run_tree(Run *run) {
        if (!run->tree.sandbox)
                file_tree_load(run->sandbox, run->host, run->evidence, &run->tree);
        return &run->tree;
}

void run_done(Run *run) {
        file_tree_done(&run->tree);
        strv_done(&run->unseen);
}

Check check_begin(Run *run, const Directive *d) {
        return (Check){
                .run = run,
                .sandbox = run->sandbox,
                .host = run->host,
                .evidence = run->evidence,
                .directive = d,
                .setting = sandbox_get(run->sandbox, d),
        };
}

static Code host_cause(const Check *c, Mechanism mechanism) {
        bool user = c->sandbox->scope == SCOPE_USER;

        if (mechanism == BY_MOUNT && process_has_own_namespace(c, "mnt") > 0)
                return c->evidence->running ? CODE_NOT_IN_FORCE : CODE_OVERRIDDEN;
        if (user && (mechanism == BY_MOUNT || mechanism == BY_NAMESPACE))
                return CODE_USER_MANAGER_NAMESPACE;
        if (user && (mechanism == BY_BPF || mechanism == BY_LIBBPF))
                return CODE_USER_MANAGER_BPF;
        if (mechanism == BY_LIBBPF && c->host->lacks_bpf_framework)
                return CODE_NO_BPF_FRAMEWORK;
        if (!isempty(c->host->container))
                return CODE_HOST_CONTAINER;
        if (c->evidence->running)
                return CODE_NOT_IN_FORCE;

        switch (mechanism) {
        case BY_MOUNT:
        case BY_NAMESPACE:
                return CODE_HOST_NAMESPACE;
        case BY_SECCOMP:
                return CODE_HOST_SECCOMP;
        case BY_LSM:
                return CODE_HOST_SECURITY_MODULE;
        case BY_CGROUP:
                return CODE_HOST_CGROUP;
        case BY_BPF:
        case BY_LIBBPF:
                return CODE_HOST_BPF;
        default:
                return CODE_CHANGED_OUTSIDE;
        }
}

bool process_predates_line(const Check *c) {
        const Source *source = c->evidence->running ? setting_source(c->setting, c->entry) : NULL;

        return source && ask(c->evidence, ASK_PREDATES, source->file).result > 0;
}

static bool is_on_cgroup(const Directive *d) {
        return d->mechanism == BY_CGROUP || d->mechanism == BY_BPF || d->mechanism == BY_LIBBPF;
}

static bool is_in_pam_session(const Check *c) {
        if (!c->sandbox->has_pam)
                return false;

        _cleanup_(answer_done) Answer cgroup = ask(c->evidence, ASK_PROCESS_FILE, "cgroup");
        return cgroup.text && strstr(cgroup.text, "/session-") && endswith(cgroup.text, ".scope");
}

/* What is on the cgroup can change without a restart, and no restart mends a mistake in the unit. */
static bool needs_restart(const Check *c, const Finding *f) {
        return f->code == CODE_NOT_RESTARTED ||
                (f->status == STATUS_FAIL && f->code != CODE_LATE_MOUNT && f->code != CODE_SOURCE_REPLACED &&
                 f->code != CODE_STAYS_EXECUTABLE && f->code != CODE_NETWORK_DEVICE &&
                 !is_on_cgroup(c->directive) && process_predates_line(c));
}

_printf_(4, 0) static void add(Check *c, Finding f, const char *what_happened, const char *format,
                               va_list ap) {
        const Citation citation = {
                .sandbox = c->sandbox,
                .directive = c->directive,
                .item = c->entry,
                .path = f.status >= STATUS_WARN ? c->path : NULL,
        };
        _cleanup_free_ char *seen = xvformat(format, ap);

        c->n_problems += f.status >= STATUS_WARN;
        if (needs_restart(c, &f)) {
                f.code = CODE_NOT_RESTARTED;
                f.fix = codes[f.code].fix;
                what_happened = "the process started before the file with this line was written";
        } else if (f.status == STATUS_FAIL && is_on_cgroup(c->directive) && is_in_pam_session(c)) {
                f.code = CODE_PAM_SESSION;
                f.fix = codes[f.code].fix;
                what_happened = "the session of PAMName= moves each command out of the unit's cgroup";
        }

        if (what_happened)
                report_cite(c->run->report, &citation, &f, "%s: %s", seen, what_happened);
        else if (f.code == CODE_HOST_CONTAINER)
                report_cite(c->run->report, &citation, &f, "%s, in a container (%s)", seen,
                            c->host->container);
        else
                report_cite(c->run->report, &citation, &f, "%s", seen);
}

void check_pass(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        if (!c->unverified)
                add(c, (Finding){ .status = STATUS_PASS }, NULL, format, ap);
        va_end(ap);
}

void check_info(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add(c, (Finding){ .status = STATUS_INFO }, NULL, format, ap);
        va_end(ap);
}

void check_fail(Check *c, Code code, const char *fix, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add(c, (Finding){ .status = STATUS_FAIL, .code = code, .fix = fix }, NULL, format, ap);
        va_end(ap);
}

void check_warn(Check *c, Code code, const char *fix, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add(c, (Finding){ .status = STATUS_WARN, .code = code, .fix = fix }, NULL, format, ap);
        va_end(ap);
}

void check_not_enforced(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add(c, (Finding){ .status = STATUS_FAIL, .code = host_cause(c, c->directive->mechanism) }, NULL,
            format, ap);
        va_end(ap);
}

void check_drifted(Check *c, Code code, const char *what_happened, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add(c, (Finding){ .status = STATUS_FAIL, .code = code }, what_happened, format, ap);
        va_end(ap);
}

void check_not_filtered(Check *c, const char *what) {
        check_fail(c, host_cause(c, BY_SECCOMP), NULL, "%s is not filtered", what);
}

void check_unverified(Check *c, int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *what = xvformat(format, ap);
        va_end(ap);

        c->unverified = true;
        if (error == -EUNSEEN || c->evidence->running) {
                strv_add_unique(&c->run->unseen, c->directive->key);
                c->run->unseen_is_new = c->run->unseen_is_new || process_predates_line(c);
        } else if (error == 0)
                check_warn(c, CODE_NOT_VERIFIED, NULL, "not verified: %s", what);
        else
                check_warn(c, CODE_NOT_VERIFIED, NULL, "not verified: %s: %s", what,
                           error == -EFILTERED ? "the unit's filter denies a call that the test needs" :
                                                 strerror(-error));
}

void check_note(Check *c, Code code, const char *fix, const char *what) {
        const Source *source = setting_source(c->setting, NULL) ?: &(const Source){ 0 };

        report_cite(c->run->report, &(Citation){ .sandbox = c->sandbox, .directive = c->directive },
                    &(Finding){ .status = STATUS_INFO,
                                .code = code,
                                .file = source->file,
                                .line = source->line,
                                .fix = fix },
                    "%s", what);
}

void check_nothing_to_refuse(Check *c, const char *why) {
        c->unverified = true;
        check_info(c, "not verified: %s", why);
}

void check_has_no_test(Check *c, const char *why) {
        _cleanup_free_ char *what = xformat("not verified: %s", why);

        c->unverified = true;
        check_note(c, CODE_NOT_VERIFIED, /* fix= */ NULL, what);
}

void check_restricts_nothing(Check *c, const char *why) {
        check_note(c, CODE_NO_EFFECT, /* fix= */ NULL, why);
}

void check_unknown_value(Check *c) {
        c->unverified = true;
        check_warn(c, CODE_NEWER_VALUE, NULL, "not verified: the value \"%s\" is newer than this check",
                   c->setting->word);
}

uint64_t process_uid(const Check *c) {
        return ask(c->evidence, ASK_UID, NULL).value;
}

bool process_has_capability(const Check *c, unsigned capability) {
        return capability_in(ask(c->evidence, ASK_EFFECTIVE_SET, NULL).value, capability);
}

bool process_has_no_filter(const Check *c) {
        Answer mode = ask(c->evidence, ASK_SECCOMP_MODE, NULL);

        return mode.result >= 0 && mode.value == 0;
}

int process_has_own_namespace(const Check *c, const char *type) {
        return has_own_namespace(c->evidence, c->host, type);
}
