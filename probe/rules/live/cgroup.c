/* SPDX-License-Identifier: MIT */

/* Limits in the unit's control group. */

#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>

#include "checks.h"
#include "generator/basic/path.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define CPU_WEIGHT_IDLE 0

static int read_in(const char *dir, const char *attribute, const char *suffix, char **ret) {
        _cleanup_free_ char *path = xformat("%s/%s%s", dir, attribute, suffix);

        return read_attribute(path, ret);
}

static uint64_t number_or_max(const char *s) {
        uint64_t value;

        return parse_u64(s, 10, &value) < 0 ? UINT64_MAX : value;
}

/* During boot and shutdown the Startup*= value rules, and the hook cannot know which it will be. */
static const Strv *startup_value(const Check *c) {
        _cleanup_free_ char *key = xformat("Startup%s", c->directive->key);

        return table_row(c->loaded, key);
}

static uint64_t as_stored(const Check *c, uint64_t value) {
        uint64_t page = getauxval(AT_PAGESZ);

        return c->directive->syntax == SYNTAX_MEMORY && value != UINT64_MAX ? value / page * page : value;
}

static bool is_declared_value(const Check *c, uint64_t actual) {
        const Strv *startup = startup_value(c);

        return actual == as_stored(c, number_or_max(c->value)) ||
                (startup->n > 0 && actual == as_stored(c, row_get_u64(startup, 0)));
}

/* Where the controller of an attribute is bound to a cgroup v1 hierarchy, our directory in that. */
static char *find_legacy_cgroup(const Strv *memberships, const char *attribute) {
        _cleanup_free_ char *controller = startswith(attribute, "io.") ?
                xstrdup("blkio") :
                xstrndup(attribute, strcspn(attribute, "."));

        STRV_FOREACH(line, memberships) {
                const char *list = strchr(*line, ':'), *own = list ? strchr(list + 1, ':') : NULL;
                _cleanup_free_ char *controllers =
                        own ? xstrndup(list + 1, (size_t) (own - list - 1)) : NULL;

                if (controllers && has_option(controllers, controller))
                        return xformat(CGROUP_ROOT "/%s%s", controller, own + 1);
        }
        return NULL;
}

static void check_in_legacy_cgroup(Check *c, const char *dir) {
        const char *key = c->directive->key,
                   *attribute = streq(key, "MemoryMax") ? "memory.limit_in_bytes" : "pids.max";
        _cleanup_free_ char *value = NULL;

        if (STR_IN_SET(key, "CPUQuota", "CPUWeight", "IOWeight")) {
                check_unverified(c, 0, "this host uses cgroup v1, for which systemd converts the value");
                return;
        }
        if (!STR_IN_SET(key, "MemoryMax", "TasksMax")) {
                check_fail(c, "Boot with systemd.unified_cgroup_hierarchy=1, or remove the line.",
                           "this host uses cgroup v1, where systemd ignores it");
                return;
        }

        int r = read_in(dir, attribute, "", &value);
        if (r < 0)
                check_unverified(c, r, "cannot read %s/%s", dir, attribute);
        else if (is_declared_value(c, number_or_max(value)))
                check_pass(c, "%s is %s", attribute, value);
        else
                check_fail(c, NULL, "%s is %s, not %s", attribute, value, c->value);
}

/* NULL, and a finding, if the directive's controller is not in a cgroup v2 directory that we can see. */
static char *find_cgroup(Check *c) {
        _cleanup_(strv_done) Strv memberships = { 0 };
        _cleanup_free_ char *membership = NULL, *controllers = NULL;

        int r = read_attribute("/proc/self/cgroup", &membership);
        if (r < 0) {
                check_unverified(c, r, "cannot read /proc/self/cgroup");
                return NULL;
        }

        strv_split(&memberships, membership, "\n");
        _cleanup_free_ char *legacy =
                c->directive->subject ? find_legacy_cgroup(&memberships, c->directive->subject) : NULL;
        if (legacy) {
                check_in_legacy_cgroup(c, legacy);
                return NULL;
        }

        /* The unified hierarchy comes last. */
        const char *own = startswith(strv_get(&memberships, memberships.n - 1), "0::");
        if (!own) {
                check_unverified(c, 0, "this host uses cgroup v1");
                return NULL;
        }

        /* With DelegateSubgroup=, control processes get a cgroup below the unit's. */
        if (streq(own, "/") && !isempty(table_get(c->loaded, "DelegateSubgroup"))) {
                check_unverified(c, 0, "the cgroup namespace hides the unit's own cgroup");
                return NULL;
        }

        _cleanup_free_ char *dir = path_join(CGROUP_ROOT, own);
        if (endswith(dir, "/.control"))
                (void) path_to_parent(dir);

        _cleanup_free_ char *path = path_join(dir, "cgroup.controllers");
        r = read_attribute(path, &controllers);
        if (r < 0) {
                check_unverified(c, r, "cannot read %s", dir);
                return NULL;
        }
        return TAKE(dir);
}

static bool kernel_lacks_zswap(void) {
        _cleanup_free_ char *modules = NULL, *zswap = NULL;

        return identity_of("/sys/module", &modules) >= 0 &&
                identity_of("/sys/module/zswap", &zswap) == -ENOENT;
}

/* Reads the directive's attribute. NULL, and a finding, if it cannot. */
static char *read_subject(Check *c, const char *dir) {
        char *value = NULL;

        int r = dir ? read_in(dir, c->directive->subject, "", &value) : 0;
        if (r == -ENOENT && strstr(c->directive->subject, "zswap") && kernel_lacks_zswap())
                check_info(c, "this kernel has no zswap, so the service cannot use any");
        else if (r == -ENOENT)
                check_fail(c, NULL, "the cgroup has no %s, so nothing is limited", c->directive->subject);
        else if (r < 0)
                check_unverified(c, r, "cannot read %s", c->directive->subject);
        return value;
}

void check_cgroup_ceiling(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir);

        if (!value)
                return;

        if (is_declared_value(c, number_or_max(value)))
                check_pass(c, "%s is %s", c->directive->subject, value);
        else if (c->directive->syntax == SYNTAX_TASKS && number_or_max(c->value) > (1U << 22))
                check_warn(c, "Write infinity.",
                           "the kernel takes no limit above its highest PID, so %s is %s",
                           c->directive->subject, value);
        else
                check_fail(c,
                           "Something else wrote to the cgroup, or the kernel rejected the value: start "
                           "again, or change it.",
                           "%s is %s, not %s", c->directive->subject, value, c->value);
}

void check_memory_protection(Check *c) {
        check_cgroup_ceiling(c);
        if (c->n_problems > 0)
                return;

        _cleanup_free_ char *dir = find_cgroup(c), *of_parent = NULL;
        if (dir && path_to_parent(dir) && read_in(dir, c->directive->subject, "", &of_parent) >= 0 &&
            number_or_max(of_parent) < as_stored(c, number_or_max(c->value)))
                check_warn(c, "Set it on the parent slices too.",
                           "the parent slice has only %s to hand down", of_parent);
}

void check_cgroup_weight(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir), *idle = NULL;

        if (!value)
                return;

        /* io.weight starts with "default N", and goes on with the devices. */
        uint64_t weight = strtoull(startswith(value, "default ") ?: value, NULL, 10);
        if (streq(c->directive->subject, "cpu.weight") && read_in(dir, "cpu.idle", "", &idle) >= 0 &&
            streq(idle, "1"))
                weight = CPU_WEIGHT_IDLE;

        if (is_declared_value(c, weight))
                check_pass(c, "%s is %" PRIu64, c->directive->subject, weight);
        else
                check_fail(c, NULL, "%s is %" PRIu64 ", not %s", c->directive->subject, weight, c->value);
}

void check_cpu_quota(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir);
        _cleanup_(strv_done) Strv fields = { 0 };

        if (!value)
                return;

        /* systemd stretches the period to keep the quota at 1 ms or more, and both are rounded down. */
        strv_split(&fields, value, " ");
        uint64_t quota = row_get_u64(&fields, 0), period = row_get_u64(&fields, 1);
        uint64_t wanted = MAX(number_or_max(c->value) * period / 1000000, 1000);

        if (quota != UINT64_MAX && quota + 1 >= wanted && quota <= wanted + 1)
                check_pass(c, "cpu.max is %s", value);
        else
                check_fail(c, NULL, "cpu.max is %s, not %" PRIu64 " %" PRIu64, value, wanted, period);
}

/* Whether every member of a list such as "0-3,7" is in a mask, which is in hex with the lowest byte first.
 */
static bool list_is_within(const char *list, const char *mask) {
        for (char *end; *list; list = end + (*end == ',')) {
                unsigned long first = strtoul(list, &end, 10),
                              last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

                if (end == list)
                        return false;

                for (unsigned long i = first; i <= last; i++)
                        if (i / 8 * 2 + 1 >= strlen(mask) ||
                            !(strtoul((const char[]){ mask[i / 8 * 2], mask[i / 8 * 2 + 1], '\0' }, NULL,
                                      16) >>
                                      (i % 8) &
                              1))
                                return false;
        }
        return true;
}

void check_cpuset(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir), *effective = NULL;

        if (!value)
                return;

        int r = read_in(dir, c->directive->subject, ".effective", &effective);
        if (r < 0)
                check_unverified(c, r, "cannot read %s.effective", c->directive->subject);
        else if (!list_is_within(effective, c->value) &&
                 !list_is_within(effective, strv_get(startup_value(c), 0)))
                check_fail(c, "Name some that exist and that the parent slices allow.",
                           "the service may use %s, which is outside its set", effective);
        else if (isempty(value))
                check_warn(c, "Name only those that exist.",
                           "%s is unset, though the set covers all that there are (%s)",
                           c->directive->subject, effective);
        else
                check_pass(c, "%s is %s", c->directive->subject, value);
}

void check_delegate(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c);
        struct stat st;
        char mark;

        if (!dir)
                return;

        /* Under a user manager, and for root, the owner would be the same without delegation. */
        if (c->process->uid != 0 && !check_is_user_service(c)) {
                int r = TRY_CALL(SYS_newfstatat, AT_FDCWD, dir, &st, 0);

                if (r < 0)
                        check_unverified(c, r, "cannot look at %s", dir);
                else if (st.st_uid == c->process->uid)
                        check_pass(c, "the cgroup belongs to the service's user");
                else
                        check_fail(c, NULL, "the cgroup belongs to user %u", st.st_uid);
                return;
        }

        int r = TRY_CALL(SYS_getxattr, dir, "user.delegate", &mark, sizeof(mark));
        if (r > 0)
                check_pass(c, "the cgroup is marked as delegated");
        else if (r == -ENODATA && !check_is_user_service(c) &&
                 table_get_u64(&c->plan->host, "Version") >= 251)
                check_fail(c, NULL, "the cgroup is not marked as delegated");
        else
                check_unverified(c, r,
                                 "the cgroup's owner tells nothing, and neither does its delegation mark");
}
