/* SPDX-License-Identifier: MIT */

/* trace-events CGROUP COMMAND...: prints the tracer's events as JSON, one a line, while the command runs. */

#include <arpa/inet.h>
#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/text.h"
#include "generator/lib/unit/system-calls.h"
#include "hook/watch/tracer/tracer.h"

/* The tests' strings need no escapes. */
static void print_string(const char *key, const char *value) {
        if (!isempty(value))
                printf(",\"%s\":\"%s\"", key, value);
}

static void print_number(const char *key, uint64_t value) {
        if (value)
                printf(",\"%s\":%" PRIu64, key, value);
}

static void print_event(const Event *e, _unused_ void *userdata) {
        static const char *const kinds[] = { "failed", "killed", "use", "exec", "exit", "oom", "packet" };
        static const char *const acts[] = { NULL,   "look",   "open",    "create", "remove", "rename",
                                            "link", "change", "execute", "socket", "bind",   "connect" };
        char address[INET6_ADDRSTRLEN];

        printf("{\"kind\":\"%s\"", kinds[e->kind]);
        print_string("name", e->actor.name);
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (call->number == e->call && !e->is_foreign)
                        print_string("call", call->name);
        print_number("foreign", e->is_foreign ? (uint64_t) e->call : 0);
        print_string("error", e->error ? strerrorname_np(e->error) : NULL);
        print_string("act", acts[e->act]);
        print_string("path", e->path);
        print_string("second", e->second_path);
        print_string("program", e->program);
        if (e->address.port)
                print_string("address",
                             inet_ntop((int) e->address.family, e->address.bytes, address, sizeof address));
        print_string("interface", e->interface);
        print_number("family", e->address.family);
        print_number("protocol", e->address.protocol);
        print_number("port", e->address.port);
        print_number("incoming", e->is_incoming);
        print_number("access", e->access);
        print_number("follows", e->follows);
        print_number("asked", e->asked);
        print_number("third", (uint32_t) e->arguments[2]);
        print_number("filter", e->by_filter);
        print_number("lacked", e->lacked);
        print_number("used", e->used);
        print_number("status", (uint64_t) e->exit_status);
        print_number("own_limit", e->by_own_limit);
        print_number("count", e->count);
        print_number("pid", e->actor.pid);
        print_number("parent", e->actor.parent);
        print_number("uid", e->actor.uid);
        print_number("group", e->actor.groups[0]);
        print_number("nnp", e->actor.no_new_privs);
        print_number("files", e->actor.limits[RLIMIT_NOFILE]);
        puts("}");
}

int main(int argc, char **argv) {
        _cleanup_(tracer_close) Tracer *tracer = NULL;
        _cleanup_free_ char *why = NULL;
        uint64_t began = now_msec();
        pid_t child;
        int status;

        if (argc < 3 || tracer_open(&tracer, &why) < 0) {
                fprintf(stderr, "%s\n", why ?: "Usage: trace-events CGROUP COMMAND...");
                return 2;
        }
        uint64_t opening = now_msec() - began;
        if (tracer_watch(tracer, argv[1]) < 0 ||
            posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0)
                return 2;

        while (waitpid(child, &status, WNOHANG) == 0) {
                (void) poll(&(struct pollfd){ tracer_fd(tracer), POLLIN, 0 }, 1, 200);
                if (tracer_read(tracer, print_event, NULL) < 0)
                        return 2;
        }
        if (tracer_flush(tracer, print_event, NULL) < 0)
                return 2;

        printf("{\"kind\":\"end\"");
        print_number("lost", tracer_lost(tracer));
        print_number("lost_uses", tracer_lost_uses(tracer));
        print_string("blind", tracer_blind_to(tracer));
        print_number("opening_msec", opening);
        began = now_msec();
        tracer_close(&tracer);
        print_number("closing_msec", now_msec() - began);
        puts("}");
        return status != 0;
}
