/* SPDX-License-Identifier: MIT */

/* PrivateNetwork=, PrivateUsers= and their like: whether a namespace is another than the manager's. */

#include "index.h"

bool expect_own_namespace(Check *c, const char *type) {
        const Sandbox *s = c->sandbox;
        const char *path = streq(type, "net") ? s->network_namespace_path.word :
                streq(type, "ipc")            ? s->ipc_namespace_path.word :
                                                "";

        int r = process_has_own_namespace(c, type);
        if (r < 0)
                check_unverified(c, r, "cannot look at /proc/self/ns/%s", type);
        else if (r == 0 && isempty(path))
                check_not_enforced(c, "the service is in the host's %s namespace", type);
        else if (r == 0)
                check_fail(
                        c, CODE_NAMESPACE_PATH,
                        streq(type, "ipc") && s->version < 254 && !s->private_ipc.on ?
                                "Add PrivateIPC=yes, without which systemd before 254 may ignore the path." :
                                NULL,
                        "the service is in the host's %s namespace, not kept out of it by %s", type, path);
        return r > 0;
}

void check_own_namespace(Check *c) {
        if (expect_own_namespace(c, c->directive->subject))
                check_pass(c, "the service is not in the host's %s namespace", c->directive->subject);
}

/* With the module of a tunnel loaded, every namespace gets an idle device of that kind. */
#define DEVICES_OF_EVERY_NAMESPACE "lo sit0 tunl0 gre0 gretap0 erspan0 ip_vti0 ip6_vti0 ip6tnl0 ip6gre0"

static void expect_only_loopback(Check *c) {
        _cleanup_(answer_done) Answer devices = ask(c->evidence, ASK_PROCESS_FILE, "net/dev");
        _cleanup_(strv_done) Strv lines = { 0 };

        strv_split(&lines, devices.text ?: "", "\n");
        STRV_FOREACH(line, &lines) {
                const char *start = *line + strspn(*line, " "), *colon = strchr(start, ':');
                _cleanup_free_ char *name = colon ? xstrndup(start, (size_t) (colon - start)) : NULL;

                if (name && !word_in(name, DEVICES_OF_EVERY_NAMESPACE)) {
                        check_fail(c, CODE_NETWORK_DEVICE, NULL,
                                   "the device %s was added to the service's private network", name);
                        return;
                }
        }
}

void check_private_network(Check *c) {
        if (c->evidence->running && !c->sandbox->network_namespace_path.on &&
            process_has_own_namespace(c, "net") > 0)
                expect_only_loopback(c);
        check_own_namespace(c);
}

void check_mount_flags(Check *c) {
        if (streq(c->setting->word, "shared"))
                check_restricts_nothing(c, "shared propagation restricts nothing");
        else
                check_own_namespace(c);
}

void check_namespace_path(Check *c) {
        const char *path = c->path = c->setting->word;

        if (!expect_own_namespace(c, c->directive->subject))
                return;

        FileId own = ask(c->evidence, ASK_NAMESPACE, c->directive->subject).file.id,
               named = ask(c->evidence, ASK_FILE, path).file.id, planned = host_source(c->host, path)->id;

        if (same_file(own, planned) || same_file(own, named))
                check_pass(c, "the service is in the namespace at %s", path);
        else if (c->evidence->running && planned.inode != 0)
                check_drifted(c, process_predates_line(c) ? CODE_NOT_RESTARTED : CODE_SOURCE_REPLACED,
                              "that was replaced after the start",
                              "the service is in another namespace than the one at %s", path);
        else if (same_file(named, planned))
                check_fail(c, CODE_NAMESPACE_PATH, NULL,
                           "the service is in another namespace than the one at %s", path);
        else if (!c->evidence->running)
                check_warn(
                        c, CODE_HOST_CHANGED, NULL,
                        "not verified: the namespace is not the host's, but %s cannot be compared with it",
                        path);
        else
                check_unverified(c, 0, "the namespace is not the host's, but %s cannot be compared with it",
                                 path);
}

void check_private_users(Check *c) {
        _cleanup_(strv_done) Strv map = { 0 };
        _cleanup_free_ char *text = NULL;
        uint64_t n_mapped = 0;

        if (!expect_own_namespace(c, "user"))
                return;

        int r = ask_text(c->evidence, ASK_PROCESS_FILE, "uid_map", &text);
        if (r < 0) {
                check_unverified(c, r, "cannot read /proc/self/uid_map");
                return;
        }

        strv_split(&map, text, WHITESPACE);
        for (size_t i = 2; i < map.n; i += 3)
                n_mapped += strv_get_u64(&map, i);

        if (streq(c->setting->word, "identity") ? n_mapped != 65536 :
                                                  !streq(c->setting->word, "full") && n_mapped > 2)
                check_not_enforced(c, "the user namespace maps %llu users", (unsigned long long) n_mapped);
        else
                check_pass(c, "the service has a user namespace that maps %llu of the host's users",
                           (unsigned long long) n_mapped);
}

void check_private_pids(Check *c) {
        if (ask(c->evidence, ASK_PID, NULL).value == 1)
                check_pass(c, "the command is PID 1 of a namespace of its own");
        else if (c->sandbox->version >= 258 && !c->evidence->running &&
                 process_has_own_namespace(c, "pid") >= 0)
                c->unverified = true; /* The rules for the text have said why. */
        else
                check_own_namespace(c);
}

void check_protect_hostname(Check *c) {
        /* What keeps a user manager from making the namespace also keeps it from loading the filter. */
        bool unprivileged = c->sandbox->scope == SCOPE_USER && process_has_own_namespace(c, "uts") == 0;

        if (streq(c->setting->word, "yes") && !unprivileged)
                expect_privileged_call_denied(c, "sethostname", "sethostname()");
        check_own_namespace(c);
}

void check_delegate_namespaces(Check *c) {
        check_info(c, "it restricts nothing, but hands the namespaces to the service's user namespace");
}
