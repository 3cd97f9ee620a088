/* SPDX-License-Identifier: MIT */

/* Formats and parses a plan: a version, a line for each part, and a checksum. */

#include <inttypes.h>
#include <unistd.h>

#include "fields.h"
#include "generator/lib/basic/fileio.h"
#include "plan.h"

#define PLAN_MAGIC "[Plan]\nVersion="
#define PLAN_VERSION "2\n"
#define HEADER_LENGTH strlen(PLAN_MAGIC PLAN_VERSION)
#define TRAILER_FORMAT "\n[End]\nChecksum=%016" PRIx64 "\n"
#define TRAILER_LENGTH (strlen("\n[End]\nChecksum=\n") + 16)

static const char *mode_name(unsigned mode) {
        return mode <= MODE_YES ? mode_to_string(mode) : NULL;
}

static const Field plan_file_fields[] = {
        FIELD(PlanFile, path),
        FIELD(PlanFile, modified),
        { 0 },
};

static const Field plan_fields[] = {
        FIELD(Plan, unit),
        FIELD(Plan, stamp),
        FIELD(Plan, no_probe),
        ENUM_FIELD(Plan, mode, mode_name),
        FIELD(Plan, no_level_prefix),
        FIELD(Plan, brief),
        FIELD(Plan, has_pam),
        FIELD(Plan, repeat),
        FIELD(Plan, job),
        FIELD(Plan, load),
        FIELD(Plan, commands),
        LIST_FIELD(Plan, files, plan_file_fields),
        FIELD(Plan, control_dirs),
        { 0 },
};

/* Each setting is a part too, under its directive's key. */
static const struct {
        const char *name;
        const Field *fields;
        size_t offset;
} parts[] = {
        { .name = "Plan", .fields = plan_fields },
        { .name = "Sandbox", .fields = sandbox_fields, .offset = offsetof(Plan, sandbox) },
        { .name = "Host", .fields = host_fields, .offset = offsetof(Plan, host) },
        { .name = "Policy", .fields = policy_fields, .offset = offsetof(Plan, policy) },
        { .name = "Report", .fields = report_fields, .offset = offsetof(Plan, report) },
};

void plan_init(Plan *plan, Scope scope, unsigned version) {
        *plan = (Plan){ 0 };
        codec_init(plan_fields, plan);
        codec_init(host_fields, &plan->host);
        sandbox_init(&plan->sandbox, scope, version);
}

void plan_done(Plan *plan) {
        sandbox_done(&plan->sandbox);
        host_done(&plan->host);
        policy_done(&plan->policy);
        report_done(&plan->report);
        free(plan->files);
        strv_done(&plan->commands);
        strv_done(&plan->control_dirs);
        strv_done(&plan->strings);
}

const char *plan_keep(Plan *plan, const char *string) {
        return strv_keep(&plan->strings, xstrdup(string));
}

char *plan_format(const Plan *plan) {
        Buffer b = { 0 };

        buffer_add(&b, PLAN_MAGIC PLAN_VERSION);
        FOREACH_ELEMENT(part, parts)
                codec_write(&b, part->name, part->fields, (const char *) plan + part->offset);
        FOREACH_DIRECTIVE(d)
                codec_write(&b, d->key, setting_fields, sandbox_get(&plan->sandbox, d));
        buffer_addf(&b, TRAILER_FORMAT, hash_bytes(HASH_INIT, b.text, b.length));
        return buffer_finish(&b);
}

static int verify_envelope(const char *data, size_t size) {
        if (size < HEADER_LENGTH + TRAILER_LENGTH || memcmp(data, PLAN_MAGIC, strlen(PLAN_MAGIC)) != 0)
                return -EBADMSG;
        if (memcmp(data + strlen(PLAN_MAGIC), PLAN_VERSION, strlen(PLAN_VERSION)) != 0)
                return -EPROTONOSUPPORT;

        size_t body = size - TRAILER_LENGTH;
        _cleanup_free_ char *trailer = xformat(TRAILER_FORMAT, hash_bytes(HASH_INIT, data, body));
        return memcmp(data + body, trailer, TRAILER_LENGTH) == 0 ? 0 : -EBADMSG;
}

static int parse_line(Plan *plan, char *text) {
        char *member = strsep(&text, "=");
        const char *name = strsep(&member, ".");

        if (!text)
                return -EBADMSG;

        FOREACH_ELEMENT(part, parts)
                if (streq(name, part->name))
                        return codec_read(part->fields, (char *) plan + part->offset, member, text,
                                          &plan->strings);

        const Directive *d = directive_find(name);
        if (!d)
                return -EBADMSG;
        return codec_read(setting_fields, plan->sandbox.settings + (d - directives), member, text,
                          &plan->strings);
}

int plan_parse_lines(const char *data, size_t size, Plan *ret) {
        _cleanup_(plan_done) Plan plan;
        int r = 0;

        plan_init(&plan, SCOPE_SYSTEM, 0);
        for (const char *end = data + size, *stop; r >= 0 && data < end; data = stop + 1) {
                stop = memchr(data, '\n', (size_t) (end - data)) ?: end;

                _cleanup_free_ char *line = xstrndup(data, (size_t) (stop - data));
                r = parse_line(&plan, line);
        }
        if (r < 0)
                return r;

        /* A report keeps its own strings, and makes them printable. */
        _cleanup_(report_done) Report raw = TAKE(plan.report);
        FOREACH_FINDING(f, &raw)
                report_add_finding(&plan.report, f);

        *ret = TAKE(plan);
        return 0;
}

int plan_parse(const char *data, size_t size, Plan *ret) {
        int r = verify_envelope(data, size);

        return r < 0 ? r :
                       plan_parse_lines(data + HEADER_LENGTH, size - HEADER_LENGTH - TRAILER_LENGTH, ret);
}

int plan_read(const char *path, Plan *ret) {
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = streq(path, "-") ? read_fd(STDIN_FILENO, &data) : read_file(path, &data);
        return r < 0 ? r : data.length == 0 ? -ENODATA : plan_parse(data.text, data.length, ret);
}

int plan_read_head(const char *path, Plan *ret) {
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = read_file(path, &data);
        if (r < 0 || data.length == 0)
                return r < 0 ? r : -ENODATA;

        const char *head = startswith(data.text, PLAN_MAGIC PLAN_VERSION), *end = head;
        if (!head)
                return -EBADMSG;

        while (startswith(end, parts[0].name) && strchr(end, '\n'))
                end = strchr(end, '\n') + 1;
        return plan_parse_lines(head, (size_t) (end - head), ret);
}
