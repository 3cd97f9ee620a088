/* SPDX-License-Identifier: MIT */

#include "unit-name.h"

NameKind service_name_kind(const char *name) {
        const char *suffix = endswith(name, SERVICE_SUFFIX), *at = strchr(name, '@');

        if (!suffix || suffix == name || at == name || strlen(name) > UNIT_NAME_MAX ||
            !in_charset(name, ALPHANUMERIC ":-_.\\@"))
                return NAME_INVALID;

        return !at ? NAME_PLAIN : at + 1 == suffix ? NAME_TEMPLATE : NAME_INSTANCE;
}

char *service_name_prefix(const char *name) {
        return xstrndup(name, MIN(strcspn(name, "@"), strlen(name) - strlen(SERVICE_SUFFIX)));
}

char *service_name_instance(const char *name) {
        const char *at = strchr(name, '@');

        return at ? xstrndup(at + 1, strlen(at + 1) - strlen(SERVICE_SUFFIX)) : xstrdup("");
}

char *service_name_with_instance(const char *name, const char *instance) {
        _cleanup_free_ char *prefix = service_name_prefix(name);

        return xformat("%s@%s" SERVICE_SUFFIX, prefix, instance);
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

static void add_dash_prefixes(const char *prefix, Strv *variants) {
        _cleanup_free_ char *shorter = xstrdup(prefix);

        while (cut_at_dash(shorter))
                strv_consume(variants, xformat("%s" SERVICE_SUFFIX, shorter));
}

void service_name_variants(const char *name, Strv *variants) {
        _cleanup_free_ char *prefix = service_name_prefix(name), *instance = service_name_instance(name);

        if (!strchr(name, '@')) {
                strv_add(variants, name);
                add_dash_prefixes(prefix, variants);
                return;
        }

        do {
                if (!isempty(instance))
                        strv_consume(variants, xformat("%s@%s" SERVICE_SUFFIX, prefix, instance));
                strv_consume(variants, xformat("%s@" SERVICE_SUFFIX, prefix));
                add_dash_prefixes(prefix, variants);
        } while (cut_at_dash(prefix));
}
