/* SPDX-License-Identifier: MIT */

/* Reads a service's own files in /etc. It knows no format, but for words and comments. */

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "sources.h"

#define FILE_BYTES_MAX (1U << 20)
#define PATHS_MAX 1000

static void add_words(Profile *p, const char *line) {
        _cleanup_(strv_done) Strv words = { 0 };

        strv_split(&words, line, WHITESPACE "\"'(),:;<=>[]{}");
        STRV_FOREACH(word, &words) {
                (void) map_add_key(&p->configured_words, path_basename(*word));
                if ((*word)[0] != '/' || (*word)[1] == '/' || p->configured_paths.n >= PATHS_MAX)
                        continue;

                /* Of /var/mail/$user, or of a pattern, the directory is certain. */
                char *variable = strpbrk(*word, "$%*");
                if (variable) {
                        *variable = '\0';
                        strrchr(*word, '/')[1] = '\0';
                }

                _cleanup_free_ char *resolved = path_resolve(p->root, *word);
                strv_add_unique(&p->configured_paths, resolved);
        }
}

static void add_file(Profile *p, const char *path) {
        _cleanup_free_ char *on_host = xformat("%s%s", p->root, path);
        _cleanup_(buffer_done) Buffer text = { 0 };
        _cleanup_(strv_done) Strv lines = { 0 };
        struct stat st;

        if (!profile_stat(p, path, &st) || !S_ISREG(st.st_mode) || st.st_size > FILE_BYTES_MAX ||
            read_file(on_host, &text) < 0)
                return;

        strv_split(&lines, text.text, "\n");
        STRV_FOREACH(line, &lines) {
                *strchrnul(*line, '#') = '\0';
                if ((*line)[strspn(*line, WHITESPACE)] != ';')
                        add_words(p, *line);
        }
}

/* Every service reads /etc/passwd, and the homes in there are not for it. */
static bool is_own_file(const Profile *p, const char *path, const Strv *arguments) {
        const char *rest = path_below(path, "/etc");
        if (isempty(rest))
                return strv_contains(arguments, path) && endswith(path, ".conf");

        _cleanup_free_ char *top = xformat("/etc/%.*s", (int) strcspn(rest, "/"), rest),
                            *name = service_name_prefix(p->unit.name);
        return strstr(rest, name) || strv_contains(arguments, path) ||
                strv_contains(&p->packages.files, top);
}

void profile_add_configuration(Profile *p) {
        _cleanup_(strv_done) Strv arguments = { 0 };

        add_words(p, unit_text_value(p->text, "ExecStart"));
        STRV_FOREACH(path, &p->configured_paths)
                strv_add(&arguments, *path);

        FOREACH_USED_PATH(used, p, PATH_READ)
                if (is_own_file(p, used->path, &arguments))
                        add_file(p, used->path);
}
