/* SPDX-License-Identifier: MIT */

#include <sys/stat.h>

#include "evidence.h"

FileInfo file_info_from_stat(const struct stat *st) {
        return (FileInfo){
                .id = { .device = st->st_dev, .inode = st->st_ino },
                .mode = st->st_mode,
                .device_number = st->st_rdev,
        };
}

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
