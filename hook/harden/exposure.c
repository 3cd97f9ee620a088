/* SPDX-License-Identifier: MIT */

/* Has systemd-analyze read a copy of the lines, so that a unit can be scored before it is loaded. */

#include <unistd.h>

#include "exposure.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "tool.h"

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

static int run_analyze(const char *dir, const char *path, const char *id) {
        _cleanup_free_ char *search_path = xformat("SYSTEMD_UNIT_PATH=%s", dir);
        _cleanup_(fclosep) FILE *output = NULL;
        _cleanup_(buffer_done) Buffer text = { 0 };

        int r = tool_run(STRINGS("systemd-analyze", "security", "--offline=yes", "--no-pager", path),
                         STRINGS(search_path), &output);
        if (r >= 0)
                r = read_fd(fileno(output), &text);
        return r < 0 ? r : parse_level(text.text, id);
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
        _cleanup_(buffer_done) Buffer lines = { 0 };

        if (!mkdtemp(dir))
                return log_warning_errno(errno, "Cannot create %s: %m", dir);

        buffer_addf(&lines, "[Service]\nPrivateMounts=%s\n", yes_no(has_own_mounts(unit, text)));
        FOREACH_LINE(line, text)
                if (line_is_in(line, "Service") ||
                    (line_is_in(line, "Unit") && streq(line->key, "DefaultDependencies")))
                        buffer_addf(&lines, "[%s]\n%s=%s\n", line->section, line->key, line->value);

        _cleanup_free_ char *path = path_join(dir, id);
        int r = write_file(path, lines.text);
        if (r >= 0)
                r = run_analyze(dir, path, id);

        (void) unlink(path);
        (void) rmdir(dir);
        return r < 0 ? log_warning_errno(r, "Cannot get the exposure of %s from systemd-analyze: %m", id) :
                       r;
}
