/* SPDX-License-Identifier: MIT */

/* Adds what a change needs to take effect, and puts a wider change before those that it covers. */

#include "steps.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/policy/requirements/levels.h"
#include "spelling.h"

static uint64_t rank_change(const Change *change) {
        const Directive *d = directive_find(change->key);
        _cleanup_(sandbox_done) Sandbox s;
        _cleanup_free_ char *why = NULL;

        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
        if (!d)
                return 0;
        if (change->kind != CHANGE_SET)
                return d->syntax == SYNTAX_SYSCALLS ? strchr(change->item, ':') != NULL :
                        d->syntax == SYNTAX_DEVICE  ? UINT64_MAX - strlen(change->item) :
                                                      0;
        if (setting_from_value(&s, d, change->item, &why) < 0)
                return UINT64_MAX;

        const Setting *setting = sandbox_get(&s, d);
        return directive_is_limit(d)       ? UINT64_MAX - setting->number :
                d->syntax <= SYNTAX_CHOICE ? level_of(d, setting->word) :
                                             setting->on;
}

static Step *add_step(Steps *steps, const Denial *denial, Change change) {
        ARRAY_APPEND(steps->items, steps->n,
                     (Step){ .change = change, .denial = denial, .rank = rank_change(&change) });
        return steps->items + steps->n - 1;
}

/* On one path, the restriction wins over the grant, so it has to go. Returns its rule, or NULL. */
static const MountRule *find_rival(const MountRules *rules, const Change *change) {
        unsigned kind = streq(change->key, "ExecPaths")                ? RULE_NOEXEC :
                STR_IN_SET(change->key, "ReadWritePaths", "BindPaths") ? RULE_READ_ONLY :
                                                                         0;
        if (change->kind != CHANGE_ALLOW || change->item[0] != '/')
                return NULL;

        _cleanup_free_ char *path = path_simplify(change->item);
        const MountRule *rule = mount_rules_at(rules, path, kind);

        return rule && rule->entry ? rule : NULL;
}

/* A denial has a path as the manager shows it. The text may leave a specifier open in it. */
static const char *path_in_text(const LoadedUnit *unit, const Sandbox *s, const Change *change) {
        const Directive *d = directive_find(change->key);
        if (!d)
                return change->item;

        const Setting *loaded = sandbox_get(&unit->settings, d), *written = sandbox_get(s, d);
        for (size_t i = 0; i < written->n_entries && written->n_entries == loaded->n_entries; i++)
                if (written->entries[i].written_path && streq(loaded->entries[i].path, change->item))
                        return written->entries[i].path;
        return change->item;
}

static void add_change(Steps *steps, const MountRules *rules, const Denial *denial, Change change) {
        const MountRule *rival = find_rival(rules, &change);
        const Entry *bind = rival && (rival->kind & RULE_BIND) ? rival->entry : NULL;

        if (rival)
                add_step(steps, denial,
                         (Change){ .kind = CHANGE_REMOVE,
                                   .key = rival->from->key,
                                   .item = (char *) rival->entry->path });
        if (bind)
                change.key = "BindPaths";
        add_step(steps, denial, change)->bind = bind;

        if (change.kind == CHANGE_ALLOW && streq(change.key, "AmbientCapabilities")) {
                change.key = "CapabilityBoundingSet";
                add_step(steps, denial, change);
        }
}

/* What replaces a value comes before what adds to it, and what mounts a path before what may be below it. */
static int phase_of(const Change *change) {
        const Directive *d = directive_find(change->key);

        if (change->kind != CHANGE_ALLOW)
                return change->kind == CHANGE_SET;
        return !d ? 2 : d->syntax == SYNTAX_BINDS ? 3 : 4;
}

static int compare_steps(const void *first, const void *second) {
        const Step *a = first, *b = second;
        const Change *x = &a->change, *y = &b->change;

        return CMP(phase_of(x), phase_of(y))   ?:
                strcmp(x->key, y->key)         ?:
                CMP(a->rank, b->rank)          ?:
                path_compare(x->item, y->item) ?:
                CMP(x->kind, y->kind)          ?:
                CMP(y->optional, x->optional)  ?:
                                                 strcmp(a->denial->seen, b->denial->seen);
}

void steps_collect(const LoadedUnit *unit, const Draft *original, const Denial *const *denials, size_t n,
                   Steps *ret) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };

        *ret = (Steps){ 0 };
        mount_rules_load(&original->sandbox, &rules);

        FOREACH_ARRAY(denial, denials, n)
                FOREACH_CHANGE(each, *denial) {
                        Change change = *each;

                        if (change_rewrites_list(&change))
                                change.item = (char *) path_in_text(unit, &original->sandbox, &change);
                        add_change(ret, &rules, *denial, change);
                }
        array_sort(ret->items, ret->n, sizeof(Step), compare_steps);
}

void steps_done(Steps *steps) {
        free(TAKE(*steps).items);
}
