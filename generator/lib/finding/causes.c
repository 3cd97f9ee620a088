/* SPDX-License-Identifier: MIT */

/* One cause gives one FAIL: a missing memory controller fails MemoryMax=, and MemoryHigh= follows. */

#include "causes.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/model/directives.h"

#define PATHS_NAMED_MAX 10

static const bool is_of_text[_CODE_MAX] = {
#define CODE(id, ...) [CODE_##id] = true,
#include "generator/lib/finding/codes/text.def"
#undef CODE
};

/* The cgroup controller, the type of namespace or the kind of BPF program that a directive needs. */
static char *name_facility(const char *key) {
        const Directive *d = directive_find(key);

        if (d && d->mechanism == BY_MOUNT)
                return xstrdup("mnt");
        if (d && d->subject)
                return xstrndup(d->subject, strcspn(d->subject, "."));

        /* IPAddressAllow= and IPAddressDeny= are one program, and so on. */
        FOREACH_STRING(prefix, "IPAddress", "SocketBind", "Device")
                if (startswith(key, prefix))
                        return xstrdup(prefix);
        return xstrdup(key);
}

/* Equal for the FAILs that one change mends. NULL for one that stands alone. */
static char *name_cause(const Finding *f) {
        _cleanup_free_ char *which = NULL;

        switch (f->code) {
        case CODE_CGROUP_V1:
        case CODE_HOST_SECCOMP:
        case CODE_NO_BPF_FRAMEWORK:
        case CODE_NOT_RESTARTED:
        case CODE_PAM_SESSION:
        case CODE_PRIVILEGED_START:
        case CODE_USER_MANAGER_BPF:
        case CODE_USER_MANAGER_NAMESPACE:
                which = xstrdup("");
                break;
        case CODE_HOST_BPF:
        case CODE_HOST_CGROUP:
        case CODE_HOST_CONTAINER:
        case CODE_HOST_NAMESPACE:
                which = name_facility(f->directive);
                break;
        case CODE_LATE_MOUNT:
        case CODE_MOUNT_DETACHED:
        case CODE_REMOUNTED:
                which = xstrdup(f->path ?: f->directive);
                break;
        case CODE_REQUIREMENT_MISSING:
                which = xstrdup(f->directive);
                break;
        case CODE_REQUIREMENT_NOT_VERIFIED:
        case CODE_STAYS_EXECUTABLE:
                /* Such as that of PermissionsStartOnly=, or of NoExecPaths=/. */
                which = xformat("%s:%u", f->file ?: f->directive, f->line);
                break;
        case CODE_WRONG_SECTION:
                which = xstrdup(f->file ?: f->directive);
                break;
        default:
                return NULL;
        }
        return xformat("%s %s", codes[f->code].name, which);
}

/* A cause keeps the FAIL of the first of these kinds: a requirement is unmet because its line was dropped,
 * and not the other way round. */
typedef enum Kind {
        KIND_WRITTEN,
        KIND_IMPLIED,
        KIND_REQUIRED,
        _KIND_MAX,
} Kind;

static Kind kind_of(const Finding *f) {
        if (f->code == CODE_REQUIREMENT_MISSING || f->code == CODE_REQUIREMENT_WEAKER ||
            f->code == CODE_REQUIREMENT_NOT_VERIFIED)
                return KIND_REQUIRED;
        return f->implied ? KIND_IMPLIED : KIND_WRITTEN;
}

/* For each FAIL, the one that is kept for its cause, which may be itself. */
static void find_causes(Report *report, Finding **cause_of) {
        _cleanup_(map_done) Map by_name = { 0 }, by_directive = { 0 };

        for (Kind kind = 0; kind < _KIND_MAX; kind++)
                FOREACH_FINDING(f, report) {
                        if (f->status != STATUS_FAIL || kind_of(f) != kind)
                                continue;

                        _cleanup_free_ char *name = name_cause(f);
                        Finding *cause = kind == KIND_REQUIRED ? map_get(&by_directive, f->directive) : NULL;
                        if (!cause && name) {
                                void **first = map_ensure(&by_name, name);

                                cause = *first = *first ?: f;
                        }

                        cause_of[f - report->findings] = cause ?: f;
                        if (is_of_text[f->code] || f->code == CODE_REQUIREMENT_NOT_VERIFIED)
                                *map_ensure(&by_directive, f->directive) = cause ?: f;
                }
}

typedef struct Ranked {
        Finding finding;
        size_t cause; /* its place in the report */
} Ranked;

static int compare_ranked(const void *a, const void *b) {
        const Ranked *x = a, *y = b;

        return CMP(x->cause, y->cause) ?: CMP(x->finding.follows, y->finding.follows);
}

/* The line of a refusal shows only the FAIL, and who waives that should know what else there is. */
static void note_consequence(const Finding *cause, const Finding *f, Strv *subjects) {
        _cleanup_free_ char *key = xformat("%s=", f->directive);

        if (!streq(f->directive, cause->directive))
                strv_add_unique(subjects, key);
        else if (f->path && !streq(f->path, cause->path ?: "") && subjects->n <= PATHS_NAMED_MAX)
                strv_add_unique(subjects, subjects->n < PATHS_NAMED_MAX ? f->path : "more");
}

static void name_consequences(Report *report, Finding *cause, const Strv *subjects) {
        _cleanup_free_ char *joined = strv_join(subjects, ", ");

        if (subjects->n > 0)
                cause->seen = strv_keep(&report->strings,
                                        xformat("%s; the same goes for %s", cause->seen, joined));
}

void report_group_by_cause(Report *report) {
        size_t n = report->n_findings;
        _cleanup_free_ Finding **cause_of = xcalloc(n + 1, sizeof(Finding *));
        _cleanup_free_ Ranked *ranked = xcalloc(n + 1, sizeof(Ranked));
        _cleanup_free_ Strv *subjects = xcalloc(n + 1, sizeof(Strv));

        find_causes(report, cause_of);

        FOREACH_FINDING(f, report) {
                const Finding *cause = cause_of[f - report->findings];

                if (!cause || cause == f)
                        continue;

                note_consequence(cause, f, subjects + (cause - report->findings));
                f->status = STATUS_WARN;
                f->follows = true;
                f->seen = strv_keep(&report->strings,
                                    xformat("follows from the FAIL of %s=: %s", cause->directive, f->seen));

                /* Each path has a fix of its own. */
                if (f->code != CODE_STAYS_EXECUTABLE)
                        f->fix = NULL;
        }

        for (size_t i = 0; i < n; i++) {
                Finding *f = report->findings + i;

                name_consequences(report, f, subjects + i);
                strv_done(subjects + i);
                ranked[i] = (Ranked){ .finding = *f,
                                      .cause = cause_of[i] ? (size_t) (cause_of[i] - report->findings) : i };
        }

        array_sort(ranked, n, sizeof(Ranked), compare_ranked);
        for (size_t i = 0; i < n; i++)
                report->findings[i] = ranked[i].finding;
}
