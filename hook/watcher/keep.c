/* SPDX-License-Identifier: MIT */

/* Tells a mended denial by putting its event to the rules again, once the settings in question have changed.
 */

#include "keep.h"
#include "generator/lib/model/call-filter.h"
#include "hook/watch/event-text.h"
#include "probe/plan/fields.h"

/* The same as KEPT_PER_DIRECTIVE, for all directives. */
#define KEPT_MAX 100

/* In place of a hash, for a denial that a restart may mend. */
#define ANY_SETTINGS 0

void kept_news_done(KeptNews *news) {
        report_done(&news->findings);
        strv_done(&news->remarks);
}

static uint64_t hash_cause(const Denial *denial, const Finding *f) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        buffer_add(&b, f->directive);
        FOREACH_CHANGE(change, denial)
                buffer_addf(&b, "\n%d %s=%s", change->kind, change->key, change->item);
        if (denial->n_changes == 0)
                buffer_addf(&b, "\n%s %s", codes[denial->code].name, denial->advice ?: "");
        return hash_string(HASH_INIT, b.text);
}

/* One setting can make up for another that works by the same means, as ReadWritePaths= does for
 * ProtectSystem=. Where they are written makes no difference. */
static uint64_t hash_settings(const Sandbox *s, const Directive *blamed) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        STRV_FOREACH(dir, &s->directories)
                buffer_addf(&b, "%s\n", *dir);
        FOREACH_DIRECTIVE(d) {
                Setting setting = *sandbox_get(s, d);

                setting.n_sources = 0;
                if (setting.on && (!blamed || d->mechanism == blamed->mechanism))
                        codec_write(&b, d->key, setting_fields, &setting);
        }
        return hash_string(HASH_INIT, b.text ?: "");
}

static bool is_limit(const Directive *d) {
        return d && (d->syntax == SYNTAX_MEMORY || d->syntax == SYNTAX_TASKS || d->syntax == SYNTAX_RLIMIT);
}

static Hold hold_of(const Sighting *s) {
        /* A start that systemd gave up may be mended on the host, as by making a directory. */
        if (s->cause->denial.harm >= HARM_LOST_DATA)
                return s->event ? HOLD_UNTIL_MENDED : HOLD_UNTIL_RUN;

        /* Any other process may fail in a service that is well. */
        return s->service_failed && cause_is_needed(s->cause) ? HOLD_UNTIL_RUN : HOLD_NONE;
}

static KeptDenial *find_cause(const KeptDenials *kept, uint64_t cause) {
        FOREACH_KEPT_DENIAL(denial, kept)
                if (denial->cause == cause)
                        return denial;
        return NULL;
}

static void forget(KeptDenials *kept, KeptDenial *denial) {
        KeptDenial gone = kept_denials_take(kept, denial);

        strv_done(&gone.strings);
}

/* FAILs have their own room, so that a flood of WARNs hides no kill. */
static bool find_room(const KeptDenials *kept, const KeptDenial *new, KeptNews *news) {
        const char *key = new->finding.directive, *kind = new->hold == HOLD_NONE ? "minor" : "serious";
        size_t n = 0, n_of_directive = 0;

        FOREACH_KEPT_DENIAL(denial, kept)
                if ((denial->hold == HOLD_NONE) == (new->hold == HOLD_NONE)) {
                        n++;
                        n_of_directive += streq(denial->finding.directive, key);
                }
        if (n >= KEPT_MAX || n_of_directive >= KEPT_PER_DIRECTIVE)
                return false;

        if (n + 1 == KEPT_MAX)
                strv_consume(&news->remarks,
                             xformat("No more %s denials are logged until some of these %d are mended.",
                                     kind, KEPT_MAX));
        else if (n_of_directive + 1 == KEPT_PER_DIRECTIVE)
                strv_consume(
                        &news->remarks,
                        xformat("No more %s denials by %s= are logged until some of these %d are mended.",
                                kind, key, KEPT_PER_DIRECTIVE));
        return true;
}

/* "before" is what the same event came to under other settings, or NULL. */
static void keep(KeptDenials *kept, const Sighting *s, const KeptDenial *before, KeptNews *news) {
        _cleanup_(report_done) Report report = { 0 };
        const Hold hold = hold_of(s);
        Cause cause = *s->cause;

        if (hold != HOLD_NONE)
                cause.need = NEED_FATAL;
        cause_report(&cause, s->sandbox, &report);
        if (report.n_findings == 0)
                return;

        KeptDenial new = { .finding = report.findings[0],
                           .hold = hold,
                           .cause = hash_cause(&cause.denial, report.findings),
                           .event = s->event ?: "",
                           .process = cause.process };
        KeptDenial *old = find_cause(kept, new.cause);
        if (old && old->hold >= new.hold && old->finding.status >= new.finding.status)
                return;
        if (!old && !find_room(kept, &new, news))
                return;

        const KeptDenial *logged = old                                            ?:
                before && streq(before->finding.directive, new.finding.directive) ? before :
                                                                                    NULL;
        if (!logged || logged->finding.status < new.finding.status)
                report_add_finding(&news->findings, &new.finding);

        const Directive *d = directive_find(new.finding.directive);
        bool needs_restart = cause.denial.is_granted && cause.denial.n_changes == 0;

        new.settings = needs_restart ? ANY_SETTINGS : hash_settings(s->sandbox, d);
        if (is_limit(d)) {
                new.limit = sandbox_get(s->sandbox, d)->number;
                new.soft = sandbox_get(s->sandbox, d)->soft;
        }

        if (old)
                forget(kept, old);
        kept_denials_append(kept, &new);
}

void keep_sighting(KeptDenials *kept, const Sighting *s, KeptNews *news) {
        keep(kept, s, /* before= */ NULL, news);
}

/* The rules would blame any limit for having been reached, and any filter for a kill that has happened. */
static bool cannot_recur(const KeptDenial *denial, const Event *e, const Sandbox *s) {
        const Directive *d = directive_find(denial->finding.directive);
        CallFilter filter;

        if (is_limit(d) &&
            (sandbox_get(s, d)->number > denial->limit || sandbox_get(s, d)->soft > denial->soft))
                return true;
        if (d != directives + DIRECTIVE_system_call_filter || e->kind != EVENT_KILLED_CALL || e->is_foreign)
                return false;

        call_filter_load(s, &filter);
        return call_filter_answer(&filter, e->call) != ANSWER_KILL;
}

/* Keeps what the event comes to now, and returns whether that is anything. */
static bool ask_again(KeptDenials *kept, const KeptDenial *before, const Event *e, const InForce *now,
                      KeptNews *news) {
        const Blame b = { .unit = now->unit,
                          .sandbox = now->sandbox,
                          .outside = now->outside_for(&e->actor, now->userdata) };
        _cleanup_(denials_done) Denials denials = { 0 };
        bool is_denied = false;

        blame_event(&b, e, &denials);
        FOREACH_DENIAL(denial, &denials) {
                const Cause cause = {
                        .denial = *denial,
                        .process = (char *) before->process,
                        .count = 1,
                        .need = before->finding.status == STATUS_FAIL ? NEED_PROCESS_FAILED : NEED_NONE,
                };

                /* The event's error is that of the old mounts. */
                if (denial->harm == HARM_POSSIBLE ||
                    (denial->is_granted && (denial->n_changes == 0 || before->settings != ANY_SETTINGS)))
                        continue;

                keep(kept,
                     &(Sighting){ .cause = &cause,
                                  .event = before->event,
                                  .sandbox = now->sandbox,
                                  .service_failed = before->hold == HOLD_UNTIL_RUN },
                     before, news);
                is_denied = true;
        }
        return is_denied;
}

static void note_mended(const KeptDenial *denial, KeptNews *news) {
        _cleanup_free_ char *remark = xformat("A denial by %s= is mended.", denial->finding.directive);

        strv_add_unique(&news->remarks, remark);
}

static KeptDenial *find_outdated(const KeptDenials *kept, const InForce *now) {
        FOREACH_KEPT_DENIAL(denial, kept) {
                const Directive *d = directive_find(denial->finding.directive);

                if ((now->is_new_run || directive_is_on_cgroup(d)) &&
                    denial->settings != hash_settings(now->sandbox, d))
                        return denial;
        }
        return NULL;
}

/* The rules also look at the host, which may have changed. So they are not asked after an unrelated edit. */
void keep_unmended(KeptDenials *kept, const InForce *now, KeptNews *news) {
        for (KeptDenial *outdated; (outdated = find_outdated(kept, now));) {
                KeptDenial before = kept_denials_take(kept, outdated);
                Event e;

                if (isempty(before.event) || event_parse(before.event, &e, &before.strings) < 0 ||
                    cannot_recur(&before, &e, now->sandbox) || !ask_again(kept, &before, &e, now, news))
                        note_mended(&before, news);
                strv_done(&before.strings);
        }
}

void keep_after_good_run(KeptDenials *kept, KeptNews *news) {
        for (size_t i = kept->n; i-- > 0;) {
                KeptDenial *denial = kept->items + i;

                if (denial->hold == HOLD_UNTIL_RUN && isempty(denial->event)) {
                        note_mended(denial, news);
                        forget(kept, denial);
                } else if (denial->hold == HOLD_UNTIL_RUN) {
                        denial->hold = HOLD_NONE;
                        kept->has_changed = true;
                }
        }
}
