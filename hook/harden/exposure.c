/* SPDX-License-Identifier: MIT */

/* Has systemd-analyze read a copy of the lines, so that a unit can be scored before it is loaded. */

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exposure.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"

static int run_analyze(const char *dir, const char *unit, const char *output) {
        _cleanup_free_ char *search_path = xformat("SYSTEMD_UNIT_PATH=%s", dir);
        const char *const *argv =
                STRINGS("systemd-analyze", "security", "--offline=yes", "--no-pager", unit);
        posix_spawn_file_actions_t actions;
        pid_t pid;

        (void) posix_spawn_file_actions_init(&actions);
        int r = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT, 0600) ?:
                posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) ?:
                posix_spawnp(&pid, *argv, &actions, NULL, (char *const *) argv,
                             (char *const *) STRINGS(search_path));
        (void) posix_spawn_file_actions_destroy(&actions);

        if (r == 0)
                (void) waitpid(pid, NULL, 0);
        return -r;
}

/* From "Overall exposure level for x.service: 9.6 UNSAFE". */
static int parse_level(const char *output, const char *id) {
        _cleanup_free_ char *label = xformat("level for %s: ", id);
        const char *line = strstr(output, label);
        char *end;

        if (!line)
                return -EBADMSG;

        const unsigned long whole = strtoul(line + strlen(label), &end, 10);
        return whole <= 10 && end[0] == '.' && strspn(end + 1, DIGITS) == 1 ?
                (int) whole * 10 + end[1] - '0' :
                -EBADMSG;
}

/* systemd-analyze works this out only for a unit that is loaded, and otherwise takes any value that it
 * finds. */
static bool has_own_mounts(const UnitContext *unit, const UnitText *text) {
        _cleanup_(sandbox_done) Sandbox s;

        sandbox_from_text(text, unit, &s);
        return s.private_devices.on || s.private_tmp.on || s.protect_control_groups.on ||
                s.protect_kernel_tunables.on || s.protect_kernel_modules.on || s.protect_home.on ||
                s.protect_system.on || s.root_image.on;
}

int exposure_of(const UnitContext *unit, const UnitText *text) {
        const char *id = unit->name;
        char dir[] = "/run/" TEMPORARY_PREFIX "XXXXXX";
        _cleanup_(buffer_done) Buffer lines = { 0 }, output = { 0 };

        if (!mkdtemp(dir))
                return log_warning_errno(errno, "Cannot create %s: %m", dir);

        buffer_addf(&lines, "[Service]\nPrivateMounts=%s\n", yes_no(has_own_mounts(unit, text)));
        FOREACH_LINE(line, text)
                if (line_is_in(line, "Service") ||
                    (line_is_in(line, "Unit") && streq(line->key, "DefaultDependencies")))
                        buffer_addf(&lines, "[%s]\n%s=%s\n", line->section, line->key, line->value);

        _cleanup_free_ char *path = path_join(dir, id), *output_path = path_join(dir, "output");
        int r = write_file(path, lines.text);
        if (r >= 0)
                r = run_analyze(dir, path, output_path);
        if (r >= 0)
                r = read_file(output_path, &output);
        if (r >= 0)
                r = parse_level(output.text, id);

        (void) unlink(path);
        (void) unlink(output_path);
        (void) rmdir(dir);
        return r < 0 ? log_warning_errno(r, "Cannot get the exposure of %s from systemd-analyze: %m", id) :
                       r;
}
