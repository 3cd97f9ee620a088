/* SPDX-License-Identifier: MIT */

/* Keeps the paths sorted, so that those below a directory are next to each other. */

#include "path-set.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/path.h"

#define NAMES_MAX 100
#define TEMPORARY_NAMES_MAX 8

/* For the rest of its line. It also bounds the number of paths. */
#define BYTES_PER_PATH 16

void path_set_done(PathSet *set) {
        FOREACH_ARRAY(item, set->items, set->n)
                free(item->path);
        free(TAKE(*set).items);
}

static size_t size_of(const char *path) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        buffer_add_quoted(&b, path);
        return b.length + BYTES_PER_PATH;
}

/* Where the path is, or would be. */
static size_t find(const PathSet *set, const char *path) {
        size_t low = 0;

        for (size_t high = set->n; low < high;) {
                size_t middle = (low + high) / 2;

                if (path_compare(set->items[middle].path, path) < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        return low;
}

static bool insert(PathSet *set, const char *path, bool is_folded) {
        size_t at = find(set, path), end = at;

        if (at > 0 && set->items[at - 1].is_folded && path_below(path, set->items[at - 1].path))
                return false;
        if (at < set->n && streq(set->items[at].path, path) && set->items[at].is_folded >= is_folded)
                return false;

        for (; is_folded && end < set->n && path_below(set->items[end].path, path); end++) {
                set->n_bytes -= size_of(set->items[end].path);
                free(set->items[end].path);
        }

        size_t n_after = set->n - end;
        set->items = xrealloc(set->items, set->n + 1, sizeof(SetPath));
        memmove(set->items + at + 1, set->items + end, n_after * sizeof(SetPath));
        set->items[at] = (SetPath){ .path = xstrdup(path), .is_folded = is_folded };
        set->n = at + 1 + n_after;
        set->n_bytes += size_of(path);
        return true;
}

static bool is_crowded(const PathSet *set, const char *dir) {
        const char *last = "", *rest;
        size_t n = 0;

        for (size_t i = find(set, dir); i < set->n && (rest = path_below(set->items[i].path, dir)); i++) {
                size_t length = strcspn(rest, "/");

                n += length != strcspn(last, "/") || strncmp(rest, last, length) != 0;
                last = rest;
        }
        return n > (STR_IN_SET(dir, "/tmp", "/var/tmp", "/dev/shm") ? TEMPORARY_NAMES_MAX : NAMES_MAX);
}

/* The length of the deepest directory that both are in. 0 for the root. */
static size_t shared_length(const char *a, const char *b) {
        size_t length = 0;

        for (size_t i = 0; a[i] && a[i] == b[i]; i++)
                if (a[i] == '/')
                        length = i;
        return length;
}

/* Folds the directory with the longest name among those that hold a sixteenth of the paths. */
static void make_room(PathSet *set) {
        size_t span = set->n / 16 + 1, longest = 0;
        const char *path = "/";

        for (const SetPath *item = set->items; item + span < set->items + set->n; item++) {
                size_t length = shared_length(item->path, item[span].path);

                if (length > longest) {
                        longest = length;
                        path = item->path;
                }
        }

        _cleanup_free_ char *dir = xstrndup(path, MAX(longest, 1));
        (void) insert(set, dir, /* is_folded= */ true);
}

bool path_set_add(PathSet *set, const char *path, bool is_folded) {
        if (!insert(set, path, is_folded))
                return false;

        _cleanup_free_ char *dir = xstrdup(path);
        while (path_to_parent(dir))
                if (is_crowded(set, dir))
                        (void) insert(set, dir, /* is_folded= */ true);

        while (set->n_bytes > PATH_SET_BYTES_MAX)
                make_room(set);
        return true;
}
