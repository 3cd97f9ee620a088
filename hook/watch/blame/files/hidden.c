/* SPDX-License-Identifier: MIT */

/* Files of the host that a mount of the sandbox hides. */

#include <fcntl.h>

#include "deny.h"
#include "generator/lib/basic/path.h"
#include "grants.h"
#include "rules.h"
#include "unconfined.h"

/* Root may enter an inaccessible directory, and finds it empty and read-only. */
static bool error_fits(const Access *a, const Target *t, const Target *host, const MountRule *cover) {
        int error = a->event->error;

        if (cover->kind == RULE_INACCESSIBLE)
                return error == ENOENT || error == EACCES || error == EROFS || error == ECONNREFUSED;
        /* An image that is read-only by itself. */
        if (cover == &a->root && !t->on_host && error == EROFS)
                return !rule_is_read_only(grant_write_rule(a, t->path));
        if (cover->kind & RULE_BIND)
                return error == ENOENT &&
                        access_node(a, host->changes_directory ? t->directory_on_host : t->on_host).error <
                        0;

        /* In /tmp the service has files of its own, and may create more. */
        return error == ENOENT || error == EROFS || (error == EACCES && (cover->kind & RULE_TMPFS));
}

/* Whether a call that worked may not have done what the program meant. What mkstemp() and mkdtemp() make is
 * for nobody else to find. */
static bool use_fits(const Access *a, const Target *host, const MountRule *cover) {
        const Event *e = a->event;

        if (cover->kind & RULE_BIND)
                return false;
        if (e->act == ACT_OPEN && !host->writes)
                return !(e->open_flags & O_PATH) &&
                        (S_ISDIR(host->node.mode) ? !rule_is_from(cover, DIRECTIVE_private_tmp) :
                                                    cover->kind == RULE_INACCESSIBLE);
        if (e->act == ACT_OPEN)
                return (e->open_flags & O_CREAT) && !(e->open_flags & O_EXCL);
        if (e->act == ACT_CREATE)
                return name_is_stable(a, path_basename(host->path));
        return e->act == ACT_BIND || host->is_second;
}

static void bind_back(const Access *a, Denial *denial, const char *path, bool writable) {
        grant_add(a, denial, writable ? DIRECTIVE_bind_paths : DIRECTIVE_bind_read_only_paths, path);
}

/* Nothing can be mounted within an inaccessible path, but within an empty file system it can. */
static bool turn_into_tmpfs(const Access *a, Denial *denial, const MountRule *cover) {
        if (cover->entry) {
                grant_lift(a, denial, cover);
                (void) denial_add_change(denial, CHANGE_ALLOW, "TemporaryFileSystem", cover->path);
        } else if (rule_is_from(cover, DIRECTIVE_protect_home))
                (void) denial_add_change(denial, CHANGE_SET, cover->from->key, "tmpfs");
        else
                return false;
        return true;
}

static void give_back_whole(const Access *a, Denial *denial, const Target *host, const MountRule *cover,
                            const char *path) {
        if (streq(path, "/"))
                denial->advice = xstrdup("Have the service use a directory of its own.");
        else if (rule_is_from(cover, DIRECTIVE_private_tmp) && a->sandbox->dynamic_user.on)
                denial->advice = xstrdup("Keep what is shared in a RuntimeDirectory=, since a dynamic user "
                                         "cannot have the host's /tmp.");
        else {
                grant_lift(a, denial, cover);
                if (host->writes)
                        grant_write(a, denial, path, cover);
        }
}

static void give_back(const Access *a, Denial *denial, const Target *host, const MountRule *cover,
                      const char *link_directory) {
        const char *path = grant_choose(a, host, cover);
        bool is_whole = streq(path, cover->path) || (link_directory && streq(link_directory, cover->path));

        /* A walk that stops at /home has not asked for what is in it. */
        bool only_enters = S_ISDIR(host->node.mode) && !host->writes && !link_directory &&
                (a->event->act != ACT_OPEN || (a->event->open_flags & O_PATH));

        if (cover == &a->root && !a->sandbox->mount_api_vfs &&
            (path_below(path, "/proc") || path_below(path, "/sys"))) {
                (void) denial_add_change(denial, CHANGE_SET, "MountAPIVFS", "yes");
                return;
        }

        if (cover->kind == RULE_INACCESSIBLE && (!is_whole || only_enters))
                is_whole = !turn_into_tmpfs(a, denial, cover);
        if (is_whole) {
                give_back_whole(a, denial, host, cover, link_directory ? cover->path : path);
                return;
        }

        if (link_directory)
                bind_back(a, denial, link_directory, /* writable= */ false);
        if (!streq(path, cover->path) && access_cover(a, path) == cover)
                bind_back(a, denial, path, host->writes || node_is_device(&host->node));
}

static bool blame_target(const Access *a, const Target *t) {
        const MountRule *cover = access_cover(a, t->link_directory ?: t->path);
        _cleanup_(target_done) Target host = { 0 };
        const Event *e = a->event;

        if (!cover)
                return false;

        target_without_sandbox(a, t, &host);

        /* mkdir -p takes "it exists" for success, and stops at any other error. */
        if (e->act == ACT_CREATE && e->kind != EVENT_USE && S_ISDIR(host.node.mode))
                host.writes = host.changes_directory = false;

        if (e->kind == EVENT_USE ? !use_fits(a, &host, cover) : !error_fits(a, t, &host, cover))
                return false;

        int r = target_try(a, &host, identity_unconfined(a));
        if (r < 0 && (r != -EUNSEEN || cover->kind != RULE_INACCESSIBLE))
                return false;

        Denial *denial = deny_by_rule(
                a, &host, node_is_device(&host.node) ? CODE_DENIED_DEVICE : CODE_DENIED_HIDDEN, cover);
        give_back(a, denial, &host, cover, t->link_directory);
        grant_device(a, denial, &host);

        /* On a network file system it may be missing anyway. */
        if (r < 0)
                denial->harm = HARM_POSSIBLE;
        return true;
}

void blame_hidden(const Access *a) {
        FOREACH_ARRAY(t, a->targets, a->n_targets)
                if (blame_target(a, t))
                        return;
}
