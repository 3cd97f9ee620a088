/* SPDX-License-Identifier: MIT */

/* Follows an event's paths as the service did, from the unit's mount rules and the host's files. */

#include <fcntl.h>
#include <unistd.h>

#include "access.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/system-calls.h"

/* It ends a loop of symlinks, and bounds what a path of the service's choice can cost. */
#define STEPS_MAX 64

static Node ask_node(const Access *a, const char *on_host, char **ret_link) {
        _cleanup_(answer_done) Answer answer =
                on_host ? ask(a->blame->outside, ASK_NODE, on_host) : (Answer){ .result = -EUNSEEN };

        if (ret_link)
                replace_string(ret_link, TAKE(answer.text));
        return (Node){ .error = MIN(answer.result, 0),
                       .mode = answer.file.mode,
                       .uid = answer.value,
                       .gid = answer.soft,
                       .is_locked = answer.result > 0 };
}

Node access_node(const Access *a, const char *on_host) {
        return ask_node(a, on_host, /* ret_link= */ NULL);
}

bool access_is_call(const Access *a, const char *names) {
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (call->number == a->event->call)
                        return !a->event->is_foreign && word_in(call->name, names);
        return false;
}

static bool is_in_private_dev(const char *path) {
        FOREACH_STRING(kept, "null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm",
                       "mqueue", "hugepages", "log", "fd", "stdin", "stdout", "stderr")
                if (path_below(path_below(path, "/dev"), kept))
                        return true;
        return false;
}

static bool covers(const MountRule *rule, const char *path) {
        return (rule->kind & RULE_REPLACES) || rule_is_from(rule, DIRECTIVE_private_tmp) ||
                rule_is_from(rule, DIRECTIVE_private_ipc) ||
                (rule_is_from(rule, DIRECTIVE_private_devices) && !is_in_private_dev(path));
}

/* StateDirectory= and its like, and MountAPIVFS=, which makes a new /run. */
static bool uncovers(const MountRule *rule) {
        return !rule->from && !streq(rule->path, "/run");
}

const MountRule *access_cover(const Access *a, const char *path) {
        const MountRule *found = mount_rules_decide(&a->rules, path, RULE_INACCESSIBLE);

        if (found)
                return found;

        FOREACH_MOUNT_RULE(rule, &a->rules) {
                if (!path_below(path, rule->path) || !(covers(rule, path) || uncovers(rule)))
                        continue;

                int deeper = found ? CMP(strlen(rule->path), strlen(found->path)) : 1;
                if (deeper > 0 || (deeper == 0 && ((rule->kind & RULE_BIND) || !found->from)))
                        found = rule;
        }

        if (found)
                return found->from ? found : NULL;
        return a->root.from ? &a->root : NULL;
}

char *access_on_host(const Access *a, const char *path) {
        const MountRule *cover = access_cover(a, path);

        if (!cover)
                return xstrdup(path);
        if (rule_is_from(cover, DIRECTIVE_root_directory))
                return path_join(a->sandbox->root_directory.word, path);
        if (cover->from->syntax != SYNTAX_BINDS)
                return NULL;

        /* The source may be a symlink, which systemd follows. */
        _cleanup_(answer_done) Answer source = ask(a->blame->outside, ASK_RESOLVED, cover->entry->source);
        return source.text ? path_join(source.text, path_below(path, cover->path)) : NULL;
}

const char *access_private_directory(const Access *a, const char *path) {
        STRV_FOREACH(directory, &a->sandbox->directories)
                if (a->sandbox->dynamic_user.on && strstr(*directory, "/private/") &&
                    path_below(path, *directory))
                        return *directory;
        return NULL;
}

/* Returns the text of the symlink at a path if it is to be followed. */
static char *look(const Access *a, Target *t, Node *ret) {
        _cleanup_free_ char *on_host = access_on_host(a, t->path), *link = NULL;

        *ret = ask_node(a, on_host, &link);
        if (ret->error >= 0 || (on_host && streq(on_host, t->path)))
                return TAKE(link);

        /* A bind mount gives a hidden symlink back under its own name, but follows it at each start. That
         * must not be for anybody but root to steer. */
        *ret = ask_node(a, t->path, &link);
        if (!link)
                return NULL;

        _cleanup_free_ char *directory = xstrdup(t->path);
        (void) path_to_parent(directory);
        Node holder = access_node(a, directory);
        if (ret->uid == 0 && holder.uid == 0 && !(holder.mode & (S_IWGRP | S_IWOTH)))
                return NULL;

        t->link_directory = t->link_directory ?: TAKE(directory);
        return TAKE(link);
}

static bool follow(const Access *a, const char *path, bool follows_last, Target *t) {
        _cleanup_free_ char *todo = xstrdup(path);
        Node node = { .mode = S_IFDIR };
        unsigned n_steps = 0;

        t->path = xstrdup("/");
        for (const char *p = todo; *(p += strspn(p, "/"));) {
                _cleanup_free_ char *name = xstrndup(p, strcspn(p, "/"));

                p += strlen(name);
                if (streq(name, "..") && !S_ISDIR(node.mode))
                        return false;
                if (streq(name, ".."))
                        (void) path_to_parent(t->path);
                if (STR_IN_SET(name, ".", ".."))
                        continue;

                replace_string(&t->path, path_join(t->path, name));
                if (isempty(p) && !follows_last)
                        break;
                if (++n_steps > STEPS_MAX)
                        return false;

                _cleanup_free_ char *link = look(a, t, &node);
                const char *in_proc = startswith(t->path, "/proc/");

                /* Only the kernel knows where a process's descriptors and its root lead. */
                if (S_ISLNK(node.mode) && in_proc && strchr(in_proc, '/'))
                        return false;
                if (!link)
                        continue;

                if (link[0] == '/')
                        t->path[1] = '\0';
                else
                        (void) path_to_parent(t->path);
                node = (Node){ .mode = S_IFDIR };
                replace_string(&todo, xformat("%s%s", link, p));
                p = todo;
        }
        return true;
}

static bool follows_last(const Event *e, const Target *t) {
        return e->follows && !t->is_second;
}

/* Takes the paths over. */
static void place_on_host(const Access *a, Target *t, char *on_host, char *directory_on_host) {
        const Event *e = a->event;

        t->on_host = on_host;
        t->directory_on_host = directory_on_host;
        t->node = access_node(a, on_host);

        if (S_ISLNK(t->node.mode) && follows_last(e, t)) {
                _cleanup_(answer_done) Answer resolved = ask(a->blame->outside, ASK_RESOLVED, on_host);

                t->node = access_node(a, resolved.text);
        }

        if (e->act == ACT_OPEN)
                t->changes_directory = (e->open_flags & O_CREAT) && t->node.error < 0;
        else
                t->changes_directory = t->is_second || e->act == ACT_CREATE || e->act == ACT_BIND ||
                        e->act == ACT_REMOVE || e->act == ACT_RENAME;

        t->writes = t->changes_directory || e->act == ACT_CHANGE ||
                (e->act == ACT_OPEN && (e->open_flags & O_TRUNC)) ||
                ((e->act == ACT_OPEN || e->act == ACT_LOOK) && (e->access & W_OK));
}

void target_without_sandbox(const Access *a, const Target *t, Target *ret) {
        *ret = (Target){ .path = xstrdup(t->path),
                         .directory = xstrdup(t->directory),
                         .is_second = t->is_second };
        place_on_host(a, ret, xstrdup(t->path), xstrdup(t->directory));
}

void target_done(Target *t) {
        free(t->path);
        free(t->directory);
        free(t->link_directory);
        free(t->on_host);
        free(t->directory_on_host);
}

static bool add_target(Access *a, const char *path) {
        Target *t = a->targets + a->n_targets++;

        t->is_second = t != a->targets;
        bool found = follow(a, path, follows_last(a->event, t), t);

        t->directory = xstrdup(t->path);
        (void) path_to_parent(t->directory);
        place_on_host(a, t, found ? access_on_host(a, t->path) : NULL,
                      found ? access_on_host(a, t->directory) : NULL);
        return found;
}

static char *resolve_rule(const MountRule *rule, const void *userdata) {
        const Access *a = userdata;
        char *resolved;

        /* Of the paths that a switch stands for, only the homes are symlinks on some systems. */
        if (a->root.from || (rule->from && !rule->entry && !STR_IN_SET(rule->named, "/home", "/root")) ||
            rule->kind == RULE_IMPLICIT ||
            ask_text(a->blame->outside, ASK_RESOLVED, rule->named, &resolved) < 0)
                return xstrdup(rule->named);
        return resolved;
}

bool access_load(const Blame *b, const Event *e, Denials *denials, Access *ret) {
        static const DirectiveId roots[] = { DIRECTIVE_root_directory, DIRECTIVE_root_image,
                                             DIRECTIVE_root_mstack };
        static char slash[] = "/";

        *ret = (Access){ .blame = b, .sandbox = b->sandbox, .event = e, .denials = denials };

        ret->root = (MountRule){ .named = slash, .path = slash, .kind = RULE_BIND };
        FOREACH_ELEMENT(id, roots)
                if (b->sandbox->settings[*id].on)
                        ret->root.from = directives + *id;

        mount_rules_load_resolved(b->sandbox, resolve_rule, ret, &ret->rules);
        return add_target(ret, e->path) && (!e->second_path || add_target(ret, e->second_path));
}

void access_done(Access *a) {
        FOREACH_ARRAY(t, a->targets, a->n_targets)
                target_done(t);
        mount_rules_done(&a->rules);
}
