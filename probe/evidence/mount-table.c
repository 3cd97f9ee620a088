/* SPDX-License-Identifier: MIT */

/* Parses mountinfo, and works out which mounts others cover. */

#include "mount-table.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"

bool has_option(const char *options, const char *option) {
        _cleanup_free_ char *haystack = xformat(",%s,", options), *needle = xformat(",%s,", option);

        return strstr(haystack, needle);
}

static const char *unescape_octal(char *s) {
        char *out = s;

        for (const char *in = s; *in; in++)
                if (in[0] == '\\' && strspn(in + 1, "01234567") >= 3) {
                        *out++ = (char) ((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
                        in += 3;
                } else
                        *out++ = *in;
        *out = '\0';
        return s;
}

static bool parse_mount(char *line, Mount *ret) {
        char *tail = strstr(line, " - "), *before[6], *after[3];

        if (!tail)
                return false;
        *tail = '\0';
        tail += strlen(" - ");

        FOREACH_ELEMENT(field, before)
                if (!(*field = strsep(&line, " ")))
                        return false;
        FOREACH_ELEMENT(field, after)
                if (!(*field = strsep(&tail, " ")))
                        return false;

        *ret = (Mount){
                .id = before[0],
                .parent_id = before[1],
                .device = before[2],
                .root = unescape_octal(before[3]),
                .path = unescape_octal(before[4]),
                .type = after[0],
                .super_options = after[2],
                .read_only = startswith(before[5], "ro") || startswith(after[2], "ro"),
                .noexec = strstr(before[5], ",noexec"),
                .nosuid = strstr(before[5], ",nosuid"),
                .nodev = strstr(before[5], ",nodev"),
                .file_system_read_only = startswith(after[2], "ro"),
        };
        return true;
}

static int compare_mounts(const void *a, const void *b) {
        return path_compare(((const Mount *) a)->path, ((const Mount *) b)->path);
}

/* Of the mounts on one path, the top of the stack that rests on the visible mount above it. */
static const Mount *top_of_stack(const Mount *stack, size_t n, const Mount *above) {
        const Mount *top = above ?: stack;

        for (size_t round = 0; round < n; round++) {
                const Mount *under = top;

                FOREACH_ARRAY(m, stack, n)
                        if (m != top && streq(m->parent_id, top->id))
                                top = m;
                if (top == under)
                        break;
        }
        return top == above ? NULL : top;
}

void mount_table_parse(char *text, MountTable *ret) {
        _cleanup_free_ Mount *all = NULL;
        size_t n = 0;

        *ret = (MountTable){ .text = text };

        for (char *line; (line = strsep(&text, "\n"));) {
                Mount m;

                if (parse_mount(line, &m))
                        ARRAY_APPEND(all, n, m);
        }

        array_sort(all, n, sizeof(Mount), compare_mounts);
        ret->mounts = xcalloc(n, sizeof(Mount));

        for (size_t start = 0, end = 0; start < n; start = end) {
                while (end < n && streq(all[end].path, all[start].path))
                        end++;

                const Mount *above = mount_table_find(ret, all[start].path);
                const Mount *top = top_of_stack(all + start, end - start, above);
                if (!top)
                        continue;

                Mount *visible = ret->mounts + ret->n_mounts++;
                *visible = *top;
                visible->above = above;
                FOREACH_ARRAY(m, all + start, end - start)
                        if (m != top && m->read_only)
                                visible->covers_read_only = true;
                *map_ensure(&ret->by_path, visible->path) = visible;
        }
}

int mount_table_read(MountTable *ret) {
        Buffer b = { 0 };

        int r = read_file("/proc/self/mountinfo", &b);
        if (r < 0)
                return r;

        mount_table_parse(b.text, ret);
        return 0;
}

void mount_table_done(MountTable *t) {
        map_done(&t->by_path);
        free(t->mounts);
        free(TAKE(*t).text);
}

const Mount *mount_table_find(const MountTable *t, const char *path) {
        _cleanup_free_ char *dir = xstrdup(path);
        const Mount *m;

        while (!(m = map_get(&t->by_path, dir)) && path_to_parent(dir))
                ;
        return m;
}

const Mount *mount_table_below(const MountTable *t, const char *path, size_t *ret_n) {
        size_t first = 0, end = t->n_mounts;

        while (first < end) {
                size_t middle = (first + end) / 2;

                if (path_compare(t->mounts[middle].path, path) <= 0)
                        first = middle + 1;
                else
                        end = middle;
        }

        while (end < t->n_mounts && path_below(t->mounts[end].path, path))
                end++;

        *ret_n = end - first;
        return end > first ? t->mounts + first : NULL;
}

char *mount_locate(const Mount *m, const char *path) {
        return path_join(m->root, path_below(path, m->path));
}

bool mount_is_self_bind(const Mount *m) {
        if (!m->above || !streq(m->device, m->above->device))
                return false;

        _cleanup_free_ char *covered = mount_locate(m->above, m->path);
        return streq(covered, m->root);
}

bool mount_is_inaccessible(const Mount *m) {
        /* A container's manager takes them from /run/host. */
        return strstr(m->root, "/inaccessible/") &&
                word_in(path_basename(m->root), "reg dir fifo sock chr blk");
}

bool mount_may_block(const Mount *m) {
        return file_system_may_block(m->type);
}

bool mount_is_kernel_api(const Mount *m) {
        return word_in(m->type,
                       "proc sysfs cgroup cgroup2 devpts mqueue hugetlbfs debugfs tracefs securityfs bpf "
                       "pstore configfs "
                       "efivarfs selinuxfs fusectl binfmt_misc nsfs rpc_pipefs nfsd autofs");
}
