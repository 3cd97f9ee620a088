/* SPDX-License-Identifier: MIT */

/* The limits on memory, tasks and CPUs in the unit's cgroup, its weights, and Delegate=. */

#include <inttypes.h>
#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "index.h"
#include "probe/rules/conflicts.h"

#define CGROUP_ROOT "/sys/fs/cgroup"
#define CPU_WEIGHT_IDLE 0

static int read_in(const Check *c, const char *dir, const char *attribute, const char *suffix, char **ret) {
        _cleanup_free_ char *path = xformat("%s/%s%s", dir, attribute, suffix);

        return ask_text(c->evidence, ASK_CGROUP_FILE, path, ret);
}

static uint64_t number_or_max(const char *s) {
        uint64_t value;

        return parse_u64(s, 10, &value) < 0 ? UINT64_MAX : value;
}

static uint64_t as_stored(const Check *c, uint64_t value) {
        uint64_t page = (uint64_t) getpagesize();

        return c->directive->syntax == SYNTAX_MEMORY && value != UINT64_MAX ? value / page * page : value;
}

/* During boot and shutdown the Startup*= value rules, and the hook cannot know which it will be. */
static bool is_declared_value(const Check *c, uint64_t actual) {
        return actual == as_stored(c, c->setting->number) ||
                (c->setting->has_startup && actual == as_stored(c, c->setting->startup_number));
}

/* The manager works out TasksMax=50% anew when it makes the cgroup. At boot, sysctl comes in between. */
static bool percentage_has_changed(Check *c, const char *attribute, const char *value) {
        const Source *source = setting_source(c->setting, NULL);

        if (c->directive->syntax != SYNTAX_TASKS || !source || !strchr(source->value, '%') ||
            streq(value, "max"))
                return false;

        check_warn(c, CODE_HOST_CHANGED, NULL,
                   "not verified: %s is %s, but %s came to %" PRIu64 " when the manager was asked",
                   attribute, value, source->value, c->setting->number);
        return true;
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
                   *attribute = startswith(key, "Memory") ? "memory.limit_in_bytes" : "pids.max";
        _cleanup_free_ char *value = NULL;

        if (STR_IN_SET(key, "CPUQuota", "CPUWeight") || startswith(key, "IO")) {
                check_unverified(c, 0, "this host uses cgroup v1, for which systemd converts the value");
                return;
        }
        if (!STR_IN_SET(key, "MemoryMax", "MemoryLimit", "TasksMax")) {
                check_fail(c, CODE_CGROUP_V1,
                           "Boot with systemd.unified_cgroup_hierarchy=1, or remove the line.",
                           "this host uses cgroup v1, where systemd ignores it");
                return;
        }

        int r = read_in(c, dir, attribute, "", &value);
        if (r < 0)
                check_unverified(c, r, "cannot read %s/%s", dir, attribute);
        else if (is_declared_value(c, number_or_max(value)))
                check_pass(c, "%s is %s", attribute, value);
        else if (!percentage_has_changed(c, attribute, value))
                check_not_enforced(c, "%s is %s, not %" PRIu64, attribute, value, c->setting->number);
}

/* NULL, and a finding, if the directive's controller is not in a cgroup v2 directory that we can see. */
static char *find_cgroup(Check *c) {
        _cleanup_(strv_done) Strv memberships = { 0 };
        _cleanup_free_ char *membership = NULL, *controllers = NULL;

        int r = ask_text(c->evidence, ASK_PROCESS_FILE, "cgroup", &membership);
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
        if (streq(own, "/") && c->sandbox->has_subgroup) {
                check_unverified(c, 0, "the cgroup namespace hides the unit's own cgroup");
                return NULL;
        }

        _cleanup_free_ char *dir = path_join(CGROUP_ROOT, own);
        if (endswith(dir, "/.control"))
                (void) path_to_parent(dir);

        r = read_in(c, dir, "cgroup.controllers", "", &controllers);
        if (r < 0) {
                check_unverified(c, r, "cannot read %s", dir);
                return NULL;
        }
        return TAKE(dir);
}

static bool kernel_lacks_zswap(const Check *c) {
        return ask(c->evidence, ASK_FILE, "/sys/module").result >= 0 &&
                ask(c->evidence, ASK_FILE, "/sys/module/zswap").result == -ENOENT;
}

/* Reads the directive's attribute. NULL, and a finding, if it cannot. */
static char *read_subject(Check *c, const char *dir) {
        char *value = NULL;

        int r = dir ? read_in(c, dir, c->directive->subject, "", &value) : 0;
        if (r == -ENOENT && strstr(c->directive->subject, "zswap") && kernel_lacks_zswap(c))
                check_info(c, "this kernel has no zswap, so the service cannot use any");
        else if (r == -ENOENT)
                check_not_enforced(c, "the cgroup has no %s, so nothing is limited", c->directive->subject);
        else if (r < 0)
                check_unverified(c, r, "cannot read %s", c->directive->subject);
        return value;
}

char *read_cgroup_subject(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c);

        return read_subject(c, dir);
}

/* A parent slice's limit counts too. */
static bool is_limited(const Check *c, const char *cgroup, const char *attribute, const char *unlimited) {
        _cleanup_free_ char *dir = xstrdup(cgroup);

        do {
                _cleanup_free_ char *value = NULL;

                if (read_in(c, dir, attribute, "", &value) >= 0 && !streq(value, unlimited))
                        return true;
        } while (path_to_parent(dir) && path_below(dir, CGROUP_ROOT));
        return false;
}

void check_cgroup_ceiling(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir);

        if (!value)
                return;

        if (is_declared_value(c, number_or_max(value))) {
                check_pass(c, "%s is %s", c->directive->subject, value);
                if (streq(c->directive->subject, "memory.max") && c->host->has_swap &&
                    !is_limited(c, dir, "memory.swap.max", "max"))
                        check_note(c, CODE_SWAP_UNLIMITED, codes[CODE_SWAP_UNLIMITED].fix,
                                   "what exceeds it goes to this host's swap, which nothing limits");
        } else if (c->directive->syntax == SYNTAX_TASKS && c->setting->number > (1U << 22))
                check_warn(c, CODE_NO_EFFECT, "Write infinity.",
                           "the kernel takes no limit above its highest PID, so %s is %s",
                           c->directive->subject, value);
        else if (!percentage_has_changed(c, c->directive->subject, value))
                check_fail(c, CODE_CGROUP_VALUE,
                           "Something else wrote to the cgroup, or the kernel rejected the value: start "
                           "again, or change it.",
                           "%s is %s, not %" PRIu64, c->directive->subject, value, c->setting->number);
}

void check_memory_limit(Check *c) {
        const Sandbox *s = c->sandbox;

        if (s->memory_max.on)
                check_warn(c, CODE_NO_EFFECT, "Remove the line.", "MemoryMax= takes its place");
        else if (conflicts_of_memory_limit(s, c->run->report) == 0)
                check_cgroup_ceiling(c);
}

/* systemd does not enable the memory controller for this setting alone. Without one of its own, a service's
 * pages count as its slice's. */
void check_zswap_writeback(Check *c) {
        const char *attribute = c->directive->subject;
        _cleanup_free_ char *dir = find_cgroup(c), *value = NULL;

        if (!dir)
                return;

        int r = read_in(c, dir, attribute, "", &value);
        if (r >= 0 && streq(value, "0"))
                check_pass(c, "%s is 0", attribute);
        else if (r >= 0)
                check_fail(c, CODE_CGROUP_VALUE, NULL, "%s is %s, not 0", attribute, value);
        else if (r != -ENOENT)
                check_unverified(c, r, "cannot read %s", attribute);
        else if (kernel_lacks_zswap(c))
                check_info(c, "this kernel has no zswap, so nothing is written back");
        else if (is_limited(c, dir, attribute, "1"))
                check_info(c, "the cgroup has no %s, but it is 0 in a cgroup above", attribute);
        else
                check_not_enforced(c, "the cgroup has no %s, which needs Linux 6.8 and MemoryAccounting=yes",
                                   attribute);
}

void check_memory_protection(Check *c) {
        check_cgroup_ceiling(c);
        if (c->n_problems > 0)
                return;

        _cleanup_free_ char *dir = find_cgroup(c), *of_parent = NULL;
        if (dir && path_to_parent(dir) && read_in(c, dir, c->directive->subject, "", &of_parent) >= 0 &&
            number_or_max(of_parent) < as_stored(c, c->setting->number))
                check_warn(c, CODE_NO_EFFECT, "Set it on the parent slices too.",
                           "the parent slice has only %s to hand down", of_parent);
}

void check_cgroup_weight(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir), *idle = NULL;

        if (!value)
                return;

        /* io.weight starts with "default N", and goes on with the devices. */
        uint64_t weight = strtoull(startswith(value, "default ") ?: value, NULL, 10);
        if (streq(c->directive->subject, "cpu.weight") && read_in(c, dir, "cpu.idle", "", &idle) >= 0 &&
            streq(idle, "1"))
                weight = CPU_WEIGHT_IDLE;

        if (is_declared_value(c, weight))
                check_pass(c, "%s is %" PRIu64, c->directive->subject, weight);
        else
                check_not_enforced(c, "%s is %" PRIu64 ", not %" PRIu64, c->directive->subject, weight,
                                   c->setting->number);
}

void check_cpu_quota(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir);
        _cleanup_(strv_done) Strv fields = { 0 };

        if (!value)
                return;

        /* systemd stretches the period to keep the quota at 1 ms or more, and both are rounded down. */
        strv_split(&fields, value, " ");
        uint64_t quota = strv_get_u64(&fields, 0), period = strv_get_u64(&fields, 1);
        uint64_t wanted = MAX(c->setting->number * period / 1000000, 1000);

        if (quota != UINT64_MAX && quota + 1 >= wanted && quota <= wanted + 1)
                check_pass(c, "cpu.max is %s", value);
        else
                check_not_enforced(c, "cpu.max is %s, not %" PRIu64 " %" PRIu64, value, wanted, period);
}

/* Takes the next range off a list such as "0-3,7". */
static bool next_range(const char **list, unsigned long *first, unsigned long *last) {
        char *end;

        *first = strtoul(*list, &end, 10);
        *last = *end == '-' ? strtoul(end + 1, &end, 10) : *first;
        if (end == *list)
                return false;

        *list = end + (*end == ',');
        return true;
}

/* The ranges of the set are in order, and do not touch. */
static bool list_is_within(const char *list, const char *set) {
        for (unsigned long first, last, from, to; next_range(&list, &first, &last);) {
                bool within = false;

                for (const char *rest = set; !within && next_range(&rest, &from, &to);)
                        within = from <= first && last <= to;
                if (!within)
                        return false;
        }
        return true;
}

void check_cpuset(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c), *value = read_subject(c, dir), *effective = NULL;

        if (!value)
                return;

        int r = read_in(c, dir, c->directive->subject, ".effective", &effective);
        if (r < 0)
                check_unverified(c, r, "cannot read %s.effective", c->directive->subject);
        else if (!list_is_within(effective, c->setting->word) &&
                 !list_is_within(effective, c->setting->startup_word))
                check_fail(c, CODE_CPUSET_IGNORED, "Name some that exist and that the parent slices allow.",
                           "the service may use %s, which is outside its set", effective);
        else if (isempty(value))
                check_warn(c, CODE_CPUSET_IGNORED, "Name only those that exist.",
                           "%s is unset, though the set covers all that there are (%s)",
                           c->directive->subject, effective);
        else
                check_pass(c, "%s is %s", c->directive->subject, value);
}

void check_delegate(Check *c) {
        _cleanup_free_ char *dir = find_cgroup(c);

        if (!dir)
                return;

        /* Under a user manager, and for root, the owner would be the same without delegation. */
        if (process_uid(c) != 0 && c->sandbox->scope == SCOPE_SYSTEM &&
            !(c->evidence->running && sandbox_credentials(c->sandbox).root_user)) {
                Answer owner = ask(c->evidence, ASK_CGROUP_OWNER, dir);

                if (owner.result < 0)
                        check_unverified(c, owner.result, "cannot look at %s", dir);
                else if (owner.value == process_uid(c))
                        check_pass(c, "the cgroup belongs to the service's user");
                else
                        check_not_enforced(c, "the cgroup belongs to user %" PRIu64, owner.value);
                return;
        }

        int r = ask(c->evidence, ASK_DELEGATION_MARK, dir).result;
        if (r >= 0)
                check_pass(c, "the cgroup is marked as delegated");
        else if (r == -ENODATA && c->sandbox->scope == SCOPE_SYSTEM)
                check_not_enforced(c, "the cgroup is not marked as delegated");
        else
                check_unverified(c, r,
                                 "the cgroup's owner tells nothing, and neither does its delegation mark");
}
