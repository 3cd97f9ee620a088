/* SPDX-License-Identifier: MIT */

/* Compares the service's mounts with those of each process whose root it may enter. */

#include <linux/capability.h>

#include "peers.h"

/* Whether file permissions leave the rule anything to do for this user. */
static bool rule_matters(const Search *search, const MountRule *rule) {
        const Setting *setting = rule->from ? sandbox_get(search->sandbox, rule->from) : NULL;

        if (!setting || !is_restricting(setting) || (rule->kind & RULE_BIND))
                return false;
        if (search->credentials.root_user ||
            capability_in(search->credentials.capabilities, CAP_DAC_OVERRIDE))
                return true;

        return rule->from->syntax == SYNTAX_PATHS || rule->from->syntax == SYNTAX_TMPFS ||
                setting == &search->sandbox->protect_home || streq(rule->path, "/");
}

static bool shows_the_same(const Mount *a, const Mount *b) {
        return streq(a->device, b->device) && streq(a->root, b->root);
}

static bool peer_is_free_of(const MountRule *rule, const Mount *own, const Mount *peers) {
        if (!own || !peers || mount_is_inaccessible(peers))
                return false;
        if (rule->kind == RULE_INACCESSIBLE)
                return mount_is_inaccessible(own);
        if (rule->kind == RULE_READ_ONLY)
                return own->read_only && !peers->read_only;
        if (rule->kind == RULE_NOEXEC)
                return own->noexec && !peers->noexec;

        return (rule->kind & RULE_TMPFS) && streq(own->path, rule->path) && !streq(peers->path, rule->path);
}

/* A peer may have a sandbox too, such as another instance of the same template. */
static const Directive *undone_by_peer(Search *search, const char *pid) {
        _cleanup_(mount_table_done) MountTable theirs = { 0 };
        const MountTable *own = search_mounts(search);
        char *text;

        if (ask_text(search->evidence, ASK_PEER_MOUNTS, pid, &text) < 0)
                return NULL;
        mount_table_parse(text, &theirs);

        const Mount *own_root = mount_table_find(own, "/"), *their_root = mount_table_find(&theirs, "/");
        if (sandbox_has_root(search->sandbox) && own_root && their_root &&
            !shows_the_same(own_root, their_root))
                return restriction_of_files(search->sandbox);

        FOREACH_MOUNT_RULE(rule, &search->rules) {
                if (!rule_matters(search, rule))
                        continue;

                _cleanup_(answer_done) Answer resolved = ask(search->evidence, ASK_RESOLVED, rule->named);
                const MountRule real = { .path = resolved.text ?: rule->named, .kind = rule->kind };
                if (peer_is_free_of(&real, mount_table_find(own, real.path),
                                    mount_table_find(&theirs, real.path)))
                        return rule->from;
        }
        return NULL;
}

static Bypass peer_bypass(const Search *search, const Directive *undone, const char *pid, const char *unit) {
        _cleanup_free_ char *place = isempty(unit) ? xstrdup("") : xformat(", of %s,", unit);
        bool by_capability = capability_in(search->credentials.capabilities, CAP_SYS_PTRACE);
        const char *kinship = search->credentials.root_user ?
                "that process, or its user namespace, belongs to root too" :
                "that process has the same user";

        return (Bypass){
                .undone = undone,
                .finding = { .status = STATUS_WARN,
                             .code = CODE_PROC_ROOT,
                             .name = CHECK_NAME_WAY_OUT,
                             .directive = by_capability ? "CapabilityBoundingSet" : "User" },
                /* Not the process's path, which no waiver could name twice. */
                .path = xstrdup("/proc"),
                .seen = xformat("/proc/%s/root%s gives the service the files that its own mounts deny it, "
                                "because %s",
                                pid, place, by_capability ? "it has CAP_SYS_PTRACE" : kinship),
                .fix = xstrdup(by_capability ?
                                       "Add CapabilityBoundingSet=~CAP_SYS_PTRACE, unless the service looks "
                                       "into other users' processes." :
                                       "Add PrivateUsers=yes, unless the service needs a capability, as for "
                                       "a port below 1024, or must tell other users apart."),
        };
}

static bool sees_init(const Search *search) {
        const Sandbox *s = search->sandbox;

        return !s->private_pids.on && (!sandbox_has_root(s) || s->mount_api_vfs) &&
                !settings_hide(search, "/proc/1/root", NULL);
}

void find_peers(Search *search, Bypass *ret) {
        const Sandbox *s = search->sandbox;
        const Directive *undone = restriction_of_files(s);
        _cleanup_(strv_done) Strv pids = { 0 };

        /* A security module has a say here, and would log a denial for each process that we tried. */
        if (!undone || s->apparmor_profile.on || s->selinux_context.on || s->smack_process_label.on)
                return;

        _cleanup_(answer_done) Answer peers = ask(search->evidence, ASK_PEERS, NULL);
        if ((peers.result == -EUNSEEN || peers.result == -EFILTERED) &&
            capability_in(search->credentials.capabilities, CAP_SYS_PTRACE) && sees_init(search))
                *ret = peer_bypass(search, undone, "1", /* unit= */ NULL);

        strv_split(&pids, peers.text ?: "", " ");
        STRV_FOREACH(word, &pids) {
                char *unit = *word;
                const char *pid = strsep(&unit, ":");

                undone = undone_by_peer(search, pid);
                if (undone) {
                        *ret = peer_bypass(search, undone, pid, unit);
                        return;
                }
        }
}
