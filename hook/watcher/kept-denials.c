/* SPDX-License-Identifier: MIT */

/* Keeps each denial as one line of the plan's codec. */

#include <inttypes.h>

#include "generator/lib/policy/waivers.h"
#include "kept-denials.h"
#include "probe/plan/codec.h"

static const StoredFormat format = { .name = "denials", .version = 1 };

static const char *hold_name(unsigned hold) {
        static const char *const names[] = { "none", "until-run", "until-mended" };

        return hold < ELEMENTSOF(names) ? names[hold] : NULL;
}

/* Status and code go by their names, so that a code which another version lacks is no damage. */
typedef struct StoredDenial {
        KeptDenial kept;
        const char *status, *code;
} StoredDenial;

#define KEPT_FIELD(member) FIELD_AS(#member, StoredDenial, kept.member)
#define FINDING_FIELD(member) FIELD_AS(#member, StoredDenial, kept.finding.member)

static const Field fields[] = {
        FIELD(StoredDenial, status),
        { .name = "hold",
          .offset = offsetof(StoredDenial, kept.hold),
          .type = FIELD_UNSIGNED,
          .name_of = hold_name },
        FIELD(StoredDenial, code),
        FINDING_FIELD(name),
        FINDING_FIELD(directive),
        FINDING_FIELD(seen),
        FINDING_FIELD(path),
        FINDING_FIELD(file),
        FINDING_FIELD(line),
        FINDING_FIELD(fix),
        KEPT_FIELD(cause),
        KEPT_FIELD(settings),
        KEPT_FIELD(limit),
        KEPT_FIELD(soft),
        KEPT_FIELD(process),
        KEPT_FIELD(event),
        { 0 },
};

void kept_denials_done(KeptDenials *kept) {
        FOREACH_KEPT_DENIAL(denial, kept)
                strv_done(&denial->strings);
        free(TAKE(*kept).items);
}

void kept_denials_append(KeptDenials *kept, const KeptDenial *denial) {
        KeptDenial copy = *denial;
        Finding *f = &copy.finding;

        copy.strings = (Strv){ 0 };
        FOREACH_ELEMENT(s,
                        ((const char **[]){ &f->name, &f->directive, &f->seen, &f->path, &f->file, &f->fix,
                                            &copy.event, &copy.process }))
                **s = **s ? strv_keep(&copy.strings, xstrdup(**s)) : NULL;

        kept->items = xrealloc(kept->items, kept->n + 1, sizeof(KeptDenial));
        kept->items[kept->n++] = copy;
        kept->has_changed = true;
}

KeptDenial kept_denials_take(KeptDenials *kept, KeptDenial *denial) {
        KeptDenial taken = *denial;

        kept->n--;
        memmove(denial, denial + 1, (size_t) (kept->items + kept->n - denial) * sizeof(KeptDenial));
        kept->has_changed = true;
        return taken;
}

void kept_denials_report(const KeptDenials *kept, const Policy *policy, Report *report) {
        _cleanup_(report_done) Report all = { 0 };

        FOREACH_KEPT_DENIAL(denial, kept) {
                Finding f = denial->finding;

                f.status = denial->hold == HOLD_NONE ? STATUS_WARN : STATUS_FAIL;
                report_add_finding(&all, &f);
        }

        /* What this adds about the waivers themselves is for the gate to say. */
        waivers_apply(policy, BASIS_PARTIAL, &all);
        for (Status status = STATUS_WARN; status <= STATUS_FAIL; status++)
                FOREACH_ARRAY(f, all.findings, kept->n)
                        if (f->status == status)
                                report_add_finding(report, f);
}

static bool read_line(const char *key, const char *value, void *userdata) {
        _cleanup_(strv_done) Strv pool = { 0 };
        KeptDenials *kept = userdata;
        StoredDenial stored = { 0 };

        if (streq(key, "lost-events"))
                return parse_u64(value, 10, &kept->n_lost) >= 0;

        codec_init(fields, &stored);
        if (!streq(key, "denial") || codec_read(fields, &stored, /* member= */ NULL, value, &pool) < 0 ||
            status_from_string(stored.status) < 0)
                return false;

        stored.kept.finding.status = (Status) status_from_string(stored.status);
        stored.kept.finding.code = code_from_string(stored.code);
        kept_denials_append(kept, &stored.kept);
        return true;
}

int kept_denials_read(const char *path, KeptDenials *ret, char **ret_why) {
        int r = stored_file_read(path, &format, read_line, ret, ret_why);

        if (r < 0)
                kept_denials_done(ret);
        ret->has_changed = false;
        return r;
}

int kept_denials_write(const char *path, KeptDenials *kept) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        buffer_addf(&b, "lost-events=%" PRIu64 "\n", kept->n_lost);
        FOREACH_KEPT_DENIAL(denial, kept)
                codec_write(&b, "denial", fields,
                            &(StoredDenial){ .kept = *denial,
                                             .status = status_to_string(denial->finding.status),
                                             .code = codes[denial->finding.code].name });

        int r = stored_file_write(path, &format, b.text);
        if (r >= 0)
                kept->has_changed = false;
        return r;
}
