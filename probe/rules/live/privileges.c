/* SPDX-License-Identifier: MIT */

/* Capabilities, and the other attributes that a process takes through execve(). */

#include <inttypes.h>
#include <linux/keyctl.h>
#include <linux/securebits.h>
#include <sys/prctl.h>

#include "checks.h"

/* The hook takes the names from libcap. The probe cannot link it: its constructor calls prctl() before
 * main(), which a unit's filter may kill for. */
static char *name_capabilities(const Check *c, uint64_t set) {
        const Strv *names = table_row(&c->plan->host, "Capabilities");
        Buffer b = { 0 };

        for (unsigned i = 0; i < 64; i++)
                if (capability_in(set, i))
                        buffer_addf(&b, "%s%s", b.length > 0 ? " " : "",
                                    i < names->n ? names->items[i] : "(unnamed)");
        return buffer_finish(&b);
}

static bool capabilities_are_known(Check *c) {
        if (c->process->capabilities_error < 0 && !c->unverified)
                check_unverified(c, c->process->capabilities_error, "cannot read the capabilities");
        return c->process->capabilities_error == 0;
}

void expect_capability_dropped(Check *c, unsigned capability) {
        if (!capabilities_are_known(c) || !capability_in(c->process->bounding, capability))
                return;

        _cleanup_free_ char *name = name_capabilities(c, UINT64_C(1) << capability);
        check_fail(c, NULL, "%s is still in the bounding set", name);
}

void check_capability_bounding_set(Check *c) {
        size_t n_known = table_row(&c->plan->host, "Capabilities")->n;
        uint64_t dropped = ~table_get_u64(c->loaded, c->directive->key);

        if (n_known < 64)
                dropped &= (UINT64_C(1) << n_known) - 1;
        if (!capabilities_are_known(c))
                return;

        _cleanup_free_ char *extra = name_capabilities(c, c->process->bounding & dropped);
        if (dropped == 0)
                check_info(c, "every capability is kept");
        else if (!isempty(extra))
                check_fail(c, NULL, "the bounding set still has %s", extra);
        else
                check_pass(c, "the bounding set keeps %d of the kernel's %zu capabilities",
                           __builtin_popcountll(c->process->bounding), n_known);
}

void check_ambient_capabilities(Check *c) {
        uint64_t listed = table_get_u64(c->loaded, c->directive->key), wanted = listed;
        size_t n_known = table_row(&c->plan->host, "Capabilities")->n;

        if (!capabilities_are_known(c))
                return;

        /* An inverted list means "whatever else there is". */
        if (capability_in(listed, 62))
                wanted &= c->process->bounding;
        else if (n_known < 64)
                wanted &= (UINT64_C(1) << n_known) - 1;

        _cleanup_free_ char *missing = name_capabilities(c, wanted & ~c->process->ambient);
        _cleanup_free_ char *extra = name_capabilities(c, c->process->ambient & ~listed);

        if (!isempty(missing))
                check_fail(c,
                           wanted & ~c->process->bounding ?
                                   "Keep it in CapabilityBoundingSet=, and remove any Protect*= or "
                                   "PrivateDevices= that drops it." :
                                   NULL,
                           "the service does not get %s", missing);
        else if (!isempty(extra))
                check_warn(c, "", "the service gets %s as well, from PAM or the manager", extra);
        else
                check_pass(c, "the service has the ambient capabilities listed, and no other");

        if (c->n_problems == 0 && has_own_namespace(c->plan, "user") > 0)
                check_warn(c,
                           "Remove PrivateUsers= if the service needs them for the host's ports, clock or "
                           "files.",
                           "they count only inside the service's own user namespace");
}

void check_no_new_privileges(Check *c) {
        if (c->process->no_new_privs < 0)
                check_unverified(c, c->process->no_new_privs, "cannot read no_new_privs");
        else if (c->process->no_new_privs == 0)
                check_fail(c, NULL, "no_new_privs is not set");
        else
                check_pass(c, "no_new_privs is set");
}

void check_secure_bits(Check *c) {
        uint64_t wanted = table_get_u64(c->loaded, c->directive->key) & ~(uint64_t) SECBIT_KEEP_CAPS;
        int bits = TRY_CALL(SYS_prctl, PR_GET_SECUREBITS, 0L, 0L, 0L, 0L);

        if (wanted == 0)
                check_info(c, "execve() clears keep-caps, so the service never sees it");
        else if (bits < 0)
                check_unverified(c, bits, "cannot read the secure bits");
        else if (wanted & ~(uint64_t) bits)
                check_fail(c, NULL, "the secure bits are 0x%x, which lacks some of 0x%" PRIx64,
                           (unsigned) bits, wanted);
        else
                check_pass(c, "the secure bits 0x%" PRIx64 " are set", wanted);
}

void check_umask(Check *c) {
        uint64_t wanted = table_get_u64(c->loaded, c->directive->key) & 0777;

        if (c->process->umask < 0)
                check_unverified(c, c->process->umask, "cannot read the umask");
        else if ((uint64_t) c->process->umask == wanted)
                check_pass(c, "the umask is %04" PRIo64, wanted);
        else
                check_fail(c, NULL, "the umask is %04o, not %04" PRIo64, (unsigned) c->process->umask,
                           wanted);
}

static bool key_is_named(long key, const char *prefix) {
        char description[256] = "";

        if (TRY_CALL(SYS_keyctl, KEYCTL_DESCRIBE, key, description, sizeof(description) - 1) < 0)
                return false;

        const char *name = strrchr(description, ';');
        return name && startswith(name + 1, prefix);
}

void check_keyring_mode(Check *c) {
        int32_t links[64];
        bool has_user_keyring = false;

        if (!STR_IN_SET(c->value, "private", "shared")) {
                check_unknown_value(c);
                return;
        }

        int session = TRY_CALL(SYS_keyctl, KEYCTL_GET_KEYRING_ID, (long) KEY_SPEC_SESSION_KEYRING, 0L);
        int size = session < 0 ? session :
                                 TRY_CALL(SYS_keyctl, KEYCTL_READ, (long) session, links, sizeof(links));
        if (size < 0) {
                check_unverified(c, size, "cannot read the session keyring");
                return;
        }

        FOREACH_ARRAY(link, links, (size_t) size <= sizeof(links) ? (size_t) size / sizeof(*link) : 0)
                has_user_keyring = has_user_keyring || key_is_named(*link, "_uid.");

        if (!key_is_named(session, "_ses") ||
            (uint64_t) session == table_get_u64(&c->plan->host, "SessionKeyring"))
                check_fail(c, "Raise kernel.keys.maxkeys, or let the manager call keyctl().",
                           "the service has no session keyring of its own");
        else if (has_user_keyring == streq(c->value, "shared"))
                check_pass(c, "the session keyring is new, and %s the user's",
                           has_user_keyring ? "links to" : "does not link to");
        else if (!isempty(table_get(c->loaded, "PAMName")))
                check_warn(c, "", "PAM replaced the session keyring");
        else
                check_fail(c, NULL, "the session keyring %s the user's",
                           has_user_keyring ? "links to" : "does not link to");
}

void check_manager_behaviour(Check *c) {
        check_info(c, "loaded as \"%s\"; it is the manager's behaviour, which no process can test",
                   c->value);
}
