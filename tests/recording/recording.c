/* SPDX-License-Identifier: MIT */

/* A recording as text, and the source of evidence that makes or replays one. */

#include <inttypes.h>

#include "probe/plan/codec.h"
#include "recording.h"

static const char *const topic_names[_TOPIC_MAX] = {
        [ASK_UID] = "uid",
        [ASK_GID] = "gid",
        [ASK_GROUPS] = "groups",
        [ASK_USER_NAME] = "user-name",
        [ASK_LOCAL_ID] = "local-id",
        [ASK_PID] = "pid",
        [ASK_NO_NEW_PRIVS] = "no-new-privs",
        [ASK_SECCOMP_MODE] = "seccomp-mode",
        [ASK_UMASK] = "umask",
        [ASK_BOUNDING_SET] = "bounding-set",
        [ASK_AMBIENT_SET] = "ambient-set",
        [ASK_EFFECTIVE_SET] = "effective-set",
        [ASK_SECURE_BITS] = "secure-bits",
        [ASK_LIMIT] = "limit",
        [ASK_KEYRING] = "keyring",
        [ASK_PREDATES] = "predates",
        [ASK_NAMESPACE] = "namespace",
        [ASK_PROCESS_FILE] = "process-file",
        [ASK_MOUNTS] = "mounts",
        [ASK_CGROUP_FILE] = "cgroup-file",
        [ASK_CGROUP_OWNER] = "cgroup-owner",
        [ASK_DELEGATION_MARK] = "delegation-mark",
        [ASK_RESOLVED] = "resolved",
        [ASK_FILE] = "file",
        [ASK_LINK] = "link",
        [ASK_MOUNT_FLAGS] = "mount-flags",
        [ASK_WRITABLE] = "writable",
        [ASK_ACCESS] = "access",
        [ASK_OPEN] = "open",
        [ASK_ACCESS_AS] = "access-as",
        [ASK_NODE] = "node",
        [ASK_MOUNT] = "mount",
        [ASK_FILE_CAPABILITIES] = "file-capabilities",
        [ASK_INTERPRETER] = "interpreter",
        [ASK_ENTRIES] = "entries",
        [ASK_DEVICES] = "devices",
        [ASK_DEVICE_ACCESS] = "device-access",
        [ASK_CALL] = "call",
        [ASK_PRIVILEGED_CALL] = "privileged-call",
        [ASK_DENIED_CALLS] = "denied-calls",
        [ASK_FOREIGN_CALL] = "foreign-call",
        [ASK_WRITE_EXECUTE] = "write-execute",
        [ASK_PROGRAM] = "program",
        [ASK_SEND] = "send",
        [ASK_BIND] = "bind",
        [ASK_IO_URING] = "io-uring",
        [ASK_PEERS] = "peers",
        [ASK_PEER_MOUNTS] = "peer-mounts",
        [ASK_ROUTE] = "route",
        [ASK_LISTENER] = "listener",
        [ASK_FAMILY] = "family",
        [ASK_IPC_OBJECT] = "ipc-object",
        [ASK_PROCESS_OWNER] = "process-owner",
        [ASK_MOST_TASKS] = "most-tasks",
        [ASK_SYSCTL] = "sysctl",
};

static const Field exchange_fields[] = {
        FIELD(Exchange, question),
        FIELD_AS("result", Exchange, answer.result),
        FIELD_AS("value", Exchange, answer.value),
        FIELD_AS("soft", Exchange, answer.soft),
        FIELD_AS("device", Exchange, answer.file.id.device),
        FIELD_AS("inode", Exchange, answer.file.id.inode),
        FIELD_AS("mode", Exchange, answer.file.mode),
        FIELD_AS("number", Exchange, answer.file.device_number),
        FIELD(Exchange, has_text),
        FIELD(Exchange, text),
        { 0 },
};

static const Field recording_fields[] = {
        FIELD(Recording, running),
        LIST_FIELD(Recording, exchanges, exchange_fields),
        { 0 },
};

void recording_done(Recording *recording) {
        strv_done(&recording->strings);
        free(TAKE(*recording).exchanges);
}

void recording_format(const Recording *recording, Buffer *b) {
        codec_write(b, "Evidence", recording_fields, recording);
}

int recording_parse(const char *text, Recording *recording, Plan *ret) {
        _cleanup_free_ char *copy = xstrdup(text);
        _cleanup_(buffer_done) Buffer plan = { 0 };

        for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
                const char *plain = startswith(line, "Evidence="),
                           *exchange = startswith(line, "Evidence.exchanges=");

                if (plain || exchange) {
                        int r = codec_read(recording_fields, recording, plain ? NULL : "exchanges",
                                           plain ?: exchange, &recording->strings);
                        if (r < 0)
                                return r;
                } else if (!isempty(line))
                        buffer_addf(&plan, "%s\n", line);
        }
        return plan_parse_lines(plan.text ?: "", plan.length, ret);
}

char *recorded_finding(const Finding *f) {
        Buffer b = { 0 };

        buffer_addf(&b, "gives %s %s", status_to_string(f->status), f->directive);
        if (f->code != CODE_NONE)
                buffer_addf(&b, " %s", codes[f->code].name);
        if (f->path)
                buffer_addf(&b, " %s", f->path);
        if (f->line > 0)
                buffer_addf(&b, " line %u", f->line);
        return buffer_finish(&b);
}

static char *format_question(const Question *q) {
        size_t n = ELEMENTSOF(q->arguments);
        Buffer b = { 0 };

        while (n > 0 && q->arguments[n - 1] == 0)
                n--;

        buffer_addf(&b, "%s", topic_names[q->topic] ?: "?");
        FOREACH_ARRAY(argument, q->arguments, n)
                buffer_addf(&b, ",%" PRIi64, (int64_t) *argument);
        if (q->subject)
                buffer_addf(&b, ":%s", q->subject);
        return buffer_finish(&b);
}

static void note_place(Recorder *r, size_t index) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        *map_ensure(&r->places, r->recording->exchanges[index].question) = (void *) (uintptr_t) (index + 1);
}

static void record(Recorder *r, const char *question, Answer answer) {
        Recording *recording = r->recording;
        Exchange x = {
                .question = strv_keep(&recording->strings, xstrdup(question)),
                .has_text = answer.text,
                .text = answer.text ? strv_keep(&recording->strings, TAKE(answer.text)) : "",
        };

        x.answer = answer;
        ARRAY_APPEND(recording->exchanges, recording->n_exchanges, x);
        note_place(r, recording->n_exchanges - 1);
}

/* For any other topic the caller frees no text, so it must get none, whatever a recording holds. */
static bool topic_has_text(Topic topic) {
        switch (topic) {
        case ASK_GROUPS:
        case ASK_USER_NAME:
        case ASK_PROCESS_FILE:
        case ASK_MOUNTS:
        case ASK_CGROUP_FILE:
        case ASK_RESOLVED:
        case ASK_NODE:
        case ASK_MOUNT:
        case ASK_INTERPRETER:
        case ASK_DEVICES:
        case ASK_DENIED_CALLS:
        case ASK_PEERS:
        case ASK_PEER_MOUNTS:
                return true;
        default:
                return false;
        }
}

static Answer recorder_ask(Evidence *e, const Question *q) {
        Recorder *r = (Recorder *) e;
        _cleanup_free_ char *question = format_question(q);

        if (r->source && !map_contains(&r->places, question))
                record(r, question, r->source->ask(r->source, q));

        uintptr_t place = (uintptr_t) map_get(&r->places, question);
        if (place == 0) {
                r->n_unanswered++;
                return (Answer){ .result = -EUNSEEN };
        }

        const Exchange *x = r->recording->exchanges + place - 1;
        Answer answer = x->answer;
        answer.text = x->has_text && topic_has_text(q->topic) ? xstrdup(x->text) : NULL;
        return answer;
}

void recorder_init(Recorder *r, Recording *recording, Evidence *source) {
        if (source)
                recording->running = source->running;

        *r = (Recorder){
                .evidence = { .ask = recorder_ask, .running = recording->running },
                .recording = recording,
                .source = source,
        };
        for (size_t i = 0; i < recording->n_exchanges; i++)
                note_place(r, i);
}

void recorder_done(Recorder *r) {
        map_done(&r->places);
}
