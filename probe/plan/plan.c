/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <unistd.h>

#include "generator/basic/escape.h"
#include "generator/basic/fileio.h"
#include "generator/unit/unit-file.h"
#include "plan.h"

#define PLAN_MAGIC "[Plan]\nVersion="
#define PLAN_VERSION "1\n"
#define TRAILER_FORMAT "\n[End]\nChecksum=%016" PRIx64 "\n"
#define TRAILER_LENGTH (strlen("\n[End]\nChecksum=\n") + 16)

void plan_done(Plan *plan) {
        table_done(&plan->header);
        table_done(&plan->host);
        table_done(&plan->loaded);
        table_done(&plan->promises);
        report_done(&plan->report);
}

static void format_table(Buffer *b, const char *heading, const Table *t) {
        buffer_add(b, heading);

        FOREACH_ARRAY(record, t->records, t->n_records)
                FOREACH_ROW(row, *record) {
                        buffer_add(b, (*record)->key);
                        buffer_add(b, "=");
                        STRV_FOREACH(field, row) {
                                if (field != row->items)
                                        buffer_add(b, " ");
                                buffer_add_quoted(b, *field);
                        }
                        buffer_add(b, "\n");
                }
}

char *plan_format(const Plan *plan) {
        _cleanup_(table_done) Table findings = { 0 };
        Buffer b = { 0 };

        FOREACH_FINDING(f, &plan->report) {
                _cleanup_free_ char *line = xformat("%u", f->line);
                table_add(&findings, "Finding", status_to_string(f->status), f->name, f->directive, f->seen,
                          codes[f->code].name ?: "", f->path ?: "", f->file ?: "", line, f->fix ?: "",
                          yes_no(f->waived));
        }

        format_table(&b, PLAN_MAGIC PLAN_VERSION, &plan->header);
        format_table(&b, "\n[Host]\n", &plan->host);
        format_table(&b, "\n[Loaded]\n", &plan->loaded);
        format_table(&b, "\n[Promises]\n", &plan->promises);
        format_table(&b, "\n[Findings]\n", &findings);
        buffer_addf(&b, TRAILER_FORMAT, hash_bytes(HASH_INIT, b.text, b.length));
        return buffer_finish(&b);
}

static int verify_envelope(const char *data, size_t size) {
        if (size < strlen(PLAN_MAGIC PLAN_VERSION) + TRAILER_LENGTH ||
            memcmp(data, PLAN_MAGIC, strlen(PLAN_MAGIC)) != 0)
                return -EBADMSG;
        if (memcmp(data + strlen(PLAN_MAGIC), PLAN_VERSION, strlen(PLAN_VERSION)) != 0)
                return -EPROTONOSUPPORT;

        size_t body = size - TRAILER_LENGTH;
        _cleanup_free_ char *trailer = xformat(TRAILER_FORMAT, hash_bytes(HASH_INIT, data, body));
        return memcmp(data + body, trailer, TRAILER_LENGTH) == 0 ? 0 : -EBADMSG;
}

static int parse_line(Plan *plan, const Line *line) {
        _cleanup_(strv_done) Strv row = { 0 };
        const char *rest = line->value;
        char *field;
        int r;

        if (line->kind != LINE_ASSIGNMENT || isempty(line->key) || !in_charset(line->key, ALPHANUMERIC "-"))
                return -EBADMSG;

        while ((r = unquote_word(&rest, &field)) > 0)
                strv_consume(&row, field);
        if (r < 0)
                return r;

        if (streq(line->section, "Plan")) {
                if (!streq(line->key, "Version"))
                        table_add_row(&plan->header, line->key, &row);
        } else if (streq(line->section, "Host"))
                table_add_row(&plan->host, line->key, &row);
        else if (streq(line->section, "Loaded"))
                table_add_row(&plan->loaded, line->key, &row);
        else if (streq(line->section, "Promises"))
                table_add_row(&plan->promises, line->key, &row);
        else if (streq(line->section, "Findings") && row.n == 10 &&
                 (r = status_from_string(row.items[0])) >= 0)
                report_add(&plan->report,
                           &(Finding){ .status = (Status) r,
                                       .name = row.items[1],
                                       .directive = row.items[2],
                                       .code = code_from_string(row.items[4]),
                                       .path = row.items[5],
                                       .file = row.items[6],
                                       .line = (unsigned) row_get_u64(&row, 7),
                                       .fix = row.items[8],
                                       .waived = streq(row.items[9], "yes") },
                           "%s", row.items[3]);
        else
                return -EBADMSG;
        return 0;
}

int plan_parse(const char *data, size_t size, Plan *ret) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };

        int r = verify_envelope(data, size);
        if (r < 0)
                return r;

        unit_text_parse(&text, "", data, size - TRAILER_LENGTH);
        FOREACH_LINE(line, &text) {
                r = parse_line(&plan, line);
                if (r < 0)
                        return r;
        }

        *ret = TAKE(plan);
        return 0;
}

int plan_read(const char *path, Plan *ret) {
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = streq(path, "-") ? read_fd(STDIN_FILENO, &data) : read_file(path, &data);
        return r < 0 ? r : plan_parse(data.text, data.length, ret);
}
