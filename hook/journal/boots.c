/* SPDX-License-Identifier: MIT */

/* Lists the journal's boots, in the order of their last entries. */

#include "boots.h"
#include "generator/lib/basic/strv.h"

static bool parse_offset(const char *s, long *ret) {
        char *end;

        *ret = strtol(s, &end, 10);
        return end != s && *end == '\0' && strlen(s) < 10;
}

bool boot_is_valid(const char *boot) {
        return parse_offset(boot, &(long){ 0 }) || sd_id128_from_string(boot, NULL) >= 0;
}

typedef struct Boot {
        sd_id128_t id;
        uint64_t usec;
} Boot;

static int compare_boots(const void *a, const void *b) {
        return CMP(((const Boot *) a)->usec, ((const Boot *) b)->usec);
}

static int list_boots(sd_journal *j, Boot **boots, size_t *n) {
        _cleanup_(strv_done) Strv matches = { 0 };
        const void *data;
        size_t size;

        int r = sd_journal_query_unique(j, "_BOOT_ID");
        if (r < 0)
                return r;

        SD_JOURNAL_FOREACH_UNIQUE(j, data, size)
                strv_consume(&matches, xstrndup(data, size));

        STRV_FOREACH(match, &matches) {
                Boot boot;

                if (sd_journal_add_match(j, *match, 0) >= 0 && sd_journal_seek_tail(j) >= 0 &&
                    sd_journal_previous(j) > 0 && sd_journal_get_realtime_usec(j, &boot.usec) >= 0 &&
                    sd_id128_from_string(strchr(*match, '=') + 1, &boot.id) >= 0)
                        ARRAY_APPEND(*boots, *n, boot);
                sd_journal_flush_matches(j);
        }

        array_sort(*boots, *n, sizeof(Boot), compare_boots);
        return 0;
}

int boot_find(sd_journal *j, const char *boot, sd_id128_t *ret) {
        _cleanup_free_ Boot *boots = NULL;
        size_t n = 0;
        long offset = 0;

        if (boot && !parse_offset(boot, &offset))
                return sd_id128_from_string(boot, ret);
        if (offset == 0)
                return sd_id128_get_boot(ret);

        int r = list_boots(j, &boots, &n);
        if (r < 0)
                return r;

        long i = offset > 0 ? offset - 1 : (long) n - 1 + offset;
        if (i < 0 || (size_t) i >= n)
                return -ENODATA;

        *ret = boots[i].id;
        return 0;
}
