/* SPDX-License-Identifier: MIT */

/* Works on paths as text. Only path_resolve() looks at the file system. */

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "path.h"
#include "strv.h"

#define SYMLINKS_MAX 40

const char *path_below(const char *path, const char *dir) {
        const char *rest = startswith(path, dir);

        if (!rest || *rest == '\0' || streq(dir, "/"))
                return rest;
        return *rest == '/' ? rest + 1 : NULL;
}

char *path_join(const char *dir, const char *rest) {
        Buffer b = { 0 };

        rest += strspn(rest, "/");
        buffer_add(&b, dir);
        if (!endswith(dir, "/") && (!isempty(rest) || isempty(dir)))
                buffer_add(&b, "/");
        buffer_add(&b, rest);
        return buffer_finish(&b);
}

char *path_simplify(const char *path) {
        char *result = xrealloc(NULL, strlen(path) + sizeof("/"), 1), *end = result;

        for (size_t n; (n = strcspn(path += strspn(path, "/"), "/")) > 0; path += n)
                if (n > 1 || *path != '.') {
                        *end++ = '/';
                        end = mempcpy(end, path, n);
                }

        if (end == result)
                *end++ = '/';
        *end = '\0';
        return result;
}

const char *path_basename(const char *path) {
        const char *slash = strrchr(path, '/');

        return slash ? slash + 1 : path;
}

static int compare_file_names(const void *a, const void *b) {
        return strcmp(path_basename(*(char *const *) a), path_basename(*(char *const *) b));
}

void paths_sort_by_file_name(Strv *paths) {
        array_sort(paths->items, paths->n, sizeof(char *), compare_file_names);
}

bool path_to_parent(char *path) {
        char *slash = strrchr(path, '/');

        if (!slash || streq(path, "/"))
                return false;

        slash[slash == path] = '\0';
        return true;
}

static int sort_weight(char c) {
        return c == '\0' ? 0 : c == '/' ? 1 : (uint8_t) c + 1;
}

int path_compare(const char *a, const char *b) {
        for (; *a && *a == *b; a++)
                b++;
        return CMP(sort_weight(*a), sort_weight(*b));
}

char *path_resolve(const char *root, const char *path) {
        _cleanup_free_ char *todo = xstrdup(path);
        char *done = xstrdup("/");
        unsigned n_followed = 0;

        for (const char *p = todo; *(p += strspn(p, "/"));) {
                _cleanup_free_ char *component = xstrndup(p, strcspn(p, "/"));
                char target[PATH_MAX];

                p += strlen(component);
                if (streq(component, ".."))
                        (void) path_to_parent(done);
                if (STR_IN_SET(component, ".", ".."))
                        continue;

                replace_string(&done, path_join(done, component));

                _cleanup_free_ char *rooted = path_join(root, done);
                ssize_t n = readlinkat(AT_FDCWD, rooted, target, sizeof(target));
                if (n <= 0 || ++n_followed > SYMLINKS_MAX)
                        continue;

                if (target[0] == '/')
                        replace_string(&done, xstrdup("/"));
                else
                        (void) path_to_parent(done);
                replace_string(&todo, xformat("%.*s%s", (int) n, target, p));
                p = todo;
        }
        return done;
}

const char *path_entry_parse(const char *entry, bool *ret_optional, bool *ret_in_root) {
        bool optional = entry[0] == '-', in_root = entry[optional] == '+';

        if (ret_optional)
                *ret_optional = optional;
        if (ret_in_root)
                *ret_in_root = in_root;
        return entry + optional + in_root;
}
