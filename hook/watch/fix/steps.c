/* SPDX-License-Identifier: MIT */

/* Adds what a change needs to take effect, drops what another one overrules, and sorts the rest. */

#include "steps.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/policy/requirements/levels.h"
#include "spelling.h"

typedef struct Collector {
        const Sandbox *loaded;
        Sandbox *written;
        MountRules rules;
        Steps steps;
} Collector;

static bool change_restricts(const Change *change) {
        return change->kind == CHANGE_DENY ||
                (change->kind == CHANGE_ALLOW &&
                 word_in(change->key, "ReadOnlyPaths InaccessiblePaths NoExecPaths TemporaryFileSystem"));
}

bool step_closes_again(const Step *step) {
        const Change *own = &step->change;

        if (!change_restricts(own) && !(own->kind == CHANGE_SET && streq(own->key, "DevicePolicy")))
                return false;

        FOREACH_CHANGE(other, step->denial)
                if ((other->kind == CHANGE_SET || other->kind == CHANGE_REMOVE) &&
                    (other->kind != own->kind || !streq(other->key, own->key)))
                        return true;
        return false;
}

static uint64_t rank_change(const Change *change) {
        const Directive *d = directive_find(change->key);
        _cleanup_(sandbox_done) Sandbox s;
        _cleanup_free_ char *why = NULL;

        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
        if (!d || change->kind != CHANGE_SET || setting_from_value(&s, d, change->item, &why) < 0)
                return 0;

        const Setting *setting = sandbox_get(&s, d);
        if (directive_is_limit(d))
                return UINT64_MAX - setting->number;
        return d->syntax <= SYNTAX_CHOICE ? level_of(d, setting->word) : setting->on;
}

/* The result is valid until the next addition. */
static Step *add_step(Collector *c, const Denial *denial, Change change) {
        const Directive *d = directive_find(change.key);
        const Setting *root = &c->written->root_directory;
        Step step = { .change = change, .denial = denial, .rank = rank_change(&change) };

        if (change.kind == CHANGE_ALLOW && key_lists_entries(change.key)) {
                step.entry = change_entry(&change, c->written);
                step.entry.in_root = d && d->syntax == SYNTAX_PATHS && root->on &&
                        !path_below(step.entry.path, root->word);
        }

        ARRAY_APPEND(c->steps.items, c->steps.n, step);
        return c->steps.items + c->steps.n - 1;
}

/* On one path, the restriction wins over the grant, so it has to go. Returns its rule, or NULL. */
static const MountRule *find_rival(const Collector *c, const Step *step) {
        const char *key = step->change.key;
        unsigned kind = streq(key, "ExecPaths")                ? RULE_NOEXEC :
                STR_IN_SET(key, "ReadWritePaths", "BindPaths") ? RULE_READ_ONLY :
                                                                 0;
        if (!step->entry.path || kind == 0)
                return NULL;

        _cleanup_free_ char *inside = step_path_inside(c->written, step);
        const MountRule *rule = mount_rules_at(&c->rules, inside, kind);

        return rule && rule->entry ? rule : NULL;
}

/* A denial has a path as the manager shows it. The text may leave a specifier open in it. */
static const char *path_in_text(const Collector *c, const Change *change) {
        const Directive *d = directive_find(change->key);
        if (!d)
                return change->item;

        const Setting *loaded = sandbox_get(c->loaded, d), *written = sandbox_get(c->written, d);
        for (size_t i = 0; i < written->n_entries && written->n_entries == loaded->n_entries; i++)
                if (written->entries[i].written_path && streq(loaded->entries[i].path, change->item))
                        return written->entries[i].path;
        return change->item;
}

static void add_change(Collector *c, const Denial *denial, Change change) {
        if (change_rewrites_list(&change))
                change.item = (char *) path_in_text(c, &change);

        Step *step = add_step(c, denial, change);
        const MountRule *rival = find_rival(c, step);

        if (rival && (rival->kind & RULE_BIND)) {
                step->change.key = "BindPaths";
                step->entry = *rival->entry;
        }
        if (rival)
                add_step(c, denial,
                         (Change){ .kind = CHANGE_REMOVE,
                                   .key = rival->from->key,
                                   .item = (char *) rival->entry->path });

        /* systemd gives a start up if it cannot raise an ambient capability. */
        if (change.kind == CHANGE_ALLOW && streq(change.key, "AmbientCapabilities")) {
                change.key = "CapabilityBoundingSet";
                add_step(c, denial, change);
        }
}

/* Whether the first is not to be made, because of the second. */
static bool is_overruled(const Change *change, const Change *by) {
        const bool same_key = streq(change->key, by->key);

        if (change->kind == CHANGE_DENY) {
                size_t n = strcspn(change->item, ":");

                return same_key && (by->kind == CHANGE_ALLOW || by->kind == CHANGE_SPARE) &&
                        strcspn(by->item, ":") == n && strncmp(change->item, by->item, n) == 0;
        }
        if (!change_restricts(change) || !streq(change->item, by->item))
                return false;
        if (same_key)
                return by->kind == CHANGE_REMOVE;
        return by->kind == CHANGE_ALLOW &&
                (streq(change->key, "NoExecPaths")           ? streq(by->key, "ExecPaths") :
                         streq(change->key, "ReadOnlyPaths") ? word_in(by->key, "ReadWritePaths BindPaths") :
                                                               startswith(by->key, "Bind") != NULL);
}

/* An exception from its denial's own IPAddressDeny= would be a line without effect if that is not written.
 */
static bool loses_its_rule(const Step *step, const Change *by) {
        FOREACH_CHANGE(rule, step->denial)
                if (streq(step->change.key, "IPAddressAllow") && streq(rule->key, "IPAddressDeny") &&
                    is_overruled(rule, by))
                        return true;
        return false;
}

/* The kernel allows an access to a device only if one entry has all of its rights. */
static void join_rights(Sandbox *s, Entry *device, const Entry *other) {
        _cleanup_(buffer_done) Buffer rights = { 0 };

        FOREACH_STRING(right, "r", "w", "m")
                if (strstr(device->options, right) || strstr(other->options, right))
                        buffer_add(&rights, right);
        device->options = sandbox_keep(s, rights.text);
}

static void reconcile(Collector *c, Steps *ret) {
        FOREACH_STEP(step, &c->steps) {
                bool stays = step->change.kind != CHANGE_SPARE;

                FOREACH_STEP(other, &c->steps) {
                        stays = stays && !is_overruled(&step->change, &other->change) &&
                                !loses_its_rule(step, &other->change);
                        step->is_settled = step->is_settled || is_overruled(&other->change, &step->change);
                        if (step->entry.path && other->entry.path &&
                            streq(step->change.key, "DeviceAllow") &&
                            streq(other->change.key, "DeviceAllow") &&
                            streq(step->entry.path, other->entry.path))
                                join_rights(c->written, &step->entry, &other->entry);
                }
                if (stays)
                        ARRAY_APPEND(ret->items, ret->n, *step);
        }
}

/* What replaces a value comes before what adds to it, and what mounts a path before what may be below it. */
static int phase_of(const Change *change) {
        const Directive *d = directive_find(change->key);

        if (change_rewrites_list(change))
                return 0;
        if (change->kind == CHANGE_SET)
                return 1;
        if (change_restricts(change))
                return 2;
        return !d ? 3 : d->syntax == SYNTAX_BINDS ? 4 : 5;
}

static int compare_steps(const void *first, const void *second) {
        const Step *a = first, *b = second;
        const Change *x = &a->change, *y = &b->change;
        const int results[] = {
                CMP(phase_of(x), phase_of(y)),
                strcmp(x->key, y->key),
                CMP(a->rank, b->rank),
                path_compare(a->entry.path ?: x->item, b->entry.path ?: y->item),
                CMP(x->kind, y->kind),
                CMP(y->optional, x->optional),
                CMP(step_closes_again(a), step_closes_again(b)),
                strcmp(a->denial->seen, b->denial->seen),
        };

        FOREACH_ELEMENT(r, results)
                if (*r != 0)
                        return *r;
        return 0;
}

void steps_collect(const Sandbox *loaded, Sandbox *written, const Denial *const *denials, size_t n,
                   Steps *ret) {
        Collector c = { .loaded = loaded, .written = written };

        mount_rules_load(written, &c.rules);
        FOREACH_ARRAY(denial, denials, n)
                FOREACH_CHANGE(change, *denial)
                        add_change(&c, *denial, *change);

        *ret = (Steps){ 0 };
        reconcile(&c, ret);
        array_sort(ret->items, ret->n, sizeof(Step), compare_steps);

        mount_rules_done(&c.rules);
        steps_done(&c.steps);
}

void steps_done(Steps *steps) {
        free(TAKE(*steps).items);
}

char *step_path_inside(const Sandbox *s, const Step *step) {
        return (startswith(step->change.key, "Bind") ? NULL : sandbox_locate(s, &step->entry)) ?:
                xstrdup(step->entry.path);
}
