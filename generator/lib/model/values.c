/* SPDX-License-Identifier: MIT */

/* The grammar of each syntax: how a line is cut into items, and what a bad item costs. */

#include "values.h"
#include "generator/lib/basic/spelling.h"

typedef struct Grammar {
        ParseItem *parse;
        const char *separators; /* NULL if a line has one item */
        WordFlags word_flags;
        bool takes_tilde;
        bool rejects_empty;
        const char *expected; /* completes "Write …" */
} Grammar;

#define PLAIN_WORDS .separators = WHITESPACE
#define QUOTED_WORDS .separators = WHITESPACE, .word_flags = WORD_UNQUOTE

/* clang-format off */
static const Grammar grammars[] = {
        [SYNTAX_BOOLEAN]       = { .parse = parse_choice, .rejects_empty = true, .expected = "yes or no, without quotes" },
        [SYNTAX_CHOICE]        = { .parse = parse_choice, .rejects_empty = true },
        [SYNTAX_TEXT]          = { .parse = parse_label, .expected = "a name, with \"%%\" for a percent sign" },
        [SYNTAX_PATH]          = { .parse = parse_path, .expected = "an absolute path, without quotes" },
        [SYNTAX_MODE]          = { .parse = parse_mode_item, .rejects_empty = true, .expected = "an octal mode such as 0077" },
        [SYNTAX_OOM_SCORE]     = { .parse = parse_oom_score, .expected = "a number from -1000 to 1000" },
        [SYNTAX_ERRNO]         = { .parse = parse_errno, .expected = "an errno such as EPERM, or kill" },
        [SYNTAX_MEMORY]        = { .parse = parse_memory,
                                   .expected = "a size such as 512M or 2G (not MB, not m), a percentage, or infinity" },
        [SYNTAX_TASKS]         = { .parse = parse_tasks, .expected = "a number from 1, a percentage, or infinity" },
        [SYNTAX_WEIGHT]        = { .parse = parse_weight, .expected = "a number from 1 to 10000" },
        [SYNTAX_QUOTA]         = { .parse = parse_quota, .expected = "a percentage such as 50%" },
        [SYNTAX_RLIMIT]        = { .parse = parse_rlimit, .rejects_empty = true,
                                   .expected = "a value or soft:hard, in this limit's units, or infinity" },
        [SYNTAX_DELEGATE]      = { .parse = parse_listed_name, QUOTED_WORDS, .expected = "yes, no, or controllers" },
        [SYNTAX_DEVICE]        = { .parse = parse_device,
                                   .expected = "one device in /dev, or char-NAME or block-NAME, and then any of rwm" },
        [SYNTAX_SOCKET_BIND]   = { .parse = parse_socket_bind, .expected = "one rule a line, such as any or ipv4:tcp:80-89" },
        [SYNTAX_IO_LIMIT]      = { .parse = parse_io_limit,
                                   .expected = "one device, and then an amount such as 5M (not MB, not M/s)" },
        [SYNTAX_PROGRAM]       = { .parse = parse_program,
                                   .expected = "one absolute path a line; in BPFProgram=, after its hook and a colon" },
        [SYNTAX_WORDS]         = { .parse = parse_name, PLAIN_WORDS, .expected = "names with spaces between them" },
        [SYNTAX_PATHS]         = { .parse = parse_path_entry, QUOTED_WORDS,
                                   .expected = "an absolute path without \"..\", after any \"-\" and then any \"+\"" },
        [SYNTAX_BINDS]         = { .parse = parse_bind, PLAIN_WORDS, .word_flags = WORD_KEEP_QUOTES | WORD_KEEP_ESCAPES,
                                   .expected = "/source, /source:/target or /source:/target:norbind" },
        [SYNTAX_TMPFS]         = { .parse = parse_tmpfs, QUOTED_WORDS, .expected = "/path or /path:options" },
        [SYNTAX_IMAGES]        = { .parse = parse_image, QUOTED_WORDS | WORD_KEEP_ESCAPES,
                                   .expected = "/image (in MountImages=, /image:/target), and then any :partition:options" },
        [SYNTAX_CPUS]          = { .parse = parse_cpus, .separators = WHITESPACE ",", .word_flags = WORD_UNQUOTE,
                                   .expected = "numbers or ranges such as 0-3" },
        [SYNTAX_ADDRESSES]     = { .parse = parse_address, PLAIN_WORDS,
                                   .expected = "addresses or prefixes with spaces between them, not host names" },
        [SYNTAX_SECURE_BITS]   = { .parse = parse_flag, QUOTED_WORDS, .expected = "flags such as noroot" },
        [SYNTAX_ARCHITECTURES] = { .parse = parse_listed_name, QUOTED_WORDS, .expected = "native, or a name such as x86-64" },
        [SYNTAX_CAPABILITIES]  = { .parse = parse_capability, QUOTED_WORDS, .takes_tilde = true,
                                   .expected = "names such as CAP_CHOWN, with spaces between them" },
        [SYNTAX_NAMESPACES]    = { .parse = parse_flag, PLAIN_WORDS, .takes_tilde = true,
                                   .expected = "yes, no, or any of cgroup ipc net mnt pid uts, and in RestrictNamespaces= user" },
        [SYNTAX_FAMILIES]      = { .parse = parse_family, QUOTED_WORDS, .takes_tilde = true,
                                   .expected = "none, or names such as AF_UNIX with spaces between them" },
        [SYNTAX_SYSCALLS]      = { .parse = parse_system_call, PLAIN_WORDS, .takes_tilde = true,
                                   .expected = "calls or @groups with spaces between them, and :ERRNO only after \"~\"" },
        [SYNTAX_FILE_SYSTEMS]  = { .parse = parse_file_system, QUOTED_WORDS, .takes_tilde = true,
                                   .expected = "names from \"systemd-analyze filesystems\"" },
        [SYNTAX_INTERFACES]    = { .parse = parse_interface, QUOTED_WORDS, .takes_tilde = true,
                                   .expected = "interface names with spaces between them" },
};
/* clang-format on */

bool syntax_takes_tilde(Syntax syntax) {
        return grammars[syntax].takes_tilde;
}

static const char *keyword_of(const Directive *d, const char *text) {
        if ((d->syntax == SYNTAX_NAMESPACES || d->syntax == SYNTAX_DELEGATE) && parse_boolean(text) >= 0)
                return yes_no(parse_boolean(text));
        return d->syntax == SYNTAX_FAMILIES && streq(text, "none") ? "none" : NULL;
}

static const char *find_comment(const char *item) {
        for (const char *c = item; (c = strpbrk(c, "#;")); c++)
                if (c == item || strchr(WHITESPACE, c[-1]))
                        return c;
        return NULL;
}

/* What follows a comment's mark is no mistake of its own. */
static void reject(Value *v, Flaw flaw, const char *item) {
        if (v->n_rejections == 0 || v->rejections[v->n_rejections - 1].flaw != FLAW_COMMENT)
                ARRAY_APPEND(v->rejections, v->n_rejections, (Rejection){ .flaw = flaw, .item = item });
}

static void add_item(const ItemParser *parser, const char *written, Value *v) {
        Syntax syntax = parser->directive->syntax;
        const Grammar *g = grammars + syntax;
        Item item = { .written = written, .word = written };

        /* Empty quotes are a usual way to write the empty set of capabilities. */
        if ((v->has_placeholder && strstr(written, PLACEHOLDER)) ||
            (isempty(written) && syntax == SYNTAX_CAPABILITIES))
                return;

        Acceptance acceptance = g->parse(parser, &item);
        const char *comment = find_comment(written);

        /* systemd takes any word for a file system. */
        if (acceptance == ACCEPTED || acceptance == FLAWED ||
            (acceptance == UNHEARD_OF && syntax == SYNTAX_FILE_SYSTEMS))
                ARRAY_APPEND(v->items, v->n_items, item);

        if (g->separators ? comment == written : comment && acceptance != ACCEPTED)
                reject(v, FLAW_COMMENT, written);
        else if (g->takes_tilde && written[0] == '~')
                reject(v, FLAW_TILDE, written);
        else if (acceptance != ACCEPTED)
                reject(v,
                       isempty(written)                 ? FLAW_EMPTY :
                               acceptance == TOO_NEW    ? FLAW_TOO_NEW :
                               acceptance == UNHEARD_OF ? FLAW_UNHEARD_OF :
                                                          FLAW_INVALID,
                       written);
}

/* What systemd drops along with a word that it rejects. */
typedef enum Loss {
        LOSS_WORD,
        LOSS_REST,
        LOSS_LINE
} Loss;

static Loss loss_by_bad_word(Syntax syntax, unsigned version) {
        switch (syntax) {
        case SYNTAX_DELEGATE:
        case SYNTAX_NAMESPACES:
                return LOSS_LINE;
        case SYNTAX_CPUS:
                return version >= 262 ? LOSS_WORD : LOSS_LINE;
        case SYNTAX_FAMILIES:
                return version >= 262 ? LOSS_REST : LOSS_WORD;
        default:
                return LOSS_WORD;
        }
}

static void add_items(ItemParser *parser, const char *text, Value *v) {
        Syntax syntax = parser->directive->syntax;
        Loss loss = loss_by_bad_word(syntax, parser->unit->version);
        const Grammar *g = grammars + syntax;
        WordFlags flags = g->word_flags |
                (syntax == SYNTAX_CAPABILITIES && parser->unit->version >= 254 ? WORD_RELAX : 0);
        const char *rest = text;
        size_t n_words = 0;
        char *word;
        int r;

        if (!g->separators) {
                add_item(parser, text, v);
                return;
        }

        while ((r = next_word(&rest, g->separators, flags, &word)) > 0) {
                parser->is_last = !rest;
                n_words++;
                add_item(parser, strv_keep(&v->strings, word), v);
                if (loss == LOSS_REST && v->n_rejections > 0)
                        break;
        }
        if (r < 0)
                reject(v, FLAW_QUOTE, text);
        if (loss == LOSS_LINE && (r < 0 || v->n_items < n_words))
                v->n_items = 0;

        /* A list of CPUs is resolved and cut up as a whole. */
        if (syntax == SYNTAX_CPUS) {
                _cleanup_free_ char *resolved = specifiers_resolve(parser->unit, text);

                if (r < 0 || !resolved)
                        v->n_items = 0;
        }
}

bool directive_takes_empty(const Directive *d, unsigned version) {
        return !grammars[d->syntax].rejects_empty || (d->resets_since > 0 && version >= d->resets_since);
}

void value_parse(const Directive *d, const char *text, const UnitContext *unit, Value *ret) {
        const char *keyword = keyword_of(d, text);
        Value v = { .inverted = syntax_takes_tilde(d->syntax) && text[0] == '~',
                    .is_keyword = keyword,
                    .has_placeholder = unit->has_placeholders && text_has_placeholder(text) };
        ItemParser parser = { .directive = d, .unit = unit, .inverted = v.inverted, .strings = &v.strings };

        text = strv_keep(&v.strings, v.has_placeholder ? text_shorten_tags(text) : xstrdup(text));
        if (keyword)
                ARRAY_APPEND(v.items, v.n_items, (Item){ .written = text, .word = keyword });
        else if (!isempty(text))
                add_items(&parser, text + v.inverted, &v);
        else if (!directive_takes_empty(d, unit->version))
                reject(&v, FLAW_EMPTY, "");

        /* Without one valid name, these count as the empty list. */
        bool no_capability = d->syntax == SYNTAX_CAPABILITIES && v.n_items == 0 && !v.has_placeholder;
        bool no_controller = d->syntax == SYNTAX_DELEGATE && v.n_rejections > 0 &&
                v.rejections[v.n_rejections - 1].flaw != FLAW_QUOTE;

        /* systemd.exec(5) says that the lines of SecureBits= add up, but each replaces the one before. */
        bool always_replaces = no_capability || d->syntax == SYNTAX_SECURE_BITS;

        v.taken = v.n_items > 0 || v.n_rejections == 0 || no_controller || always_replaces;
        v.replaces = v.taken && (d->syntax < SYNTAX_DEVICE || isempty(text) || keyword || always_replaces);
        *ret = v;
}

void value_done(Value *value) {
        free(value->items);
        free(value->rejections);
        strv_done(&value->strings);
}

static void explain_unknown_item(const Directive *d, const Rejection *r, unsigned version, Explanation *e) {
        _cleanup_free_ char *names = item_names(d);

        e->meant = nearest_word(r->item, names);
        e->doubtful = !e->meant && (r->flaw == FLAW_UNHEARD_OF || version > KNOWN_SYSTEMD_VERSION);
        e->why = e->doubtful && r->flaw == FLAW_UNHEARD_OF ?
                xformat("\"%s\" is unknown here, and does nothing unless it is very new", r->item) :
                e->doubtful ?
                xformat("\"%s\" is no valid value up to systemd %u", r->item, KNOWN_SYSTEMD_VERSION) :
                xformat("systemd rejects \"%s\", and drops it", r->item);
        e->fix = e->meant                    ? xformat("Did you mean %s?", e->meant) :
                grammars[d->syntax].expected ? xformat("Write %s.", grammars[d->syntax].expected) :
                                               xformat("Write one of these: %s.", names);
}

void rejection_explain(const Directive *d, const Rejection *r, unsigned version, Explanation *ret) {
        _cleanup_free_ char *before = NULL;

        *ret = (Explanation){ 0 };
        switch (r->flaw) {
        case FLAW_INVALID:
        case FLAW_UNHEARD_OF:
                explain_unknown_item(d, r, version, ret);
                break;
        case FLAW_TOO_NEW:
                ret->why = xformat("systemd %u does not know \"%s\" yet, and drops it", version, r->item);
                ret->fix = xstrdup("Upgrade systemd, or use another value.");
                break;
        case FLAW_COMMENT:
                before = xstrndup(r->item, (size_t) (find_comment(r->item) - r->item));
                ret->why = xstrdup("unit files have no trailing comments, so systemd takes this one for "
                                   "part of the value");
                ret->fix = xstrdup("Move the comment to a line of its own.");
                ret->meant = xstrdup(strip_whitespace(before));
                break;
        case FLAW_TILDE:
                ret->why = xformat("only a line's first character may be \"~\", so systemd drops \"%s\"",
                                   r->item);
                ret->fix = xstrdup("Write one \"~\", at the start of a line of its own kind.");
                ret->meant = xstrdup(r->item + 1);
                break;
        case FLAW_QUOTE:
                ret->why = xstrdup("a quote is not closed, or a space follows the last backslash, so "
                                   "systemd drops the rest of the line");
                ret->fix = xstrdup("Close the quote, or remove the space.");
                break;
        case FLAW_EMPTY:
                ret->why = xstrdup("an empty value resets nothing here, and systemd ignores it");
                ret->fix = xstrdup("Write the value that you mean.");
                ret->doubtful = true;
                break;
        }
}

void explanation_done(Explanation *e) {
        free(e->why);
        free(e->fix);
        free(e->meant);
}
