/* SPDX-License-Identifier: MIT */

/* The probe's own credentials, limits and keyring. */

#include <linux/capability.h>
#include <linux/keyctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "answers.h"

#define GROUPS_MAX 65536

static int ask_kernel_for_capabilities(uint64_t *bounding, uint64_t *ambient, uint64_t *effective) {
        struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
        struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };

        if (TRY_CALL(SYS_capget, &header, data) >= 0)
                *effective = (uint64_t) data[1].effective << 32 | data[0].effective;

        for (long capability = 0; capability < 64; capability++) {
                int r = TRY_CALL(SYS_prctl, PR_CAPBSET_READ, capability);
                if (r < 0)
                        return r == -EINVAL ? 0 : r;

                *bounding |= (uint64_t) r << capability;
                if (TRY_CALL(SYS_prctl, PR_CAP_AMBIENT, (long) PR_CAP_AMBIENT_IS_SET, capability, 0L, 0L) >
                    0)
                        *ambient |= UINT64_C(1) << capability;
        }
        return 0;
}

static int ask_kernel(Topic topic) {
        if (topic == ASK_UMASK)
                return TRY_CALL(SYS_umask, 0077);
        return TRY_CALL(SYS_prctl, topic == ASK_SECCOMP_MODE ? PR_GET_SECCOMP : PR_GET_NO_NEW_PRIVS, 0L, 0L,
                        0L, 0L);
}

void read_own_state(Answer state[static ASK_EFFECTIVE_SET + 1]) {
        _cleanup_(answer_done) Answer status = answer_text("/proc/self/status");

        for (Topic topic = ASK_NO_NEW_PRIVS; topic <= ASK_EFFECTIVE_SET; topic++) {
                state[topic] = answer_from_status(status.text, topic);
                if (state[topic].result >= 0 || topic >= ASK_BOUNDING_SET)
                        continue;

                int r = ask_kernel(topic);
                state[topic] = (Answer){ .result = MIN(r, 0), .value = (uint64_t) MAX(r, 0) };
        }

        if (state[ASK_BOUNDING_SET].result < 0)
                state[ASK_BOUNDING_SET].result = state[ASK_AMBIENT_SET].result =
                        state[ASK_EFFECTIVE_SET].result =
                                ask_kernel_for_capabilities(&state[ASK_BOUNDING_SET].value,
                                                            &state[ASK_AMBIENT_SET].value,
                                                            &state[ASK_EFFECTIVE_SET].value);
}

Answer own_groups(void) {
        _cleanup_free_ gid_t *groups = xrealloc(NULL, GROUPS_MAX, sizeof(gid_t));
        Buffer b = { 0 };

        int n = TRY_CALL(SYS_getgroups, GROUPS_MAX, groups);
        if (n < 0)
                return (Answer){ .result = n };

        FOREACH_ARRAY(group, groups, (size_t) n)
                buffer_addf(&b, "%s%u", b.length > 0 ? " " : "", *group);
        return (Answer){ .text = buffer_finish(&b) };
}

Answer own_limit(int resource) {
        struct rlimit limit = { 0 };

        int r = TRY_CALL(SYS_prlimit64, 0, resource, NULL, &limit);
        return (Answer){ .result = r, .value = limit.rlim_max, .soft = limit.rlim_cur };
}

static bool key_is_named(long key, const char *prefix) {
        char description[256] = "";

        if (TRY_CALL(SYS_keyctl, KEYCTL_DESCRIBE, key, description, sizeof(description) - 1) < 0)
                return false;

        const char *name = strrchr(description, ';');
        return name && startswith(name + 1, prefix);
}

Answer own_keyring(void) {
        int32_t links[64];
        bool has_user_keyring = false;

        int session = TRY_CALL(SYS_keyctl, KEYCTL_GET_KEYRING_ID, (long) KEY_SPEC_SESSION_KEYRING, 0L);
        int size = session < 0 ? session :
                                 TRY_CALL(SYS_keyctl, KEYCTL_READ, (long) session, links, sizeof(links));
        if (size < 0)
                return (Answer){ .result = size };

        FOREACH_ARRAY(link, links, (size_t) size <= sizeof(links) ? (size_t) size / sizeof(*link) : 0)
                has_user_keyring = has_user_keyring || key_is_named(*link, "_uid.");

        return (Answer){ .result = has_user_keyring,
                         .value = key_is_named(session, "_ses") ? (uint64_t) session : 0 };
}
