/* SPDX-License-Identifier: MIT */

/* Capabilities, and the other attributes that a process takes through execve(). */

#include <inttypes.h>

#include <linux/securebits.h>

#include "index.h"
#include "probe/rules/conflicts.h"

/* The hook takes the names from libcap. The probe cannot link it: its constructor calls prctl() before
 * main(), which a unit's filter may kill for. */
static char *name_capabilities(const Check *c, uint64_t set) {
        const Strv *names = &c->host->capabilities;
        Buffer b = { 0 };

        for (unsigned i = 0; i < 64; i++)
                if (capability_in(set, i))
                        buffer_addf(&b, "%s%s", b.length > 0 ? " " : "",
                                    i < names->n ? names->items[i] : "(unnamed)");
        return buffer_finish(&b);
}

static bool read_set(Check *c, Topic topic, uint64_t *ret) {
        Answer set = ask(c->evidence, topic, NULL);

        if (set.result < 0 && !c->unverified)
                check_unverified(c, set.result, "cannot read the capabilities");
        *ret = set.value;
        return set.result >= 0;
}

void expect_capability_dropped(Check *c, unsigned capability) {
        uint64_t bounding;

        if (!read_set(c, ASK_BOUNDING_SET, &bounding) || !capability_in(bounding, capability))
                return;

        _cleanup_free_ char *name = name_capabilities(c, UINT64_C(1) << capability);
        check_not_enforced(c, "%s is still in the bounding set", name);
}

void check_capability_bounding_set(Check *c) {
        size_t n_known = c->host->capabilities.n;
        uint64_t dropped = ~c->setting->number, bounding;

        if (n_known < 64)
                dropped &= (UINT64_C(1) << n_known) - 1;
        if (!read_set(c, ASK_BOUNDING_SET, &bounding))
                return;

        _cleanup_free_ char *extra = name_capabilities(c, bounding & dropped);
        if (dropped == 0)
                check_restricts_nothing(c, "every capability is kept");
        else if (!isempty(extra))
                check_not_enforced(c, "the bounding set still has %s", extra);
        else
                check_pass(c, "the bounding set keeps %d of the kernel's %zu capabilities",
                           __builtin_popcountll(bounding), n_known);
}

void check_ambient_capabilities(Check *c) {
        uint64_t listed = c->setting->number, bounding, ambient;

        if (!read_set(c, ASK_BOUNDING_SET, &bounding) || !read_set(c, ASK_AMBIENT_SET, &ambient))
                return;

        uint64_t wanted = ambient_capabilities_wanted(c->sandbox, bounding, c->host->capabilities.n);
        _cleanup_free_ char *missing = name_capabilities(c, wanted & ~ambient);
        _cleanup_free_ char *extra = name_capabilities(c, ambient & ~listed);

        _cleanup_free_ char *withheld =
                name_capabilities(c, wanted & ~bounding & c->host->withheld_capabilities);
        if (!isempty(withheld)) {
                check_fail(c, CODE_HOST_CONTAINER, "Give the container the capability, or remove it here.",
                           "the service does not get %s", withheld);
                return;
        }

        if (c->evidence->running && !isempty(missing) &&
            (!process_predates_line(c) ||
             (wanted & ~ask(c->evidence, ASK_EFFECTIVE_SET, NULL).value) == 0)) {
                check_info(c, "%s is no longer ambient, which a process may see to itself", missing);
                return;
        }

        if (!isempty(extra) && process_predates_line(c))
                check_not_enforced(c, "the service gets %s as well", extra);
        else if (wanted & ~bounding)
                fail_ambient_outside_bounding_set(c, missing);
        else if (!isempty(missing))
                check_not_enforced(c, "the service does not get %s", missing);
        else if (!isempty(extra))
                check_warn(c, CODE_CHANGED_OUTSIDE, NULL,
                           "the service gets %s as well, from PAM or the manager", extra);
        else
                check_pass(c, "the service has the ambient capabilities listed, and no other");

        /* The text rules speak of PrivateUsers=. A user's manager also makes such a namespace unasked. */
        if (c->n_problems == 0 && process_has_own_namespace(c, "user") > 0 && !c->sandbox->private_users.on)
                check_warn(c, CODE_GRANT_LOST,
                           "Run it outside a user namespace if it needs them for the host's ports, clock or "
                           "files.",
                           "they count only inside the service's own user namespace");
}

void check_no_new_privileges(Check *c) {
        Answer flag = ask(c->evidence, ASK_NO_NEW_PRIVS, NULL);

        if (flag.result < 0)
                check_unverified(c, flag.result, "cannot read no_new_privs");
        else if (flag.value == 0)
                check_not_enforced(c, "no_new_privs is not set");
        else
                check_pass(c, "no_new_privs is set");
}

void check_secure_bits(Check *c) {
        uint64_t wanted = c->setting->number & ~(uint64_t) SECBIT_KEEP_CAPS;
        Answer bits = ask(c->evidence, ASK_SECURE_BITS, NULL);

        if (wanted == 0)
                check_restricts_nothing(c, "execve() clears keep-caps, so the service never sees it");
        else if (bits.result < 0)
                check_unverified(c, bits.result, "cannot read the secure bits");
        else if (wanted & ~bits.value)
                check_not_enforced(c, "the secure bits are 0x%x, which lacks some of 0x%" PRIx64,
                                   (unsigned) bits.value, wanted);
        else
                check_pass(c, "the secure bits 0x%" PRIx64 " are set", wanted);
}

void check_umask(Check *c) {
        uint64_t wanted = c->setting->number & 0777;
        Answer mask = ask(c->evidence, ASK_UMASK, NULL);

        if (mask.result < 0)
                check_unverified(c, mask.result, "cannot read the umask");
        else if (mask.value == wanted)
                check_pass(c, "the umask is %04" PRIo64, wanted);
        else if (c->evidence->running && (mask.value & wanted) == wanted)
                check_pass(c, "the umask is %04" PRIo64 ", stricter than %04" PRIo64, mask.value, wanted);
        else if (c->evidence->running && !process_predates_line(c))
                check_warn(c, CODE_SELF_CHANGED, codes[CODE_SELF_CHANGED].fix,
                           "the process has changed its umask from %04" PRIo64 " to %04" PRIo64, wanted,
                           mask.value);
        else
                check_not_enforced(c, "the umask is %04o, not %04" PRIo64, (unsigned) mask.value, wanted);
}

void check_keyring_mode(Check *c) {
        Answer keyring = ask(c->evidence, ASK_KEYRING, NULL);
        bool has_user_keyring = keyring.result > 0;

        if (keyring.result < 0)
                check_unverified(c, keyring.result, "cannot read the session keyring");
        else if (keyring.value == 0 || keyring.value == c->host->session_keyring)
                check_fail(c, CODE_NO_KEYRING,
                           "Raise kernel.keys.maxkeys, or let the manager call keyctl().",
                           "the service has no session keyring of its own");
        else if (has_user_keyring == streq(c->setting->word, "shared"))
                check_pass(c, "the session keyring is new, and %s the user's",
                           has_user_keyring ? "links to" : "does not link to");
        else if (c->sandbox->has_pam)
                check_warn(c, CODE_CHANGED_OUTSIDE, NULL, "PAM replaced the session keyring");
        else
                check_not_enforced(c, "the session keyring %s the user's",
                                   has_user_keyring ? "links to" : "does not link to");
}

void check_manager_behaviour(Check *c) {
        check_info(c, "loaded as \"%s\"; it is the manager's behaviour, which no process can test",
                   c->setting->word);
}
