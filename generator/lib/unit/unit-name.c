/* SPDX-License-Identifier: MIT */

/* Takes a name apart at its "@", its dashes and its suffix. */

#include "unit-name.h"

static const char *suffix_of(const char *name) {
        return endswith(name, SOCKET_SUFFIX) ? SOCKET_SUFFIX : SERVICE_SUFFIX;
}

const char *unit_name_type(const char *name) {
        return suffix_of(name) + 1;
}

NameKind service_name_kind(const char *name) {
        return endswith(name, SERVICE_SUFFIX) ? unit_name_kind(name) : NAME_INVALID;
}

NameKind unit_name_kind(const char *name) {
        const char *suffix = endswith(name, suffix_of(name)), *at = strchr(name, '@');

        if (!suffix || suffix == name || at == name || strlen(name) > UNIT_NAME_MAX ||
            !in_charset(name, ALPHANUMERIC ":-_.\\@"))
                return NAME_INVALID;

        return !at ? NAME_PLAIN : at + 1 == suffix ? NAME_TEMPLATE : NAME_INSTANCE;
}

char *service_name_prefix(const char *name) {
        return xstrndup(name, MIN(strcspn(name, "@"), strlen(name) - strlen(suffix_of(name))));
}

char *service_name_instance(const char *name) {
        const char *at = strchr(name, '@');

        return at ? xstrndup(at + 1, strlen(at + 1) - strlen(suffix_of(name))) : xstrdup("");
}

char *service_name_with_instance(const char *name, const char *instance) {
        _cleanup_free_ char *prefix = service_name_prefix(name);

        return xformat("%s@%s%s", prefix, instance, suffix_of(name));
}

/* "a-b-c" and "a-b-" give "a-b-" and "a-". A leading dash does not count. */
static bool cut_at_dash(char *prefix) {
        if (endswith(prefix, "-"))
                prefix[strlen(prefix) - 1] = '\0';

        char *dash = strrchr(prefix, '-');
        if (!dash || dash == prefix)
                return false;

        dash[1] = '\0';
        return true;
}

static void add_dash_prefixes(const char *prefix, const char *suffix, Strv *variants) {
        _cleanup_free_ char *shorter = xstrdup(prefix);

        while (cut_at_dash(shorter))
                strv_consume(variants, xformat("%s%s", shorter, suffix));
}

void service_name_variants(const char *name, Strv *variants) {
        _cleanup_free_ char *prefix = service_name_prefix(name), *instance = service_name_instance(name);

        if (!strchr(name, '@')) {
                strv_add(variants, name);
                add_dash_prefixes(prefix, suffix_of(name), variants);
                return;
        }

        do {
                if (!isempty(instance))
                        strv_consume(variants, xformat("%s@%s%s", prefix, instance, suffix_of(name)));
                strv_consume(variants, xformat("%s@%s", prefix, suffix_of(name)));
                add_dash_prefixes(prefix, suffix_of(name), variants);
        } while (cut_at_dash(prefix));
}

char *template_of_instance(const char *name) {
        return unit_name_kind(name) == NAME_INSTANCE ? service_name_with_instance(name, "") : NULL;
}
