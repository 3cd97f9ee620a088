/* SPDX-License-Identifier: MIT */

/* Reads the files that are there and the new texts, in the order of their names. */

#include "new-files.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"

static const NewFile *find_file(const NewFile *files, size_t n, const char *path) {
        FOREACH_ARRAY(file, files, n)
                if (streq(path_basename(file->path), path_basename(path)))
                        return file;
        return NULL;
}

void unit_text_with_files(const UnitTree *tree, const char *id, const NewFile *files, size_t n,
                          UnitText *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(strv_done) Strv paths = { 0 };

        unit_tree_find(tree, id, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (!path_is_gate(*path) && !endswith(*path, TRIAL_DROP_IN_NAME) &&
                    !find_file(files, n, *path))
                        strv_add(&paths, *path);
        FOREACH_ARRAY(file, files, n)
                strv_add(&paths, file->path);
        paths_sort_by_file_name(&paths);

        unit_text_done(ret);
        *ret = (UnitText){ 0 };
        unit_tree_read(tree, &(UnitSources){ .id = sources.id, .fragment = sources.fragment }, ret);
        STRV_FOREACH(path, &paths) {
                const NewFile *file = find_file(files, n, *path);

                if (!file)
                        unit_tree_read(
                                tree,
                                &(UnitSources){ .id = sources.id, .drop_ins = { .items = path, .n = 1 } },
                                ret);
                else if (file->text)
                        unit_text_parse(ret, file->path, file->text, strlen(file->text));
                else
                        break;
        }
}
