/* SPDX-License-Identifier: MIT */

/* Writes and reads events with the plan's codec. A call goes by its name, which every architecture knows. */

#include <stdio.h>
#include <sys/resource.h>

#include "event-text.h"
#include "generator/lib/unit/system-calls.h"
#include "probe/plan/codec.h"

/* The members beside the event are those that the codec has no type for. */
typedef struct EventText {
        Event e;
        const char *name, *groups, *call, *interface;
} EventText;

static const char *kind_name(unsigned kind) {
        static const char *const names[] = { "failed-call", "killed-call", "use",           "exec",
                                             "exit",        "oom-kill",    "dropped-packet" };

        return kind < ELEMENTSOF(names) ? names[kind] : NULL;
}

#define EVENT_FIELD(member) FIELD_AS(#member, EventText, e.member)
#define ACTOR_FIELD(member) FIELD_AS(#member, EventText, e.actor.member)

static const Field fields[] = {
        ENUM_FIELD(EventText, e.kind, kind_name),
        FIELD(EventText, call),
        EVENT_FIELD(error),
        EVENT_FIELD(path),
        EVENT_FIELD(second_path),
        EVENT_FIELD(usec),
        EVENT_FIELD(count),
        EVENT_FIELD(is_foreign),
        EVENT_FIELD(arguments[0]),
        EVENT_FIELD(arguments[1]),
        EVENT_FIELD(arguments[2]),
        EVENT_FIELD(arguments[3]),
        EVENT_FIELD(arguments[4]),
        EVENT_FIELD(arguments[5]),
        EVENT_FIELD(by_filter),
        EVENT_FIELD(lacked),
        EVENT_FIELD(used),
        EVENT_FIELD(act),
        EVENT_FIELD(access),
        EVENT_FIELD(open_flags),
        EVENT_FIELD(follows),
        EVENT_FIELD(address.family),
        EVENT_FIELD(address.protocol),
        EVENT_FIELD(address.bytes),
        EVENT_FIELD(address.port),
        EVENT_FIELD(is_incoming),
        EVENT_FIELD(exit_status),
        EVENT_FIELD(asked),
        EVENT_FIELD(program),
        EVENT_FIELD(socket_family),
        FIELD(EventText, interface),
        EVENT_FIELD(cpu_usec),
        EVENT_FIELD(by_own_limit),
        FIELD(EventText, name),
        ACTOR_FIELD(pid),
        ACTOR_FIELD(parent),
        ACTOR_FIELD(uid),
        ACTOR_FIELD(gid),
        FIELD(EventText, groups),
        ACTOR_FIELD(capabilities),
        ACTOR_FIELD(bounding_set),
        ACTOR_FIELD(no_new_privs),
        ACTOR_FIELD(in_user_namespace),
        ACTOR_FIELD(program_mode),
        ACTOR_FIELD(program_uid),
        ACTOR_FIELD(program_gid),
        ACTOR_FIELD(limits[RLIMIT_CPU]),
        ACTOR_FIELD(limits[RLIMIT_FSIZE]),
        ACTOR_FIELD(limits[RLIMIT_DATA]),
        ACTOR_FIELD(limits[RLIMIT_STACK]),
        ACTOR_FIELD(limits[RLIMIT_CORE]),
        ACTOR_FIELD(limits[RLIMIT_NPROC]),
        ACTOR_FIELD(limits[RLIMIT_NOFILE]),
        ACTOR_FIELD(limits[RLIMIT_MEMLOCK]),
        ACTOR_FIELD(limits[RLIMIT_AS]),
        ACTOR_FIELD(limits[RLIMIT_SIGPENDING]),
        ACTOR_FIELD(limits[RLIMIT_MSGQUEUE]),
        ACTOR_FIELD(limits[RLIMIT_NICE]),
        ACTOR_FIELD(limits[RLIMIT_RTPRIO]),
        ACTOR_FIELD(limits[RLIMIT_RTTIME]),
        { 0 },
};

static char *call_to_string(const Event *event) {
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (call->number == event->call && !event->is_foreign)
                        return xstrdup(call->name);
        return xformat("%d", event->call);
}

char *event_format(const Event *event) {
        _cleanup_(buffer_done) Buffer groups = { 0 }, line = { 0 };
        _cleanup_free_ char *call = call_to_string(event), *name = xformat("%.16s", event->actor.name);

        FOREACH_ARRAY(group, event->actor.groups, event->actor.n_groups)
                buffer_addf(&groups, "%u,", *group);

        EventText r = { .e = *event, .name = name, .groups = groups.text ?: "", .call = call };
        r.e.path = r.e.path ?: "";
        r.e.second_path = r.e.second_path ?: "";
        r.e.program = r.e.program ?: "";
        r.interface = event->interface;
        codec_write(&line, /* name= */ "", fields, &r);
        return xstrndup(line.text + strlen("="), line.length - strlen("=\n"));
}

int event_parse(const char *text, Event *ret, Strv *pool) {
        _cleanup_(strv_done) Strv groups = { 0 };
        EventText r = { 0 };

        codec_init(fields, &r);
        int result = codec_read(fields, &r, /* member= */ NULL, text, pool);
        if (result < 0)
                return result;

        const SystemCall *call = system_call_find(r.call);
        r.e.call = call ? call->number : (int) strtol(r.call, NULL, 10);
        r.e.path = isempty(r.e.path) ? NULL : r.e.path;
        r.e.second_path = isempty(r.e.second_path) ? NULL : r.e.second_path;
        r.e.program = isempty(r.e.program) ? NULL : r.e.program;
        (void) snprintf(r.e.interface, sizeof(r.e.interface), "%s", r.interface);
        (void) snprintf(r.e.actor.name, sizeof(r.e.actor.name), "%s", r.name);

        strv_split(&groups, r.groups, ",");
        for (size_t i = 0; i < MIN(groups.n, ACTOR_GROUPS_MAX); i++)
                r.e.actor.groups[r.e.actor.n_groups++] = (uint32_t) strv_get_u64(&groups, i);

        *ret = r.e;
        return 0;
}
