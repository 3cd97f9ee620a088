/* SPDX-License-Identifier: MIT */

/* The edit distance, with a swap of neighbours as one edit. */

#include <ctype.h>

#include "spelling.h"
#include "strv.h"

#define WORD_MAX 48
#define TYPOS_MAX 3U

static bool same_letter(char a, char b) {
        return tolower((uint8_t) a) == tolower((uint8_t) b);
}

size_t edit_distance(const char *a, const char *b) {
        size_t n = strlen(a), m = strlen(b);
        uint8_t cost[WORD_MAX + 1][WORD_MAX + 1];

        if (n > WORD_MAX || m > WORD_MAX || MAX(n, m) - MIN(n, m) > TYPOS_MAX)
                return WORD_MAX;

        for (size_t i = 0; i <= n; i++)
                for (size_t j = 0; j <= m; j++) {
                        int best = (int) (i + j);

                        if (i > 0 && j > 0) {
                                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                                best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
                        }
                        if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                            same_letter(a[i - 2], b[j - 1]))
                                best = MIN(best, cost[i - 2][j - 2] + 1);
                        cost[i][j] = (uint8_t) best;
                }
        return cost[n][m];
}

size_t typo_allowance(const char *word) {
        size_t n = strlen(word);

        return n < 7 ? 1 : n < 16 ? 2 : TYPOS_MAX;
}

char *nearest_word(const char *word, const char *list) {
        _cleanup_(strv_done) Strv candidates = { 0 };
        size_t limit = typo_allowance(word) + 1;
        const char *best = NULL;

        strv_split(&candidates, list, " ");
        STRV_FOREACH(candidate, &candidates) {
                size_t distance = edit_distance(word, *candidate);

                if (distance < limit) {
                        limit = distance;
                        best = *candidate;
                }
        }
        return best ? xstrdup(best) : NULL;
}
