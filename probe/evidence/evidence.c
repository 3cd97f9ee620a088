/* SPDX-License-Identifier: MIT */

/* What the sources of evidence share. */

#include <sys/stat.h>

#include "evidence.h"

FileInfo file_info_from_stat(const struct stat *st) {
        return (FileInfo){
                .id = { .device = st->st_dev, .inode = st->st_ino },
                .mode = st->st_mode,
                .device_number = st->st_rdev,
        };
}

static Answer know_nothing(_unused_ Evidence *e, _unused_ const Question *q) {
        return (Answer){ .result = -EUNSEEN };
}

Evidence evidence_none = { .ask = know_nothing };

void answer_done(Answer *answer) {
        free(answer->text);
}

Answer answer_from_status(const char *status, Topic topic) {
        static const struct {
                const char *label;
                int base;
        } fields[_TOPIC_MAX] = {
                [ASK_NO_NEW_PRIVS] = { .label = "\nNoNewPrivs:", .base = 10 },
                [ASK_SECCOMP_MODE] = { .label = "\nSeccomp:", .base = 10 },
                [ASK_UMASK] = { .label = "\nUmask:", .base = 8 },
                [ASK_BOUNDING_SET] = { .label = "\nCapBnd:", .base = 16 },
                [ASK_AMBIENT_SET] = { .label = "\nCapAmb:", .base = 16 },
                [ASK_EFFECTIVE_SET] = { .label = "\nCapEff:", .base = 16 },
        };
        const char *label = fields[topic].label, *found = status && label ? strstr(status, label) : NULL;

        if (!found)
                return (Answer){ .result = -EUNSEEN };
        return (Answer){ .value = strtoull(found + strlen(label), NULL, fields[topic].base) };
}

int ask_text(Evidence *e, Topic topic, const char *subject, char **ret) {
        _cleanup_(answer_done) Answer a = ask(e, topic, subject);

        if (a.result >= 0)
                *ret = TAKE(a.text) ?: xstrdup("");
        return a.result;
}

Answer answer_from_database(const char *database, const char *name) {
        _cleanup_free_ char *copy = xstrdup(database);
        Answer a = { 0 };

        /* Both files have the name first and the number third. */
        for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
                if (streq(strsep(&line, ":"), name) && strsep(&line, ":") && line &&
                    parse_u64(strsep(&line, ":"), 10, &a.value) >= 0)
                        return a;
        return (Answer){ .result = -ESRCH };
}
