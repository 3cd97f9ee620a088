/* SPDX-License-Identifier: MIT */

/* Parsers that take the same oddities as systemd's, such as "1G 512M" and "0b11". */

#include <limits.h>

#include "numbers.h"

/* Besides C's "0x" and "0", there are "0o" and "0b". */
static const char *strip_base(const char *s, int *ret_base) {
        s += strspn(s, WHITESPACE);

        *ret_base = s[0] != '0' ? 0 : s[1] == 'o' || s[1] == 'O' ? 8 : s[1] == 'b' || s[1] == 'B' ? 2 : 0;
        return *ret_base > 0 ? s + 2 : s;
}

bool parse_number(const char *s, uint64_t min, uint64_t max, uint64_t *ret) {
        int base, zero;

        if (parse_integer(s, 0, 0, &zero)) { /* This may be "-0". */
                *ret = 0;
                return min == 0;
        }

        s = strip_base(s, &base);
        return parse_u64(s, base, ret) >= 0 && *ret >= min && *ret <= max;
}

bool parse_integer(const char *s, int min, int max, int *ret) {
        char *end;
        int base;

        s = strip_base(s, &base);
        long long value = strtoll(s, &end, base);
        if (end == s || *end != '\0' || value < min || value > max)
                return false;

        *ret = (int) value;
        return true;
}

bool parse_mode(const char *s, uint64_t *ret) {
        return in_charset(s, "01234567") && parse_u64(s, 8, ret) >= 0 && *ret <= 07777;
}

bool parse_range(const char *s, uint64_t max, uint64_t *ret_first, uint64_t *ret_last) {
        _cleanup_free_ char *first = xstrndup(s, strcspn(s, "-"));
        const char *dash = strchr(s, '-');

        return parse_number(first, 0, max, ret_first) &&
                parse_number(dash ? dash + 1 : first, 0, max, ret_last);
}

/* One term of a sum such as "1G 512M" or "1min30s", without its unit. */
typedef struct Term {
        uint64_t whole;
        const char *decimals; /* NULL without a point */
        bool has_whole;
} Term;

/* Moves s up to the unit. */
static bool read_term(const char **s, Term *ret) {
        const char *p = *s + strspn(*s, WHITESPACE);
        char *end;

        errno = 0;
        *ret = (Term){ .whole = strtoull(p, &end, 10) };
        if (errno != 0 || *p == '-')
                return false;

        ret->has_whole = end != p;
        if (*end == '.') {
                ret->decimals = end + 1;
                end += 1 + strspn(ret->decimals, DIGITS);
        }
        *s = end + strspn(end, WHITESPACE);
        return true;
}

static bool add_term(uint64_t *sum, const Term *term, uint64_t factor) {
        _cleanup_free_ char *fraction = term->decimals ?
                xstrndup(term->decimals - 1, 1 + strspn(term->decimals, DIGITS)) :
                xstrdup("0");
        uint64_t amount;

        return !__builtin_mul_overflow(term->whole, factor, &amount) &&
                !__builtin_add_overflow(amount, (uint64_t) (strtod(fraction, NULL) * (double) factor),
                                        &amount) &&
                !__builtin_add_overflow(*sum, amount, sum) && *sum < UINT64_MAX;
}

bool parse_size(const char *s, uint64_t kilo, uint64_t *ret_bytes) {
        const char *suffixes = "EPTGMKB"; /* Each has to be smaller than the one before it. */
        Term term;

        for (*ret_bytes = 0; suffixes;) {
                if (!read_term(&s, &term) || !term.has_whole)
                        return false;

                const char *suffix = strchrnul(suffixes, *s);
                uint64_t factor = 1;

                for (size_t i = 1; i < strlen(suffix); i++)
                        factor *= kilo;
                if (!add_term(ret_bytes, &term, factor))
                        return false;

                s += *suffix != '\0';
                if (*s == '\0')
                        return true;
                suffixes = *suffix ? suffix + 1 : NULL;
        }
        return false;
}

/* Moves s past the longest name of a unit that it starts with. */
static uint64_t read_time_unit(const char **s, uint64_t otherwise) {
        static const struct {
                const char *names[5];
                uint64_t usec;
        } units[] = {
                { { "usec", "us", "µs", "μs" }, 1 },
                { { "msec", "ms" }, 1000 },
                { { "seconds", "second", "sec", "s" }, USEC_PER_SEC },
                { { "months", "month", "M" }, 2629800 * USEC_PER_SEC },
                { { "minutes", "minute", "min", "m" }, 60 * USEC_PER_SEC },
                { { "hours", "hour", "hr", "h" }, 3600 * USEC_PER_SEC },
                { { "days", "day", "d" }, 86400 * USEC_PER_SEC },
                { { "weeks", "week", "w" }, 604800 * USEC_PER_SEC },
                { { "years", "year", "y" }, 31557600 * USEC_PER_SEC },
        };

        FOREACH_ELEMENT(unit, units)
                for (const char *const *name = unit->names; *name; name++)
                        if (startswith(*s, *name)) {
                                *s += strlen(*name);
                                return unit->usec;
                        }
        return otherwise;
}

bool parse_duration(const char *s, uint64_t default_unit_usec, uint64_t *ret_usec) {
        Term term;

        *ret_usec = 0;
        do {
                if (!read_term(&s, &term) || term.whole > INT64_MAX ||
                    (term.decimals ? strspn(term.decimals, DIGITS) == 0 : !term.has_whole))
                        return false;

                /* "1.2.3" is no sum, and "1.2 .3" is one. */
                if (*s && strchr(".+", *s) && !strchr(WHITESPACE, s[-1]))
                        return false;
                if (!add_term(ret_usec, &term, read_time_unit(&s, default_unit_usec)))
                        return false;
        } while (s[strspn(s, WHITESPACE)]);
        return true;
}

bool parse_share(const char *s, uint64_t *ret_permyriad) {
        const char *sign = endswith(s, "%") ?: endswith(s, "‰") ?: endswith(s, "‱"), *point = strchr(s, '.');
        if (!sign)
                return false;

        _cleanup_free_ char *whole = xstrndup(s, (size_t) ((point ?: sign) - s));
        const char *decimal = point ? point + 1 : sign;
        int amount;

        if (!parse_integer(whole, 0, INT_MAX, &amount) ||
            (point && decimal + strspn(decimal, DIGITS) != sign) || (point && decimal == sign))
                return false;

        *ret_permyriad = (uint64_t) amount;
        for (int places = streq(sign, "%") ? 2 : streq(sign, "‰") ? 1 : 0; places > 0; places--)
                *ret_permyriad = *ret_permyriad * 10 + (decimal < sign ? (uint64_t) (*decimal++ - '0') : 0);
        return decimal == sign && *ret_permyriad <= INT_MAX;
}
