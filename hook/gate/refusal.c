/* SPDX-License-Identifier: MIT */

/* Keeps it as one small file for each unit. */

#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"
#include "hook/manager/unit-list.h"
#include "plan-store.h"
#include "refusal.h"

#define REFUSED_DIR_NAME "refused"

void refusal_done(Refusal *refusal) {
        free(refusal->invocation_id);
        free(refusal->reason);
}

static char *name_in_store(const char *unit) {
        _cleanup_free_ char *instance = gate_hook_instance(unit);

        return path_join(REFUSED_DIR_NAME, instance);
}

int refusal_read(Scope scope, const char *unit, Refusal *ret) {
        _cleanup_free_ char *name = name_in_store(unit), *path = plan_store_path(scope, name);
        _cleanup_(buffer_done) Buffer data = { 0 };
        struct stat st;

        int r = read_file(path, &data);
        if (r >= 0)
                r = RET_NERRNO(stat(path, &st));
        if (r < 0)
                return r;

        char *rest = data.text;
        const char *reason = strsep(&rest, "\n");
        if (!rest)
                return -EBADMSG;

        *ret = (Refusal){
                .invocation_id = xstrdup(strip_whitespace(rest)),
                .reason = xstrdup(reason),
                .usec = (uint64_t) st.st_mtim.tv_sec * 1000000 + (uint64_t) st.st_mtim.tv_nsec / 1000,
        };
        return 0;
}

int refusal_write(Scope scope, const char *unit, const char *invocation_id, const char *reason) {
        _cleanup_free_ char *name = name_in_store(unit), *text = xformat("%s\n%s\n", reason, invocation_id);

        return plan_store_write_text(scope, name, text);
}

void refusal_remove(Scope scope, const char *unit) {
        _cleanup_free_ char *name = name_in_store(unit);

        plan_store_remove(scope, name);
}

int refusal_collect_garbage(sd_bus *bus, Scope scope) {
        _cleanup_free_ char *path = plan_store_path(scope, REFUSED_DIR_NAME);
        _cleanup_closedir_ DIR *dir = opendir(path);
        _cleanup_(strv_done) Strv instances = { 0 };
        _cleanup_(unit_list_done) UnitList loaded = { 0 };

        if (!dir)
                return 0;

        /* The files come first, so that one that arrives meanwhile is left alone. */
        FOREACH_DIRENT(entry, dir)
                if (strchr(entry->d_name, '@'))
                        strv_add(&instances, entry->d_name);
        if (instances.n == 0)
                return 0;

        int r = unit_list_fetch(bus, "*@*", &loaded);
        if (r < 0)
                return r;

        STRV_FOREACH(name, &instances)
                if (!unit_list_get(&loaded, *name).is_listed)
                        refusal_remove(scope, *name);
        return 0;
}
