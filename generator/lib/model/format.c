/* SPDX-License-Identifier: MIT */

/* Each syntax's items as text, in the form in which people write them. */

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "call-filter.h"
#include "format.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/quote.h"
#include "generator/lib/unit/vocabulary.h"
#include "items.h"
#include "setting.h"

/* With the largest suffix that is exact. A kilo of 0 is for what takes no suffix. */
static char *format_amount(uint64_t n, uint64_t kilo) {
        const char *suffix = " KMGTPE";

        if (n == UINT64_MAX)
                return xstrdup("infinity");

        for (; kilo > 0 && n > 0 && n % kilo == 0; n /= kilo)
                suffix++;
        return xformat("%" PRIu64 "%.*s", n, *suffix != ' ', suffix);
}

static char *format_rlimit(const Directive *d, const Setting *setting) {
        uint64_t kilo = rlimit_is_size(d->resource) ? 1024 : 0;
        _cleanup_free_ char *soft = format_amount(setting->soft, kilo),
                            *hard = format_amount(setting->number, kilo);

        return streq(soft, hard) ? TAKE(hard) : xformat("%s:%s", soft, hard);
}

static char *format_quota(uint64_t usec_per_sec) {
        uint64_t permyriad = usec_per_sec / (USEC_PER_SEC / PERMYRIAD_ALL), whole = permyriad / 100,
                 decimals = permyriad % 100;

        if (decimals == 0)
                return xformat("%" PRIu64 "%%", whole);
        if (decimals % 10 == 0)
                return xformat("%" PRIu64 ".%" PRIu64 "%%", whole, decimals / 10);
        return xformat("%" PRIu64 ".%02" PRIu64 "%%", whole, decimals);
}

static char *format_errno(uint64_t number) {
        if (number == 0 || number > ERRNO_MAX)
                return xstrdup("kill");

        const char *name = strerrorname_np((int) number);
        return name ? xstrdup(name) : format_amount(number, 0);
}

/* For a value that is the rest of its line, where quotes mean nothing. A line cannot end in a space or a
 * backslash, but a path is the same with a slash after it. */
static char *format_whole_path(const char *path) {
        _cleanup_free_ char *text = quote_unit_word(path, QUOTE_PERCENT);

        return !isempty(text) && strchr(WHITESPACE "\\", text[strlen(text) - 1]) ? xformat("%s/", text) :
                                                                                   TAKE(text);
}

static char *format_scalar(const Directive *d, const Setting *setting) {
        _cleanup_free_ char *word = NULL;

        switch (d->syntax) {
        case SYNTAX_TEXT:
                word = quote_unit_word(setting->word, QUOTE_PERCENT);
                return xformat("%s%s", setting->optional ? "-" : "", word);
        case SYNTAX_PATH:
                return format_whole_path(setting->word);
        case SYNTAX_MODE:
                return xformat("%04" PRIo64, setting->number);
        case SYNTAX_OOM_SCORE:
                return xformat("%d", (int) setting->number);
        case SYNTAX_ERRNO:
                return format_errno(setting->number);
        case SYNTAX_MEMORY:
                return format_amount(setting->number, 1024);
        case SYNTAX_TASKS:
                return format_amount(setting->number, 0);
        case SYNTAX_WEIGHT:
                return setting->number == 0 ? xstrdup("idle") : format_amount(setting->number, 0);
        case SYNTAX_QUOTA:
                return format_quota(setting->number);
        case SYNTAX_RLIMIT:
                return format_rlimit(d, setting);
        default:
                return xstrdup(setting->word);
        }
}

static void add_path(Buffer *b, const char *prefix, const char *path, const char *written,
                     QuoteFlags flags) {
        _cleanup_free_ char *word = xformat("%s%s", prefix, written ?: path);

        buffer_add_unit_word(b, word, written ? flags & ~(unsigned) QUOTE_PERCENT : flags);
}

static char *format_mount(const Directive *d, const Entry *e) {
        bool has_target = d->syntax == SYNTAX_IMAGES ?
                streq(d->key, "MountImages") :
                !streq(e->written_source ?: e->source, e->written_path ?: e->path) || !isempty(e->options) ||
                        !e->written_source != !e->written_path;
        Buffer b = { 0 };

        add_path(&b, e->optional ? "-" : "", e->source, e->written_source, QUOTE_FIELD);
        if (has_target) {
                buffer_add(&b, ":");
                add_path(&b, "", e->path, e->written_path, QUOTE_FIELD);
        }
        if (!isempty(e->options))
                buffer_addf(&b, strpbrk(e->options, WHITESPACE) ? ":\"%s\"" : ":%s", e->options);
        return buffer_finish(&b);
}

char *entry_format(const Directive *d, const Entry *e) {
        _cleanup_(buffer_done) Buffer b = { 0 };
        _cleanup_free_ char *limit = NULL;

        switch (d->syntax) {
        case SYNTAX_BINDS:
        case SYNTAX_IMAGES:
                return format_mount(d, e);
        case SYNTAX_TMPFS:
                /* systemd takes the backslashes out twice: of the word, and then of its first field. */
                add_path(&b, "", e->path, e->written_path, QUOTE_PERCENT | QUOTE_COLON);
                if (!isempty(e->options))
                        buffer_addf(&b, ":%s", e->options);
                return quote_unit_word(b.text, QUOTE_SPACES);
        case SYNTAX_DEVICE:
                add_path(&b, "", e->path, e->written_path, QUOTE_WORD);
                return xformat("%s %s", b.text, isempty(e->options) ? "rwm" : e->options);
        case SYNTAX_IO_LIMIT:
                add_path(&b, "", e->path, e->written_path, QUOTE_WORD);
                limit = format_amount(e->limit, 1000);
                return xformat("%s %s", b.text, limit);
        default:
                add_path(&b, e->optional ? (e->in_root ? "-+" : "-") : (e->in_root ? "+" : ""), e->path,
                         e->written_path, QUOTE_WORD);
                return xstrdup(b.text);
        }
}

char *directory_format(const Entry *e) {
        Buffer b = { 0 };

        add_path(&b, "", e->path, e->written_path, QUOTE_FIELD);
        if (!isempty(e->source) || !isempty(e->options)) {
                buffer_add(&b, ":");
                add_path(&b, "", e->source, e->written_source, QUOTE_FIELD);
        }
        if (!isempty(e->options)) {
                buffer_add(&b, ":");
                buffer_add_unit_word(&b, e->options, QUOTE_FIELD);
        }
        return buffer_finish(&b);
}

static char *format_prefix(const Prefix *p) {
        char text[INET6_ADDRSTRLEN] = "?";

        (void) inet_ntop((int) p->family, p->bytes, text, sizeof(text));
        return p->length == (p->family == AF_INET ? 32 : 128) ? xstrdup(text) :
                                                                xformat("%s/%u", text, p->length);
}

/* A name such as "localhost" stands for two prefixes, which follow each other if it was written so. */
static void format_prefixes(const Setting *setting, Strv *items) {
        for (size_t i = 0; i < setting->n_prefixes; i++) {
                const char *name = i + 1 < setting->n_prefixes ? prefixes_name(setting->prefixes + i) : NULL;

                strv_consume(items, name ? xstrdup(name) : format_prefix(setting->prefixes + i));
                i += name != NULL;
        }
}

static char *format_port_rule(const PortRule *rule) {
        _cleanup_(strv_done) Strv fields = { 0 };

        if (rule->family != 0)
                strv_add(&fields, rule->family == AF_INET ? "ipv4" : "ipv6");
        if (rule->protocol != 0)
                strv_add(&fields, rule->protocol == IPPROTO_TCP ? "tcp" : "udp");
        if (rule->n_ports == 1)
                strv_consume(&fields, xformat("%u", rule->first_port));
        else if (rule->n_ports > 1)
                strv_consume(&fields,
                             xformat("%u-%u", rule->first_port, rule->first_port + rule->n_ports - 1));
        return fields.n > 0 ? strv_join(&fields, ":") : xstrdup("any");
}

static char *format_word(const Directive *d, const char *word) {
        switch (d->syntax) {
        case SYNTAX_PROGRAM:
                return format_whole_path(word);
        case SYNTAX_WORDS:
                return quote_unit_word(word, QUOTE_PERCENT | QUOTE_BACKSLASH);
        default:
                return quote_unit_word(word, QUOTE_BACKSLASH);
        }
}

void mask_format(const Directive *d, uint64_t mask, Strv *items) {
        if (d->syntax != SYNTAX_CAPABILITIES) {
                flag_names(d, mask, items);
                return;
        }

        for (unsigned i = 0; i <= CAPABILITY_MAX; i++)
                if (capability_in(mask, i))
                        strv_consume(items, capability_name((int) i));
}

bool setting_is_inverted(const Directive *d, const Setting *setting) {
        /* Only a list with "~" has the capabilities that are yet to be invented. */
        if (d->syntax == SYNTAX_CAPABILITIES)
                return setting->number >> CAPABILITY_MAX != 0;
        return syntax_is_filter(d->syntax) && !setting->allow_list;
}

void setting_format(const Directive *d, const Setting *setting, Strv *items) {
        STRV_FOREACH(item, &setting->written)
                strv_consume(items, quote_unit_word(*item, d->syntax >= SYNTAX_WORDS ? QUOTE_BACKSLASH : 0));

        if (d->syntax <= SYNTAX_DELEGATE) {
                if (setting->written.n == 0)
                        strv_consume(items, format_scalar(d, setting));
        } else if (d->syntax == SYNTAX_CPUS) {
                if (setting->written.n == 0)
                        strv_split(items, setting->word, ",");
        } else if (syntax_is_mask(d->syntax))
                mask_format(d, setting_is_inverted(d, setting) ? ~setting->number : setting->number, items);

        for (size_t i = setting->written.n; i < setting->words.n; i++)
                strv_consume(items, format_word(d, setting->words.items[i]));
        FOREACH_ENTRY(entry, setting)
                if (!entry->implied)
                        strv_consume(items, entry_format(d, entry));
        FOREACH_ARRAY(rule, setting->ports, setting->n_ports)
                strv_consume(items, format_port_rule(rule));
        format_prefixes(setting, items);
}
