/* SPDX-License-Identifier: MIT */

/* Works out what the service gains by each equivalent call, and whether the call works. */

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "equivalent-calls.h"
#include "generator/lib/unit/address-families.h"

#define CALLS_NAMED_MAX 4

/* What an equivalent call is worth to the service. */
typedef enum Worth {
        WORTH_NOTHING,
        WORTH_LITTLE, /* It is true of nearly every unit with the directive. */
        WORTH_SOME,
        WORTH_MUCH,
} Worth;

typedef struct Gains {
        Strv texts;
        Worth worth;
        const Directive *undone; /* by the gain that is worth most */
} Gains;

typedef struct EquivalentCall {
        const char *through;
        Code code;
        bool usual;               /* Nearly every unit allows it, and only the host can tell if it works. */
        const char *call_to_deny; /* If there is one, the fix is only the end of a sentence. */
        const char *fix;
        void (*find)(Search *search, Gains *gains);
} EquivalentCall;

static void gain(Gains *gains, DirectiveId id, Worth worth, const char *what) {
        strv_consume(&gains->texts, xformat("%s in spite of %s=", what, directives[id].key));
        if (worth > gains->worth) {
                gains->worth = worth;
                gains->undone = directives + id;
        }
}

static void gain_family(Gains *gains, Worth worth, const char *family) {
        _cleanup_free_ char *what = xformat("open an %s socket", family);

        gain(gains, DIRECTIVE_restrict_address_families, worth, what);
}

static void gain_families(const Search *search, Gains *gains) {
        const Sandbox *s = search->sandbox;
        const Setting *list = &s->restrict_address_families;

        if (!is_restricting(list) || (!list->allow_list && list->words.n == 0))
                return;

        if (!family_is_allowed(s, AF_INET) && !restriction_of_packets(s))
                gain_family(gains, WORTH_MUCH, "AF_INET");
        else if (!family_is_allowed(s, AF_INET6) && !restriction_of_packets(s))
                gain_family(gains, WORTH_MUCH, "AF_INET6");
        else if (!family_is_allowed(s, AF_PACKET) && !s->private_network.on &&
                 capability_in(search->credentials.capabilities, CAP_NET_RAW))
                gain_family(gains, WORTH_SOME, "AF_PACKET");
        else if (!family_is_allowed(s, AF_UNIX))
                gain_family(gains, WORTH_SOME, "AF_UNIX");
        else if (!list->allow_list)
                gain_family(gains, WORTH_SOME, list->words.items[0]);
        else
                gain(gains, DIRECTIVE_restrict_address_families, WORTH_LITTLE, "open sockets of any family");
}

static void gain_calls(const Search *search, const char *calls, Gains *gains) {
        _cleanup_(strv_done) Strv names = { 0 }, denied = { 0 };

        if (!is_restricting(&search->sandbox->system_call_filter))
                return;

        strv_split(&names, calls, " ");
        STRV_FOREACH(name, &names)
                if (system_call_find(*name) && !call_filter_allows(&search->filter, *name) &&
                    denied.n < CALLS_NAMED_MAX)
                        strv_consume(&denied, xformat("%s()", *name));
        if (denied.n == 0)
                return;

        _cleanup_free_ char *list = strv_join(&denied, ", "), *what = xformat("do the work of %s", list);
        gain(gains, DIRECTIVE_system_call_filter, WORTH_MUCH, what);
}

/* The kernel runs a ring's requests itself, so no filter sees them. */
static void find_io_uring(Search *search, Gains *gains) {
        const Setting *suid = &search->sandbox->restrict_suid_sgid;

        if (!call_filter_allows(&search->filter, "io_uring_setup"))
                return;

        gain_families(search, gains);
        gain_calls(search,
                   "socket connect accept4 sendmsg recvmsg sendto recvfrom shutdown openat openat2 unlinkat "
                   "renameat2 mkdirat symlinkat linkat setxattr fsetxattr fallocate fsync splice",
                   gains);
        if (is_restricting(suid))
                gain(gains, DIRECTIVE_restrict_suid_sgid,
                     isempty(suid->implied_by) ? WORTH_SOME : WORTH_LITTLE, "create set-user-ID files");

        int r = gains->worth == WORTH_NOTHING ? 0 : ask(search->evidence, ASK_IO_URING, NULL).result;
        if (r < 0 && r != -EUNSEEN)
                gains->worth = WORTH_NOTHING;
}

/* For the calls that this architecture lacks, which have no place in a CallFilter. */
static bool filter_allows_name(const Sandbox *s, const char *name) {
        const Setting *filter = &s->system_call_filter;
        bool listed = false;

        STRV_FOREACH(word, &filter->words) {
                const char *rest = startswith(*word, name);

                listed = listed || (rest && strchr(":", *rest));
        }
        return listed == filter->allow_list;
}

/* On x86, a call is also one case of a multiplexer. Denying either denies that case, and allowing either
 * allows it. */
static bool x86_allows(const Sandbox *s, const char *call, const char *multiplexer) {
        return filter_allows_name(s, call) ||
                (s->system_call_filter.allow_list && filter_allows_name(s, multiplexer));
}

/* From 254 on Linux 6.3, the kernel's own switch takes the filter's place, and that covers every ABI. */
static bool write_execute_is_filtered(const Search *search) {
        int r = ask(search->evidence, ASK_WRITE_EXECUTE, NULL).result;

        return r < 0 ? search->sandbox->version < 254 : r == WRITE_EXECUTE_IS_FILTERED;
}

/* A 64-bit program can make these calls too. systemd cannot filter a multiplexer by its arguments. */
static void find_x86(Search *search, Gains *gains) {
        const Sandbox *s = search->sandbox;
        const Setting *abis = &s->system_call_architectures;

        if (!system_call_find("arch_prctl") || (abis->on && !strv_contains(&abis->words, "x86")))
                return;

        if (x86_allows(s, "socket", "socketcall"))
                gain_families(search, gains);
        if (s->system_call_filter.allow_list && filter_allows_name(s, "socketcall"))
                gain_calls(search, "socket connect bind listen accept4 sendto sendmsg setsockopt socketpair",
                           gains);
        if (s->system_call_filter.allow_list && filter_allows_name(s, "ipc"))
                gain_calls(search, "shmget shmat msgget semget", gains);
        if (is_restricting(&s->memory_deny_write_execute) && x86_allows(s, "shmat", "ipc") &&
            write_execute_is_filtered(search))
                gain(gains, DIRECTIVE_memory_deny_write_execute, WORTH_SOME,
                     "map shared memory writable and executable");

        int r = gains->worth == WORTH_NOTHING ? -EUNSEEN :
                                                ask(search->evidence, ASK_FOREIGN_CALL, "x86").result;
        if (r >= 0 && r != FOREIGN_CALL_RUNS)
                gains->worth = WORTH_NOTHING;
}

/* The filter compares all 64 bits of the family with each denied one, and the kernel reads only 32. */
static void find_wide_family(Search *search, Gains *gains) {
        const Setting *list = &search->sandbox->restrict_address_families;

        if (sizeof(long) == sizeof(int) || list->allow_list || list->words.n == 0 ||
            !call_filter_allows(&search->filter, "socket"))
                return;

        uint64_t family = UINT64_C(1) << 32 | (uint32_t) address_family_from_name(list->words.items[0]);
        if (ASK(search->evidence, ASK_CALL, .subject = "socket", .arguments = { family, UINT64_MAX })
                    .result != -EAFNOSUPPORT)
                gain_families(search, gains);
}

static bool may_be_realtime(const Search *search) {
        const Setting *limit = &search->sandbox->limit_rtprio;
        Answer own = ASK(search->evidence, ASK_LIMIT, .arguments = { RLIMIT_RTPRIO });

        return capability_in(search->credentials.capabilities, CAP_SYS_NICE) ||
                (own.result >= 0 ? own.value > 0 : limit->on && limit->number > 0);
}

static void find_sched_setattr(Search *search, Gains *gains) {
        if (!is_restricting(&search->sandbox->restrict_realtime) ||
            !call_filter_allows(&search->filter, "sched_setattr") || !may_be_realtime(search))
                return;

        /* Without its argument the call does nothing. */
        int r = ask(search->evidence, ASK_CALL, "sched_setattr").result;
        if (r == -EINVAL || r == 0 || r == -EUNSEEN)
                gain(gains, DIRECTIVE_restrict_realtime, WORTH_SOME, "switch to real-time scheduling");
}

static const EquivalentCall equivalent_calls[] = {
        { .through = "io_uring",
          .code = CODE_IO_URING,
          .call_to_deny = "io_uring_setup",
          .fix = ", unless the service cannot do without io_uring.",
          .usual = true,
          .find = find_io_uring },
        { .through = "the 32-bit x86 calls, such as socketcall()",
          .code = CODE_FOREIGN_ABI,
          .fix = "Set SystemCallArchitectures=native, unless the service runs 32-bit programs.",
          .find = find_x86 },
        { .through = "a family number with its upper bits set, which a deny list does not match",
          .code = CODE_FAMILY_DENY_LIST,
          .fix = "List the families that the service needs instead, without \"~\". The C library uses "
                 "AF_UNIX and AF_NETLINK.",
          .find = find_wide_family },
        { .through = "sched_setattr()",
          .code = CODE_SCHED_SETATTR,
          .call_to_deny = "sched_setattr",
          .fix = ". nice() and setpriority() still work.",
          .find = find_sched_setattr },
};

/* Whether this call alone gives the service a network that its unit denies it. */
static bool is_only_bypass_of_network(const Search *search, const Gains *gains, const Gains *all) {
        FOREACH_ARRAY(other, all, ELEMENTSOF(equivalent_calls))
                if (other != gains && other->worth == WORTH_MUCH)
                        return false;

        return gains->worth == WORTH_MUCH &&
                (restriction_of_network(search->sandbox) || !call_filter_allows(&search->filter, "socket") ||
                 !call_filter_allows(&search->filter, "connect"));
}

void find_equivalent_calls(Search *search, bool wider_bypass) {
        Gains all[ELEMENTSOF(equivalent_calls)] = { 0 };

        FOREACH_ELEMENT(call, equivalent_calls)
                call->find(search, all + (call - equivalent_calls));

        FOREACH_ELEMENT(call, equivalent_calls) {
                const Gains *gains = all + (call - equivalent_calls);

                if (gains->worth == WORTH_NOTHING)
                        continue;

                _cleanup_free_ char *text = strv_join(&gains->texts, ", and ");
                bool warn = call->usual && !search->has_evidence ?
                        !wider_bypass && is_only_bypass_of_network(search, gains, all) :
                        gains->worth >= (wider_bypass ? WORTH_MUCH : WORTH_SOME);
                _cleanup_(bypass_done) Bypass bypass = {
                        .undone = gains->undone,
                        .finding = { .status = warn ? STATUS_WARN : STATUS_INFO,
                                     .code = call->code,
                                     .name = "second_road",
                                     .directive = gains->undone->key },
                        .seen = xformat("through %s, the service can %s", call->through, text),
                        .fix = call->call_to_deny ?
                                xformat("Add SystemCallFilter=~%s%s as the last such line%s",
                                        call->call_to_deny, sandbox_eperm_suffix(search->sandbox),
                                        call->fix) :
                                xstrdup(call->fix),
                };
                bypass_report(search, &bypass);
        }

        FOREACH_ELEMENT(gains, all)
                strv_done(&gains->texts);
}
