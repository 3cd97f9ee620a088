/* SPDX-License-Identifier: MIT */

/* Tries each broker's socket at its own path, and wherever the unit binds it. */

#include <inttypes.h>
#include <linux/capability.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "broker-table.h"
#include "brokers.h"
#include "generator/lib/basic/path.h"

/* A path by which the service may see a broker's socket. */
typedef struct SocketPath {
        const Broker *broker;
        const char *path;
        const char *bind_target; /* if the unit binds it there */
        bool named;              /* The unit binds the socket itself, or its own directory. */
} SocketPath;

typedef struct Found {
        Strv programs, network; /* the sockets, by what their owners do */
        Strv to_hide;
        const Directive *undone;
        bool as_root;
        bool by_grant; /* A group, a bind mount or CAP_SETUID from the unit leads to one. */
} Found;

static void found_done(Found *found) {
        strv_done(&found->programs);
        strv_done(&found->network);
        strv_done(&found->to_hide);
}

static bool may_be_root(const Search *search) {
        return search->credentials.root_user || capability_in(search->credentials.capabilities, CAP_SETUID);
}

static bool is_in_group(const Search *search, const char *name) {
        const Sandbox *s = search->sandbox;

        if (!name)
                return false;
        if (streq(s->group.word, name) || strv_contains(&s->supplementary_groups.words, name))
                return true;

        Answer id = ASK(search->evidence, ASK_LOCAL_ID, .subject = name, .arguments = { 1 });
        if (id.result < 0)
                return false;

        _cleanup_(answer_done) Answer groups = ask(search->evidence, ASK_GROUPS, NULL);
        _cleanup_free_ char *number = xformat("%" PRIu64, id.value);
        return word_in(number, groups.text ?: "");
}

static bool is_open_by_settings(const Search *search, const SocketPath *at) {
        const Broker *b = at->broker;

        if ((sandbox_has_root(search->sandbox) && !at->bind_target) ||
            settings_hide(search, at->path, at->bind_target))
                return false;
        if (b->socket[0] != '/')
                return b->always_there && search->sandbox->scope == SCOPE_USER;

        return is_in_group(search, b->group) || (at->named && b->only_network) ||
                (may_be_root(search) && (b->always_there || at->named));
}

static bool is_open(Search *search, const SocketPath *at) {
        const Mount *mount = mount_table_find(search_mounts(search), at->path);
        const Broker *b = at->broker;

        if (mount && mount_may_block(mount) && !streq(mount->path, "/"))
                return false;

        Answer file = ask(search->evidence, ASK_FILE, at->path);
        if (file.result == -EUNSEEN || file.result == -EFILTERED)
                return is_open_by_settings(search, at);

        /* Root may write to systemd's inaccessible socket, but nobody listens there. */
        if (file.result < 0 || !S_ISSOCK(file.file.mode) || (file.file.mode & 0777) == 0)
                return false;

        bool open_to_all = file.file.mode & S_IWOTH;
        int r = ASK(search->evidence, ASK_ACCESS, .subject = at->path, .arguments = { W_OK }).result;
        if (r == -EUNSEEN || r == -EFILTERED)
                r = open_to_all || may_be_root(search) || b->socket[0] != '/' ||
                                is_in_group(search, b->group) ?
                        0 :
                        r;
        if (r < 0)
                return false;

        return b->obeys != OBEYS_ADMITTED || !open_to_all || may_be_root(search) ||
                is_in_group(search, b->group);
}

static const Directive *restriction_undone(const Search *search, const Broker *b) {
        const Sandbox *s = search->sandbox;
        const Directive *network = restriction_of_network(s);

        /* A service that may reach some addresses is meant to look up names. */
        if (b->only_network)
                return network == directives + DIRECTIVE_ip_address_deny && s->ip_address_allow.on ? NULL :
                                                                                                     network;

        /* The user's own brokers have no more privileges than the user. */
        return restriction_of_files(s) ?:
                network                ?:
                b->socket[0] == '/'    ? restriction_of_privileges(s) :
                                         NULL;
}

static void try_socket(Search *search, const SocketPath *at, const Directive *undone, Found *found) {
        const Broker *b = at->broker;
        Strv *sockets = b->only_network ? &found->network : &found->programs;

        /* The service's own socket is no bypass. */
        STRV_FOREACH(directory, &search->sandbox->directories)
                if (path_below(at->path, *directory))
                        return;

        if (strv_contains(sockets, at->path) || !is_open(search, at))
                return;

        _cleanup_free_ char *hide = xstrdup(at->path);
        if (b->hide_directory && !at->bind_target)
                (void) path_to_parent(hide);

        _cleanup_free_ char *entry = xformat("-%s%s", search->sandbox->root_directory.on ? "+" : "", hide);
        strv_add_unique(&found->to_hide, entry);
        strv_add(sockets, at->path);
        found->undone = found->undone ?: undone;
        found->by_grant = found->by_grant || !b->always_there || at->bind_target ||
                (b->socket[0] == '/' && !search->credentials.root_user);
        found->as_root = found->as_root || (!b->only_network && search->credentials.root_user);
}

static void try_broker(Search *search, const Broker *b, const char *path, Found *found) {
        const Directive *undone = restriction_undone(search, b);
        const Sandbox *s = search->sandbox;

        if (!undone || b->since > s->version || (b->obeys == OBEYS_ROOT && !may_be_root(search)))
                return;

        try_socket(search, &(SocketPath){ .broker = b, .path = path }, undone, found);

        FOREACH_ELEMENT(binds, ((const Setting *[]){ &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(bind, *binds) {
                        const char *rest = path_below(path,
                                                      path_below(bind->source, "/var/run") ?
                                                              bind->source + strlen("/var") :
                                                              bind->source);
                        if (!rest)
                                continue;

                        _cleanup_free_ char *target = path_without_var_run(bind->path),
                                            *seen_as = isempty(rest) ? xstrdup(target) :
                                                                       path_join(target, rest);
                        try_socket(search,
                                   &(SocketPath){ .broker = b,
                                                  .path = seen_as,
                                                  .bind_target = target,
                                                  .named = isempty(rest) ||
                                                          (b->hide_directory && !strchr(rest, '/')) },
                                   undone, found);
                }
}

/* The user's, or "" if that is not known. */
static char *runtime_directory(const Search *search) {
        Answer uid = ask(search->evidence, ASK_UID, NULL);

        return uid.result >= 0 ? xformat("/run/user/%" PRIu64, uid.value) :
                                 xstrdup(search->sandbox->user_runtime_dir);
}

static char *describe(const Found *found) {
        _cleanup_free_ char *programs = strv_join(&found->programs, ", "),
                            *network = strv_join(&found->network, ", ");
        Buffer b = { 0 };

        buffer_add(&b,
                   found->as_root ? "as user 0, whatever its capabilities, the service can" :
                                    "the service can");
        if (found->programs.n > 0)
                buffer_addf(&b, " have programs started outside its sandbox through %s", programs);
        if (found->network.n > 0)
                buffer_addf(&b, "%s reach the network through %s", found->programs.n > 0 ? ", and" : "",
                            network);
        return buffer_finish(&b);
}

static char *advise(const Found *found) {
        Buffer b = { 0 };
        _cleanup_free_ char *entries = strv_join(&found->to_hide, " ");

        /* systemd-resolved answers on the bus too. */
        bool also_bus = strv_contains(&found->to_hide, "-/run/systemd/resolve") &&
                !strv_contains(&found->to_hide, "-/run/dbus");

        buffer_addf(&b, "Add InaccessiblePaths=%s%s, unless the service needs %s.", entries,
                    also_bus ? " -/run/dbus" : "",
                    found->as_root                ? "systemctl, D-Bus or those daemons" :
                            found->programs.n > 0 ? "those daemons" :
                            also_bus              ? "host names or D-Bus" :
                                                    "host names or those daemons");
        return buffer_finish(&b);
}

/* Whether the service needs a broker to get out: it can write to no file of the system's, and has no
 * capability that gets round its mounts. */
static bool has_no_other_bypass(const Search *search) {
        static const unsigned leading_out[] = { CAP_SYS_ADMIN, CAP_SYS_PTRACE,      CAP_SYS_MODULE,
                                                CAP_SYS_RAWIO, CAP_DAC_READ_SEARCH, CAP_SYS_BOOT };

        FOREACH_ELEMENT(capability, leading_out)
                if (capability_in(search->credentials.capabilities, *capability))
                        return false;

        return mount_rules_at(&search->rules, "/", RULE_READ_ONLY | RULE_TMPFS) ||
                sandbox_has_root(search->sandbox);
}

void find_brokers(Search *search, Bypass *ret) {
        _cleanup_(found_done) Found found = { 0 };

        if (!may_open_family(search->sandbox, &search->filter, AF_UNIX) ||
            !call_filter_allows(&search->filter, "connect"))
                return;

        _cleanup_free_ char *runtime = runtime_directory(search);
        FOREACH_ARRAY(b, brokers, n_brokers)
                if (b->socket[0] == '/')
                        try_broker(search, b, b->socket, &found);
                else if (!isempty(runtime)) {
                        _cleanup_free_ char *path = path_join(runtime, b->socket);

                        try_broker(search, b, path, &found);
                }
        if (!found.undone)
                return;

        /* By the text alone, nearly every service that runs as root can reach its manager. */
        bool usual = !search->has_evidence && !found.by_grant && !has_no_other_bypass(search);
        bool programs = found.programs.n > 0;
        *ret = (Bypass){
                .undone = found.undone,
                .finding = { .status = usual ? STATUS_INFO : STATUS_WARN,
                             .code = programs ? CODE_BROKER_SOCKET : CODE_NETWORK_BROKER,
                             .name = CHECK_NAME_WAY_OUT,
                             .directive = programs ? "User" : found.undone->key },
                .path = xstrdup(strv_get(programs ? &found.programs : &found.network, 0)),
                .seen = describe(&found),
                .fix = advise(&found),
        };
}
