/* SPDX-License-Identifier: MIT */

/* Writes the text of a gate, and reads it back. */

#include <assert.h>
#include <inttypes.h>

#include "bind.h"
#include "gate.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/unit-name.h"
#include "host.h"

/* Between the BSD exit statuses and systemd's own, where a unit can list one only by its number. */
#define UNNAMED_STATUS_FIRST 79U
#define UNNAMED_STATUS_LAST 199U

#define KEY_STAMP "X-Stamp"
#define KEY_LATE "X-AfterReload"
#define KEY_NO_PROBE "X-NoProbe"

char *gate_hook_instance(const char *id) {
        if (strlen(HOOK_PREFIX SERVICE_SUFFIX) + strlen(id) <= UNIT_NAME_MAX)
                return xstrdup(id);

        return xformat("%016" PRIx64, hash_string(HASH_INIT, id));
}

bool unit_is_ours(const char *id) {
        return startswith(id, HOOK_PREFIX) || startswith(id, FAILURE_PREFIX) ||
                startswith(id, TEMPORARY_PREFIX) || STR_IN_SET(id, PLANNER_UNIT, MONITOR_UNIT);
}

char *gate_stamp(const char *id, const UnitText *text) {
        uint64_t stamp = hash_string(HASH_INIT, id);

        FOREACH_LINE(line, text) {
                /* Even a hash of a secret stays out. set-property needs no reload, so it cannot count. */
                if (!(line_is_in(line, unit_text_section(text)) || line_is_ours(line)) ||
                    startswith(line->key, "Environment") || strstr(line->key, "Credential") ||
                    startswith(line->key, "StandardInput") || path_is_set_property(line->path))
                        continue;

                stamp = hash_string(hash_string(stamp, line->key), line->value);
        }
        return xformat("%016" PRIx64, stamp);
}

char *gate_file_name(const char *last_drop_in_name) {
        int n = 0;

        if (last_drop_in_name && strcmp(last_drop_in_name, GATE_FILE_NAME) >= 0)
                while ((uint8_t) last_drop_in_name[n] >= '~')
                        n++;

        return xformat("%.*s" GATE_FILE_NAME, n, last_drop_in_name ?: "");
}

/* What bind.c, no-probe.c and slices.c ask the Sandbox for. */
static bool gate_depends_on(const char *key) {
        /* clang-format off */
        static const DirectiveId ids[] = {
                DIRECTIVE_root_directory, DIRECTIVE_root_image, DIRECTIVE_root_mstack, DIRECTIVE_protect_home,
                DIRECTIVE_inaccessible_paths, DIRECTIVE_no_exec_paths, DIRECTIVE_exec_paths, DIRECTIVE_bind_paths,
                DIRECTIVE_bind_read_only_paths, DIRECTIVE_mount_images, DIRECTIVE_temporary_file_system,
                DIRECTIVE_private_users, DIRECTIVE_private_network, DIRECTIVE_private_ipc,
                DIRECTIVE_network_namespace_path, DIRECTIVE_ipc_namespace_path, DIRECTIVE_delegate_namespaces,
                DIRECTIVE_restrict_file_systems, DIRECTIVE_tasks_max, DIRECTIVE_cpu_quota,
        };
        /* clang-format on */

        FOREACH_ELEMENT(id, ids)
                if (directive_has_key(directives + *id, key))
                        return true;
        return false;
}

/* Of those, the ones that the oldest systemd would drop. */
static bool has_newer_setting(const Sandbox *s) {
        return s->root_mstack.on || s->delegate_namespaces.on ||
                (s->private_users.on && parse_boolean(setting_source(&s->private_users, NULL)->value) < 0);
}

void gate_read_sandbox(const UnitText *text, Scope scope, Sandbox *ret) {
        UnitText relevant = { .is_socket = text->is_socket };

        FOREACH_LINE(line, text)
                if (gate_depends_on(line->key))
                        ARRAY_APPEND(relevant.lines, relevant.n_lines, *line);

        sandbox_from_text(&relevant, &(UnitContext){ .scope = scope, .version = KNOWN_KEYS_VERSION }, ret);
        if (has_newer_setting(ret) && host_systemd_version() > 0) {
                sandbox_done(ret);
                sandbox_from_text(&relevant,
                                  &(UnitContext){ .scope = scope, .version = host_systemd_version() }, ret);
        }
        free(relevant.lines);
}

static bool counts_as_success(const UnitText *text, uint64_t status, const char *name) {
        _cleanup_(strv_done) Strv words = { 0 };
        uint64_t number;

        unit_text_words(text, STRINGS("SuccessExitStatus"), &words);
        STRV_FOREACH(word, &words)
                if (streq(*word, name) || (parse_u64(*word, 0, &number) >= 0 && number == status))
                        return true;
        return false;
}

/* SuccessExitStatus= applies to ExecStartPre= too, and would turn the probe's refusal into consent. */
static void add_refusal_status(const UnitText *text, Buffer *b) {
        unsigned status = UNNAMED_STATUS_FIRST;

        if (!counts_as_success(text, EXIT_FAIL, "FAILURE") &&
            !counts_as_success(text, EXIT_CANNOT_CHECK, "INVALIDARGUMENT"))
                return;

        while (status < UNNAMED_STATUS_LAST && counts_as_success(text, status, ""))
                status++;
        buffer_addf(b, " " REFUSAL_OPTION "%u", status);
}

/* The helper's job is queued in the unit's own job mode, of which some would stop or cancel other units. */
static bool can_add_on_failure(const UnitText *text) {
        FOREACH_LINE(line, text)
                if (startswith(line->key, "OnFailure") && !streq(line->key, "OnFailure") &&
                    !STR_IN_SET(line->value, "replace", "replace-irreversibly", "fail"))
                        return false;
        return true;
}

static void add_order(const Gate *gate, const char *instance, Buffer *b) {
        buffer_add(b, "Wants=" PLANNER_UNIT "\n");

        if (gate->mode == MODE_YES && can_add_on_failure(gate->text))
                FOREACH_STRING(key, "OnFailure", "After")
                        buffer_addf(b, "%s=" FAILURE_PREFIX "%s" SERVICE_SUFFIX "\n", key, instance);
}

static void add_probe(const Gate *gate, const char *instance, Buffer *b) {
        _cleanup_free_ char *plan_path = xformat(
                "%s/" PLAN_DIR_NAME "/%s", gate->sandbox->scope == SCOPE_USER ? "%t" : "/run", instance);
        _cleanup_(bind_done) Bind probe = { 0 }, plan = { 0 };

        bind_choose(gate->sandbox, BIND_OF_PROBE, PROBE_PATH, /* unreadable= */ false, &probe);
        bind_choose(gate->sandbox, BIND_OF_PLAN, plan_path, /* unreadable= */ false, &plan);

        buffer_addf(b, "\n[%s]\n", unit_text_section(gate->text));
        bind_add_line(&probe, PROBE_PATH, b);
        bind_add_line(&plan, plan_path, b);
        buffer_addf(b, "ExecStartPre=%s%s " STAMP_OPTION "%s", gate->mode == MODE_WARN ? "-" : "",
                    probe.path, gate->stamp);
        if (gate->mode == MODE_WARN)
                buffer_add(b, " " WARN_OPTION);
        else
                add_refusal_status(gate->text, b);
        buffer_addf(b, " %s\n", plan.path);
}

/* The hook could not find it again: it may be in a slice, or depend on what a path was at the time. */
static void add_no_probe(const NoProbe *no_probe, Buffer *b) {
        _cleanup_free_ char *path = escape_unprintable(no_probe->file);

        buffer_addf(b,
                    KEY_NO_PROBE "=%s\n" KEY_NO_PROBE "Why=%s\n" KEY_NO_PROBE "File=%s\n" KEY_NO_PROBE
                                 "Line=%u\n",
                    no_probe->key, no_probe->why, path, no_probe->line);
}

char *gate_format(const Gate *gate) {
        assert(gate->text && gate->sandbox && gate->stamp);

        _cleanup_free_ char *hashed = gate_hook_instance(gate->id);
        const char *instance =
                streq(hashed, gate->id) || unit_name_kind(gate->id) == NAME_TEMPLATE ? "%n" : hashed;
        Buffer b = { 0 };

        buffer_add(&b, GENERATED_HEADER "[Unit]\n");
        buffer_addf(&b, KEY_STAMP "=%s\n", gate->stamp);
        if (gate->is_late)
                buffer_add(&b, KEY_LATE "=yes\n");
        FOREACH_STRING(key, "Wants", "After")
                buffer_addf(&b, "%s=" HOOK_PREFIX "%s" SERVICE_SUFFIX "\n", key, instance);

        if (gate->no_probe.key) {
                /* The assertion holds even for a start that ignores its dependencies. */
                if (gate->mode == MODE_YES)
                        buffer_addf(&b,
                                    "Requires=" HOOK_PREFIX "%s" SERVICE_SUFFIX "\n"
                                    "AssertFileNotEmpty=%%t/" PLAN_DIR_NAME "/%s\n",
                                    instance, instance);
                add_no_probe(&gate->no_probe, &b);
        } else {
                add_order(gate, instance, &b);
                add_probe(gate, instance, &b);
        }
        return buffer_finish(&b);
}

static void parse_line(const Line *line, GateFile *file) {
        if (streq(line->key, KEY_STAMP))
                file->stamp = line->value;
        else if (streq(line->key, KEY_LATE))
                file->is_late = true;
        else if (streq(line->key, "Wants"))
                file->mode = MAX(file->mode, MODE_WARN);
        else if (streq(line->key, "Requires") || (streq(line->key, "ExecStartPre") && line->value[0] != '-'))
                file->mode = MODE_YES;
        else if (streq(line->key, KEY_NO_PROBE))
                file->no_probe.key = line->value;
        else if (streq(line->key, KEY_NO_PROBE "Why"))
                file->no_probe.why = line->value;
        else if (streq(line->key, KEY_NO_PROBE "File"))
                file->no_probe.file = line->value;
        else if (streq(line->key, KEY_NO_PROBE "Line"))
                file->no_probe.line = (unsigned) strtoul(line->value, NULL, 10);
}

int gate_file_read(const char *path, GateFile *ret) {
        *ret = (GateFile){ .no_probe.file = "", .no_probe.why = "" };

        int r = unit_text_read(&ret->drop_in, path);
        FOREACH_LINE(line, &ret->drop_in)
                parse_line(line, ret);
        return r;
}

void gate_file_done(GateFile *file) {
        unit_text_done(&file->drop_in);
        *file = (GateFile){ 0 };
}

bool path_is_gate(const char *path) {
        return endswith(path, GATE_FILE_NAME) && path_is_generated(path);
}
