/* SPDX-License-Identifier: MIT */

/* Takes, compares, stores and loads such copies. */

#include "text-copy.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "scope.h"

void text_copy_done(TextCopy *copy) {
        FOREACH_COPIED_FILE(file, copy) {
                free(file->path);
                buffer_done(&file->data);
        }
        free(TAKE(*copy).files);
}

void text_copy_add(TextCopy *copy, const char *path) {
        if (path_is_generated(path) || path_is_set_property(path))
                return;

        CopiedFile file = { .path = xstrdup(path) };
        file.error = read_file(path, &file.data);
        ARRAY_APPEND(copy->files, copy->n_files, file);
}

static const char *drop_in_name(const char *path) {
        return endswith(path, ".conf") ? path_basename(path) : "";
}

const CopiedFile *text_copy_find(const TextCopy *copy, const char *path) {
        FOREACH_COPIED_FILE(file, copy)
        if (streq(drop_in_name(file->path), drop_in_name(path)))
                return file;
        return NULL;
}

bool copied_file_equal(const CopiedFile *a, const CopiedFile *b) {
        return a->error == b->error && a->data.length == b->data.length &&
                (a->data.length == 0 || memcmp(a->data.text, b->data.text, a->data.length) == 0);
}

bool text_copy_equal(const TextCopy *a, const TextCopy *b) {
        FOREACH_COPIED_FILE(file, a) {
                const CopiedFile *other = text_copy_find(b, file->path);

                if (!other || !copied_file_equal(file, other))
                        return false;
        }
        return a->n_files == b->n_files;
}

void copied_file_parse(const CopiedFile *file, const char *path, UnitText *text) {
        if (file->error < 0)
                unit_text_add_unreadable(text, path, file->error);
        else
                unit_text_parse(text, path, file->data.text, file->data.length);
}

void text_copy_format(const TextCopy *copy, Buffer *ret) {
        buffer_add(ret, "");
        FOREACH_COPIED_FILE(file, copy) {
                _cleanup_free_ char *size = xformat("%d", file->error ?: (int) file->data.length);

                FOREACH_STRING(field, file->path, size)
                        buffer_add_bytes(ret, field, strlen(field) + 1);
                buffer_add_bytes(ret, file->data.text ?: "", file->data.length);
        }
}

int text_copy_read(const char *path, TextCopy *ret) {
        _cleanup_(text_copy_done) TextCopy copy = { 0 };
        _cleanup_(buffer_done) Buffer all = { 0 };

        int r = read_file(path, &all);
        if (r < 0)
                return r;

        for (const char *next = all.text, *end = next + all.length; next < end;) {
                const char *size = next + strlen(next) + 1;
                if (size >= end)
                        return -EBADMSG;

                const char *data = size + strlen(size) + 1;
                long n = strtol(size, NULL, 10);
                if (MAX(n, 0) > end - data)
                        return -EBADMSG;

                CopiedFile file = { .path = xstrdup(next), .error = (int) MIN(n, 0) };
                buffer_add_bytes(&file.data, data, (size_t) MAX(n, 0));
                ARRAY_APPEND(copy.files, copy.n_files, file);
                next = data + file.data.length;
        }

        *ret = TAKE(copy);
        return 0;
}
