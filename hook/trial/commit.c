/* SPDX-License-Identifier: MIT */

/* Keeps the list in one file under /run, so that a reboot drops it. */

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commit.h"
#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "hook/process/held-process.h"

void commit_add(Commit *c, FileKind kind, const char *path, const char *content) {
        ARRAY_APPEND(c->files, c->n,
                     (CommitFile){ .kind = kind, .path = xstrdup(path), .content = xstrdup(content) });
}

void commit_done(Commit *c) {
        FOREACH_COMMIT_FILE(file, c) {
                free(file->path);
                free(file->content);
        }
        free(TAKE(*c).files);
}

static char *staged_path(const char *id) {
        return xformat("/run/" PROGRAM_NAME "-commit-%016" PRIx64, hash_string(HASH_INIT, id));
}

int commit_stage(const Commit *c, const char *id) {
        _cleanup_free_ char *path = staged_path(id);
        _cleanup_(buffer_done) Buffer b = { 0 };

        FOREACH_COMMIT_FILE(file, c) {
                buffer_addf(&b, "%u ", file->kind);
                buffer_add_quoted(&b, file->path);
                buffer_add(&b, " ");
                buffer_add_quoted(&b, file->content);
                buffer_add(&b, " ");
        }

        int r = replace_file(path, b.text, b.length, 0600);
        return r < 0 ? log_error_errno(r, "Cannot write %s: %m", path) : 0;
}

int commit_take(const char *id, Commit *ret) {
        _cleanup_free_ char *path = staged_path(id);
        _cleanup_(buffer_done) Buffer b = { 0 };
        _cleanup_(strv_done) Strv words = { 0 };
        char *word;

        int r = read_file(path, &b);
        if (r == -ENOENT)
                return 0;
        (void) unlink(path);

        for (const char *p = b.text; r >= 0 && (r = unquote_word(&p, &word)) > 0;)
                strv_consume(&words, word);
        for (size_t i = 0; i < words.n && r >= 0; i += 3)
                if (i + 3 > words.n || strv_get_u64(&words, i) >= _FILE_KIND_MAX)
                        r = -EBADMSG;
                else
                        commit_add(ret, (FileKind) strv_get_u64(&words, i), words.items[i + 1],
                                   words.items[i + 2]);
        if (r >= 0)
                return 0;

        commit_done(ret);
        return log_error_errno(r, "Cannot read %s: %m", path);
}

/* Adds the file as it is now. */
static int add_present(Commit *c, const char *path) {
        _cleanup_(buffer_done) Buffer b = { 0 };
        _cleanup_free_ char *target = NULL;
        struct stat st;

        int r = RET_NERRNO(lstat(path, &st));
        if (r == -ENOENT) {
                commit_add(c, FILE_ABSENT, path, "");
                return 0;
        }
        if (r >= 0)
                r = S_ISLNK(st.st_mode) ? read_link_at(AT_FDCWD, path, &target) : read_file(path, &b);
        if (r >= 0)
                commit_add(c,
                           target                       ? FILE_LINK :
                                   st.st_mode & S_IROTH ? FILE_PUBLIC :
                                                          FILE_PRIVATE,
                           path, target ?: b.text);
        return r;
}

static int put(const CommitFile *file) {
        _cleanup_free_ char *dir = xstrdup(file->path);

        (void) path_to_parent(dir);
        if (file->kind == FILE_ABSENT) {
                if (unlink(file->path) < 0)
                        return errno == ENOENT ? 0 : negative_errno();
                if (endswith(dir, ".d"))
                        (void) rmdir(dir);
                return 0;
        }

        (void) mkdir(dir, file->kind == FILE_PRIVATE ? 0700 : 0755);
        if (file->kind != FILE_LINK)
                return replace_file_durably(file->path, file->content,
                                            file->kind == FILE_PRIVATE ? 0600 : 0644);

        (void) unlink(file->path);
        return RET_NERRNO(symlink(file->content, file->path));
}

int commit_apply(const Commit *c, Commit *undo) {
        int r = 0;

        FOREACH_COMMIT_FILE(file, c) {
                r = add_present(undo, file->path);
                if (r >= 0)
                        r = put(file);
                if (r < 0) {
                        (void) log_error_errno(r, "Cannot change %s: %m", file->path);
                        break;
                }
        }

        for (size_t i = 0; i < undo->n / 2; i++) {
                const CommitFile first = undo->files[i];

                undo->files[i] = undo->files[undo->n - 1 - i];
                undo->files[undo->n - 1 - i] = first;
        }
        return r;
}

bool commit_is_applied(const Commit *c) {
        _cleanup_(commit_done) Commit present = { 0 };

        FOREACH_COMMIT_FILE(file, c)
                if (add_present(&present, file->path) < 0 ||
                    present.files[present.n - 1].kind != file->kind ||
                    !streq(present.files[present.n - 1].content, file->content))
                        return false;
        return true;
}
