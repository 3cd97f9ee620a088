/* SPDX-License-Identifier: MIT */

/* Joins a record's paths, and reads its arguments by the table of calls. */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "call-table.h"
#include "decode.h"
#include "generator/lib/basic/text.h"

static char *join_path(const char *text, size_t size) {
        Buffer path = { 0 };

        if (size == 0)
                return NULL;

        for (const char *end = text + size; end > text;) {
                const char *piece = end - 1;

                while (piece > text && piece[-1])
                        piece--;
                if (piece[0] && piece[0] != '/')
                        buffer_add(&path, "/");
                if (!streq(piece, "/"))
                        buffer_add(&path, piece);
                end = piece;
        }
        return path.text ?: xstrdup("/");
}

static uint64_t argument(const Event *e, unsigned place) {
        return place ? e->arguments[place - 1] : 0;
}

static unsigned ip_protocol(unsigned family, uint64_t protocol) {
        if (family != AF_INET && family != AF_INET6)
                return 0;
        return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP ? (unsigned) protocol : 0;
}

static uint64_t decode_asked(const Record *r) {
        uint32_t words[6];

        memcpy(words, r->structure, sizeof words);
        switch (r->call) {
        case SYS_capset:
                return words[0] | words[1] | words[2] | (uint64_t) (words[3] | words[4] | words[5]) << 32;
        case SYS_setrlimit:
        case SYS_prlimit64:
                return r->structure[1];
        case SYS_sched_setattr:
                return words[1];
        default:
                return r->structure[0];
        }
}

static void decode_open(const CallInfo *info, Event *e) {
        int flags = O_CREAT | O_WRONLY | O_TRUNC; /* creat() */

        if (info->open_flags || info->shape.structure)
                flags = (int) (info->open_flags ? argument(e, info->open_flags) : e->asked);

        e->open_flags = flags;
        e->follows = !(flags & O_NOFOLLOW) && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
        if (!(flags & O_PATH))
                e->access = ((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0) |
                        ((flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) ? W_OK : 0);
}

static void decode_socket(Event *e) {
        unsigned type = e->arguments[1] & ~(unsigned) (SOCK_CLOEXEC | SOCK_NONBLOCK);
        unsigned usual = type == SOCK_STREAM ? IPPROTO_TCP : type == SOCK_DGRAM ? IPPROTO_UDP : 0;

        e->address.family = (unsigned) e->arguments[0];
        e->address.protocol = ip_protocol(e->address.family, (unsigned) e->arguments[2] ?: usual);
}

/* mmap() executes nothing but a file that it maps as code, and a send with no address connects nowhere. */
static Act decode_act(const CallInfo *info, const Event *e) {
        if ((info->shape.flags & CALL_MAPS) &&
            (!(e->arguments[2] & PROT_EXEC) || (e->arguments[3] & MAP_ANONYMOUS)))
                return ACT_OTHER;
        return info->act == ACT_CONNECT && e->address.family == AF_UNSPEC ? ACT_OTHER : info->act;
}

static void decode_call(const CallInfo *info, Event *e) {
        uint64_t at_flags = argument(e, info->at_flags);

        e->act = decode_act(info, e);
        e->follows = info->keeps_link ? at_flags & AT_SYMLINK_FOLLOW : !(at_flags & AT_SYMLINK_NOFOLLOW);
        e->access = argument(e, info->access_mode) & (R_OK | W_OK | X_OK);

        if (e->act == ACT_OPEN)
                decode_open(info, e);
        else if (e->act == ACT_SOCKET)
                decode_socket(e);
        else if (e->act == ACT_EXECUTE)
                e->access = X_OK;
        else if (info->writes || (e->act == ACT_CONNECT && e->address.family == AF_UNIX))
                e->access = W_OK;
}

void record_hand_over(const Record *r, uint64_t count, EventHandler handler, void *userdata) {
        const char *text = (const char *) (r + 1);
        const CallInfo *info = call_info(r->is_execution ? SYS_execve : r->is_foreign ? -1 : r->call);
        _cleanup_free_ char *path = join_path(text, r->first_size),
                            *second_path = join_path(text + r->first_size,
                                                     r->size - r->first_size - r->program_size),
                            *program = join_path(text + r->size - r->program_size, r->program_size);
        Event e = {
                .kind = r->kind,
                .usec = r->nsec / 1000,
                .actor = r->actor,
                .count = count,
                .call = r->is_execution ? SYS_execve : r->call,
                .is_foreign = r->is_foreign,
                .asked = decode_asked(r),
                .error = r->error,
                .by_filter = r->by_filter,
                .lacked = r->lacked,
                .used = r->used,
                .path = path,
                .second_path = second_path,
                .program = program,
                .address = { .family = r->family, .port = ntohs(r->port) },
                .socket_family = r->socket_family,
                .is_incoming = r->is_incoming,
                .exit_status = r->exit_status,
                .cpu_usec = r->cpu_nsec / 1000,
                .by_own_limit = r->by_own_limit,
        };

        e.address.protocol = ip_protocol(r->socket_family, r->socket_protocol);
        memcpy(e.address.bytes, r->address, sizeof e.address.bytes);
        memcpy(e.arguments, r->arguments, sizeof e.arguments);
        memcpy(e.interface, r->interface, sizeof e.interface);
        if (info->name[0] && (r->kind != EVENT_USE || r->error == 0))
                decode_call(info, &e);

        /* An abstract socket's name has no directory, not even the root. */
        if (r->is_abstract)
                e.path = text;
        if (path && (info->shape.flags & CALL_NAMES_QUEUE)) {
                replace_string(&path, xformat("/dev/mqueue/%s", text));
                e.path = path;
        }
        /* An empty name means the descriptor's own file only if a flag says so. */
        if (path && !text[0] && !r->is_execution && argument(&e, info->shape.paths[0].name) &&
            r->error == ENOENT && !(argument(&e, info->at_flags) & AT_EMPTY_PATH))
                e.path = NULL;
        if (second_path && !text[r->first_size] && info->shape.paths[1].name)
                e.second_path = NULL;

        handler(&e, userdata);
}
