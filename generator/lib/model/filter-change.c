/* SPDX-License-Identifier: MIT */

/* Picks groups and names greedily, the group that puts the most names right first. */

/* A filter is taken as a map that gives each name a state: NULL if it is not listed, "" if it is, and
 * ":ERRNO" for a call that is denied with an answer of its own. An item sets the state of the names that it
 * stands for, so a group may be written if all of its members are to have that state. */

#include <assert.h>

#include "filter-change.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/unit/quote.h"
#include "setting.h"

typedef struct Filters {
        const NameTable *table; /* or NULL */
        unsigned version;
        Map now;
        Map wanted;
        Strv answers; /* the states of the third kind that are wanted */
} Filters;

static void filters_done(Filters *f) {
        map_done(&f->now);
        map_done(&f->wanted);
        strv_done(&f->answers);
}

static void set_state(Map *filter, const char *name, const char *state) {
        *map_ensure(filter, name) = (void *) state;
}

static bool has_state(const Map *filter, const char *name, const char *state) {
        const char *actual = map_get(filter, name);

        return actual && state ? streq(actual, state) : actual == state;
}

static void load_names(const Strv *words, bool has_answers, Map *filter) {
        STRV_FOREACH(word, words) {
                const char *state = strchrnul(*word, has_answers ? ':' : '\0');
                _cleanup_free_ char *name = xstrndup(*word, (size_t) (state - *word));

                set_state(filter, name, state);
        }
}

static void load_filter(const Directive *d, const Setting *setting, Map *filter) {
        load_names(&setting->words, d->syntax == SYNTAX_SYSCALLS && !setting->allow_list, filter);
        load_names(&setting->answered, /* has_answers= */ true, filter);
}

static void apply_group(Filters *f, const Group *group, const char *state) {
        FOREACH_ARRAY(member, f->table->members, f->table->n_members)
                if (group_has(group, member, f->version))
                        set_state(&f->now, member->name, state);
}

/* How many names the group would put right, or 0 if it would put one wrong. */
static size_t group_gain(const Filters *f, const Group *group, const char *state) {
        size_t n = 0;

        FOREACH_ARRAY(member, f->table->members, group->since <= f->version ? f->table->n_members : 0) {
                if (!group_has(group, member, f->version))
                        continue;
                if (!has_state(&f->wanted, member->name, state))
                        return 0;
                n += !has_state(&f->now, member->name, state);
        }
        return n;
}

/* One name is written as itself, even if it is the last that its group lacks. */
static const Group *best_group(const Filters *f, const char *state) {
        const Group *best = NULL;
        size_t most = 1;

        for (size_t i = 0; f->table && i < f->table->n_groups; i++) {
                size_t gain = group_gain(f, f->table->groups + i, state);

                if (gain > most) {
                        most = gain;
                        best = f->table->groups + i;
                }
        }
        return best;
}

/* Appends the groups, and then the single names, that are to get this state and do not have it. */
static void add_items(Filters *f, const char *state, Strv *items) {
        _cleanup_(strv_done) Strv groups = { 0 }, names = { 0 };

        for (const Group *group; (group = best_group(f, state));) {
                strv_add(&groups, group->name);
                apply_group(f, group, state);
        }

        MAP_FOREACH(slot, state ? &f->wanted : &f->now)
                if (has_state(&f->wanted, slot->key, state) && !has_state(&f->now, slot->key, state))
                        strv_consume(&names, quote_unit_word(slot->key, QUOTE_BACKSLASH));

        FOREACH_ELEMENT(list, ((Strv *[]){ &groups, &names })) {
                strv_sort(*list);

                /* An interface may be named so, and must not invert its line. */
                STRV_FOREACH(name, *list)
                        strv_consume(items,
                                     xformat("%s%s%s", **name == '~' ? "\\" : "", *name, state ?: ""));
        }
}

static void add_answered_items(Filters *f, Strv *items) {
        MAP_FOREACH(slot, &f->wanted)
                if (!isempty(slot->value))
                        strv_add_unique(&f->answers, slot->value);

        strv_sort(&f->answers);
        STRV_FOREACH(answer, &f->answers)
                add_items(f, *answer, items);
}

/* The first line starts with the base, a group or NULL. */
static void find_change(const Directive *d, unsigned version, const Setting *from, const Setting *to,
                        const char *base, FilterChange *ret) {
        _cleanup_(filters_done) Filters f = { .table = syntax_name_table(d->syntax), .version = version };

        *ret = (FilterChange){ 0 };
        load_filter(d, to, &f.wanted);
        if (from)
                load_filter(d, from, &f.now);
        else if (to->allow_list && d->syntax == SYNTAX_SYSCALLS)
                apply_group(&f, group_find(f.table, "@default"), "");

        if (base) {
                strv_add(&ret->first, base);
                apply_group(&f, group_find(f.table, base), "");
        }

        add_items(&f, "", &ret->first);
        add_items(&f, NULL, &ret->second);
        add_answered_items(&f, to->allow_list ? &ret->second : &ret->first);
}

void filter_change_find(const Directive *d, unsigned version, const Setting *from, const Setting *to,
                        FilterChange *ret) {
        assert(syntax_is_filter(d->syntax));
        assert(!from || from->allow_list == to->allow_list);

        find_change(d, version, from, to, /* base= */ NULL, ret);
        if (from || !to->allow_list || !syntax_name_table(d->syntax))
                return;

        /* Only a first line with a name in it makes an allow list. */
        if (ret->first.n == 0) {
                filter_change_done(ret);
                find_change(d, version, from, to, d->syntax == SYNTAX_SYSCALLS ? "@default" : "@known", ret);
        } else if (d->syntax == SYNTAX_SYSCALLS) {
                FilterChange usual;

                /* As in "@system-service" and then "~@privileged @resources". */
                find_change(d, version, from, to, "@system-service", &usual);
                if (usual.first.n + usual.second.n < ret->first.n + ret->second.n) {
                        filter_change_done(ret);
                        *ret = usual;
                } else
                        filter_change_done(&usual);
        }
}

void filter_change_done(FilterChange *change) {
        strv_done(&change->first);
        strv_done(&change->second);
}
