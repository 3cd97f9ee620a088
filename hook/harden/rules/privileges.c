/* SPDX-License-Identifier: MIT */

/* Chooses the calls and capabilities: those that were used, and those that imports and users foretell. */

#include "generator/lib/basic/path.h"
#include "generator/lib/unit/system-calls.h"
#include "generator/lib/unit/vocabulary.h"
#include "rules.h"

#define IMPORTS_OF_CHANGING_USER "setuid seteuid setreuid setresuid setgid setgroups initgroups"
#define IMPORTS_OF_LIMITS "setrlimit setrlimit64 prlimit prlimit64"
#define FILTERED_SETTINGS                                                                        \
        "LockPersonality MemoryDenyWriteExecute PrivateDevices ProtectClock ProtectHostname "    \
        "ProtectKernelLogs "                                                                     \
        "ProtectKernelModules ProtectKernelTunables RestrictAddressFamilies RestrictNamespaces " \
        "RestrictRealtime "                                                                      \
        "RestrictSUIDSGID SystemCallArchitectures SystemCallFilter"

/* What a program that imports one of the functions may come to need. The capabilities are for root. Nothing
 * here leads out of a sandbox: mount(), setns(), ptrace() and their like count only once they are seen. */
static const struct {
        const char *imports;
        const char *calls, *capabilities, *settings;
        bool is_rare; /* An interpreter offers it, but hardly a script uses it. */
} foretold[] = {
        { .imports = IMPORTS_OF_CHANGING_USER, .calls = "@setuid", .capabilities = "CAP_SETGID CAP_SETUID" },
        { .imports = "chown fchown fchownat lchown", .calls = "@chown", .capabilities = "CAP_CHOWN" },
        { .imports = "capset cap_set_proc capng_apply capng_change_id",
          .calls = "capset",
          .capabilities = "CAP_SETPCAP" },
        { .imports = "setfsuid", .calls = "setfsuid" },
        { .imports = "bind", .capabilities = "CAP_NET_BIND_SERVICE" },
        { .imports = IMPORTS_OF_LIMITS, .calls = "@resources" },
        { .imports = "nice setpriority", .calls = "@resources", .capabilities = "CAP_SYS_NICE" },
        { .imports = "sched_setaffinity pthread_setaffinity_np sched_setscheduler pthread_setschedparam "
                     "mbind set_mempolicy",
          .calls = "@resources" },
        { .imports = "mlock mlockall", .capabilities = "CAP_IPC_LOCK" },
        { .imports = "mincore", .calls = "mincore" },
        { .imports = "pkey_alloc", .calls = "@pkey" },
        { .imports = "io_uring_queue_init io_uring_queue_init_params", .calls = "io_uring_setup" },
        { .imports = "seccomp_load", .calls = "seccomp" },
        { .imports = "chroot", .calls = "chroot", .capabilities = "CAP_SYS_CHROOT", .is_rare = true },
        { .imports = "adjtimex ntp_adjtime ntp_gettime ntp_gettimex clock_adjtime",
          .calls = "adjtimex clock_adjtime",
          .settings = "ProtectClock" },
        { .imports = "adjtime clock_settime settimeofday",
          .calls = "@clock",
          .capabilities = "CAP_SYS_TIME",
          .settings = "ProtectClock",
          .is_rare = true },
        { .imports = "sethostname", .calls = "sethostname", .settings = "ProtectHostname", .is_rare = true },
        { .imports = "personality", .settings = "LockPersonality", .is_rare = true },
        { .imports = "klogctl",
          .calls = "syslog",
          .capabilities = "CAP_SYSLOG",
          .settings = "ProtectKernelLogs",
          .is_rare = true },
};

/* The use of one of these calls or capabilities rules the switches out. */
static const struct {
        const char *names;
        const char *settings;
} conflicts[] = {
        { "setns unshare CAP_SYS_ADMIN", "RestrictNamespaces" },
        { "adjtimex clock_adjtime clock_settime settimeofday CAP_SYS_TIME CAP_WAKE_ALARM", "ProtectClock" },
        { "sethostname setdomainname", "ProtectHostname" },
        { "syslog CAP_SYSLOG", "ProtectKernelLogs" },
        { "init_module finit_module delete_module CAP_SYS_MODULE", "ProtectKernelModules" },
        { "ioperm iopl CAP_MKNOD CAP_SYS_RAWIO", "PrivateDevices" },
        { "sched_setscheduler sched_setattr", "RestrictRealtime" },
        { "personality", "LockPersonality" },
        { "openat2", "RestrictSUIDSGID" },
        { "CAP_SYS_PTRACE", "ProtectProc" },
        { "foreign", "SystemCallArchitectures" },
};

static const char *describe_use(const char *capability) {
        static const char *const uses[][2] = {
                { "CAP_CHOWN", "changes the owner of files" },
                { "CAP_DAC_OVERRIDE", "opens files of other users" },
                { "CAP_DAC_READ_SEARCH", "reads files of other users" },
                { "CAP_FOWNER", "changes files of other users" },
                { "CAP_FSETID", "sets the mode of another group's files" },
                { "CAP_IPC_LOCK", "locks memory" },
                { "CAP_KILL", "signals processes of other users" },
                { "CAP_NET_ADMIN", "sets up the network, or privileged options of its sockets" },
                { "CAP_NET_BIND_SERVICE", "binds a port below 1024" },
                { "CAP_NET_RAW", "opens raw sockets" },
                { "CAP_SETGID", "sets its groups" },
                { "CAP_SETUID", "sets its user" },
                { "CAP_SYS_CHROOT", "calls chroot()" },
                { "CAP_SYS_NICE", "raises its priority" },
                { "CAP_SYS_RESOURCE", "raises its limits" },
        };

        FOREACH_ELEMENT(use, uses)
                if (streq(capability, (*use)[0]))
                        return (*use)[1];
        return "was granted this by the kernel while it was watched";
}

static void except_used(const char *name, ExceptionKind kind, Exceptions *list) {
        _cleanup_free_ char *reason = kind == EXCEPT_CAPABILITY ? xformat("uses %s", name) :
                streq(name, "foreign") ? xstrdup("makes the calls of another architecture") :
                                         xformat("calls %s()", name);

        if (kind == EXCEPT_CAPABILITY ? startswith(name, "CAP_") != NULL : system_call_find(name) != NULL)
                exceptions_add(list, kind, name, "%s",
                               kind == EXCEPT_CAPABILITY ? describe_use(name) : reason);

        FOREACH_ELEMENT(conflict, conflicts)
                if (word_in(name, conflict->names))
                        exceptions_add_each(list, EXCEPT_SETTING, conflict->settings, "%s", reason);
}

static void except_capabilities(uint64_t set, const char *reason, Exceptions *list) {
        for (unsigned i = 0; i < 64; i++)
                if (capability_in(set, i)) {
                        _cleanup_free_ char *name = capability_name((int) i);

                        exceptions_add(list, EXCEPT_CAPABILITY, name, "%s", reason);
                }
}

/* Returns whether there is one. */
static bool except_privileged_programs(const Profile *p, Exceptions *list) {
        bool found = false;

        FOREACH_PROGRAM(program, p) {
                if (program->role == ROLE_LIBRARY || (program->set_id == 0 && program->capabilities == 0))
                        continue;

                _cleanup_free_ char *reason =
                        xformat("runs %s, which has privileges of its own", program->path);
                exceptions_add(list, EXCEPT_SETTING, "NoNewPrivileges", "%s", reason);
                except_capabilities(program->capabilities, reason, list);

                /* For another user than root, any filter brings NoNewPrivileges= about: always before
                 * systemd 255, and later if it denies capset(). */
                exceptions_add(list, EXCEPT_CALL, "capset", "%s", reason);
                if (!sandbox_credentials(&p->sandbox).root_user && p->unit.version < 255)
                        exceptions_add_each(list, EXCEPT_SETTING, FILTERED_SETTINGS, "%s", reason);
                found = true;
        }
        return found;
}

static bool is_interpreter(const Program *program) {
        unsigned n = 0;

        FOREACH_STRING(names, "chroot", "clock_settime settimeofday", "sethostname", "setns unshare",
                       "mount", "reboot")
                n += program_imports(program, names) != NULL;
        return n >= 3;
}

static bool may_change_user(const Profile *p) {
        const Strv *users = p->usage.names + NAME_USER;
        const Program *importer = profile_importer(p, "initgroups setgroups");

        return users->n > (size_t) strv_contains(users, "0") || (importer && !is_interpreter(importer)) ||
                profile_sign_of_logins(p) ||
                (!profile_has(p, NAME_SEEN, "start") && profile_importer(p, IMPORTS_OF_CHANGING_USER));
}

static void except_users(const Profile *p, Exceptions *list) {
        struct stat st;

        if (may_change_user(p)) {
                exceptions_add_each(list, EXCEPT_CAPABILITY, "CAP_SETGID CAP_SETUID",
                                    "changes to another user");
                exceptions_add_each(list, EXCEPT_CALL, "@setuid capset", "changes to another user");
                exceptions_add(list, EXCEPT_CAPABILITY, "CAP_KILL",
                               "signals its processes, which are another user's");
                exceptions_add_each(list, EXCEPT_CAPABILITY, "CAP_CHOWN CAP_DAC_OVERRIDE CAP_FOWNER",
                                    "makes files for the user that it changes to");
                exceptions_add(list, EXCEPT_CALL, "@chown", "makes files for the user that it changes to");
        }
        /* A daemon does these as it starts, and may leave the first to a library. */
        if (!profile_has(p, NAME_SEEN, "start"))
                exceptions_add(list, EXCEPT_CAPABILITY, "CAP_NET_BIND_SERVICE",
                               "was not seen to start, and may bind a low port then");
        if (!profile_has(p, NAME_SEEN, "start") && profile_importer(p, IMPORTS_OF_LIMITS))
                exceptions_add(list, EXCEPT_CAPABILITY, "CAP_SYS_RESOURCE",
                               "was not seen to start, and may raise its limits then");
        if (profile_sign_of_logins(p))
                exceptions_add_each(list, EXCEPT_CAPABILITY, "CAP_AUDIT_WRITE CAP_SYS_RESOURCE",
                                    "opens sessions");

        FOREACH_EXCEPTION(x, list, EXCEPT_WRITE)
                if (profile_stat(p, x->item, &st) && st.st_uid != 0) {
                        exceptions_add(list, EXCEPT_CAPABILITY, "CAP_DAC_OVERRIDE",
                                       "writes to %s, which is another user's", x->item);
                        break; /* The list has moved. */
                }
        if (exceptions_find(list, EXCEPT_SETTING, "ProtectHome=read-only") ||
            exceptions_find(list, EXCEPT_SETTING, "ProtectHome"))
                exceptions_add(list, EXCEPT_CAPABILITY, "CAP_DAC_READ_SEARCH",
                               "may read the files of any user");
}

static void except_imported(const Program *program, bool may_be_root, Exceptions *list) {
        const char *file = path_basename(program->path), *name;

        FOREACH_ELEMENT(f, foretold) {
                name = program_imports(program, f->imports);
                if (!name || (f->is_rare && (!may_be_root || is_interpreter(program))))
                        continue;

                _cleanup_free_ char *reason = xformat("may call %s(), which %s imports", name, file);
                exceptions_add_each(list, EXCEPT_CALL, f->calls ?: "", "%s", reason);
                exceptions_add_each(list, EXCEPT_SETTING, f->settings ?: "", "%s", reason);
                if (may_be_root)
                        exceptions_add_each(list, EXCEPT_CAPABILITY, f->capabilities ?: "", "%s", reason);
        }

        if (program->is_opaque) {
                exceptions_add_each(list, EXCEPT_CALL, "@chown @resources @setuid",
                                    "may make such calls: %s does not show which", file);
                if (may_be_root)
                        exceptions_add(list, EXCEPT_CAPABILITY, "CAP_NET_BIND_SERVICE",
                                       "may bind a low port: %s does not show what it calls", file);
        } else if ((name = program_imports(program, IMPORTS_OF_EXECUTING)))
                exceptions_add_each(list, EXCEPT_CALL, "@chown @resources @setuid",
                                    "may run other programs: %s imports %s()", file, name);
}

static bool suggests_jit(const char *name) {
        FOREACH_STRING(part, "jit", "llvm", "libffi", "libjvm", "libmono", "libnode", "libv8", "wasm",
                       "coreclr")
                if (strcasestr(name, part))
                        return true;
        return false;
}

static const char *sign_of_jit(const Program *program) {
        const char *file = path_basename(program->path);

        if (suggests_jit(file))
                return file;
        STRV_FOREACH(library, &program->libraries)
                if (suggests_jit(*library))
                        return *library;
        return program->role >= ROLE_PLUG_IN ?
                program_imports(program, "mprotect pcre2_jit_compile_8 pcre_study") :
                NULL;
}

static void except_jit(const Profile *p, Exceptions *list) {
        if (profile_has(p, NAME_TRAIT, "write-execute"))
                exceptions_add(list, EXCEPT_SETTING, "MemoryDenyWriteExecute", "makes code at run time");

        FOREACH_PROGRAM(program, p)
                if (sign_of_jit(program))
                        exceptions_add(list, EXCEPT_SETTING, "MemoryDenyWriteExecute",
                                       "may make code at run time, with %s", sign_of_jit(program));
}

void except_privileges(const Profile *p, Exceptions *list) {
        bool plug_ins_may_be_root = false;

        except_capabilities(p->sandbox.ambient_capabilities.on ? p->sandbox.ambient_capabilities.number : 0,
                            "has AmbientCapabilities=", list);
        if (p->starts_as_root)
                except_users(p, list);

        /* What another user's service was seen to use came from a command with "+", which keeps it anyway.
         */
        if (except_privileged_programs(p, list) || p->starts_as_root || p->sandbox.ambient_capabilities.on)
                STRV_FOREACH(name, p->usage.names + NAME_CAPABILITY)
                        except_used(*name, EXCEPT_CAPABILITY, list);

        except_capabilities(p->held_capabilities, "keeps this when it gives up its other capabilities",
                            list);

        /* io_uring gets round the filters, and a trial can tell whether the service has another way. */
        STRV_FOREACH(name, p->usage.names + NAME_CALL)
                if (!p->will_be_tried || !streq(*name, "io_uring_setup"))
                        except_used(*name, EXCEPT_CALL, list);

        FOREACH_PROGRAM(program, p)
                if (program->role == ROLE_MAIN) {
                        const bool may_be_root = p->starts_as_root && !program->was_never_root;

                        plug_ins_may_be_root = plug_ins_may_be_root || may_be_root;
                        except_imported(program, may_be_root, list);
                } else if (program->role == ROLE_PLUG_IN)
                        except_imported(program, plug_ins_may_be_root, list);

        if (STR_IN_SET(unit_text_value(p->text, "CPUSchedulingPolicy"), "fifo", "rr") ||
            p->sandbox.limit_rtprio.on)
                exceptions_add(list, EXCEPT_SETTING, "RestrictRealtime",
                               "is set up for real-time scheduling");
        except_jit(p, list);
}
