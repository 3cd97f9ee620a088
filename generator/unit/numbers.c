/* SPDX-License-Identifier: MIT */

#include "numbers.h"

typedef struct Unit {
        const char *suffixes;
        double factor;
} Unit;

bool parse_number(const char *s, uint64_t *ret) {
        const char *octal = startswith(s, "0o") ?: startswith(s, "0O"),
                   *binary = startswith(s, "0b") ?: startswith(s, "0B");

        return parse_u64(octal ?: binary ?: s, octal ? 8 : binary ? 2 : 0, ret) >= 0;
}

bool is_number_between(const char *s, uint64_t min, uint64_t max) {
        uint64_t value;

        return parse_number(s, &value) && value >= min && value <= max;
}

bool is_range_between(const char *s, uint64_t min, uint64_t max) {
        _cleanup_free_ char *copy = xstrdup(s);
        char *last = copy;
        uint64_t first;

        return parse_number(strsep(&last, "-"), &first) && first >= min && first <= max &&
                (!last || is_number_between(last, first, max));
}

/* Digits with an optional fraction. Moves s past them. */
static bool read_decimal(const char **s, double *ret, size_t *ret_decimals) {
        const char *p = *s + strspn(*s, WHITESPACE);

        p += *p == '+';
        size_t whole = strspn(p, DIGITS), decimals = p[whole] == '.' ? strspn(p + whole + 1, DIGITS) : 0;
        _cleanup_free_ char *number = xstrndup(p, whole + (p[whole] == '.') + decimals);

        *s = p + strlen(number);
        *ret = strtod(number, NULL);
        *ret_decimals = decimals;
        return whole > 0;
}

/* A sum such as "1G 512M" or "1min30s". The last unit is the one without a suffix. */
static bool parse_sum(const char *s, const Unit *units, size_t n_units, bool descending, uint64_t *ret) {
        size_t first_unit = 0, decimals;
        double sum = 0, amount;

        do {
                if (!read_decimal(&s, &amount, &decimals))
                        return false;

                s += strspn(s, WHITESPACE);
                _cleanup_free_ char *suffix = xstrndup(s, strcspn(s, WHITESPACE DIGITS "+"));
                size_t i = first_unit;

                while (i < n_units &&
                       !(isempty(suffix) ? i == n_units - 1 : word_in(suffix, units[i].suffixes)))
                        i++;
                if (i >= n_units)
                        return false;

                sum += amount * units[i].factor;
                s += strlen(suffix);
                first_unit = descending ? i + 1 : 0;
        } while (*s);

        if (sum >= 0x1p64)
                return false;

        *ret = (uint64_t) sum;
        return true;
}

bool parse_size(const char *s, uint64_t *ret_bytes) {
        static const Unit units[] = { { "E", 0x1p60 }, { "P", 0x1p50 }, { "T", 0x1p40 }, { "G", 0x1p30 },
                                      { "M", 0x1p20 }, { "K", 0x1p10 }, { "B", 1 },      { "", 1 } };

        return parse_sum(s, units, ELEMENTSOF(units), /* descending= */ true, ret_bytes);
}

bool parse_duration(const char *s, uint64_t default_unit_usec, uint64_t *ret_usec) {
        const Unit units[] = {
                { "usec us µs μs", 1 },          { "msec ms", 1e3 },
                { "seconds second sec s", 1e6 }, { "minutes minute min m", 60e6 },
                { "hours hour hr h", 3600e6 },   { "days day d", 86400e6 },
                { "weeks week w", 604800e6 },    { "months month M", 2629800e6 },
                { "years year y", 31557600e6 },  { "", (double) default_unit_usec },
        };

        return parse_sum(s, units, ELEMENTSOF(units), /* descending= */ false, ret_usec);
}

bool parse_share(const char *s, uint64_t *ret_permyriad) {
        size_t decimals;
        double amount;

        if (!read_decimal(&s, &amount, &decimals) || amount > 1e9)
                return false;

        size_t decimals_max = streq(s, "%") ? 2 : streq(s, "‰") ? 1 : 0;
        *ret_permyriad = (uint64_t) (amount * (const double[]){ 1, 10, 100 }[decimals_max] + 0.5);
        return STR_IN_SET(s, "%", "‰", "‱") && decimals <= decimals_max;
}
