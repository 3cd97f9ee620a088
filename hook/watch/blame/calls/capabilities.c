/* SPDX-License-Identifier: MIT */

/* Follows a capability from the user or the program to the process. */

#include <linux/capability.h>
#include <linux/securebits.h>
#include <sys/stat.h>

#include "capabilities.h"
#include "generator/lib/model/no-new-privileges.h"
#include "settings.h"

/* What these are wanted for often lies within the service's own user namespace. */
static const uint64_t may_do_in_namespace =
        CAPABILITY(CAP_SETPCAP) | CAPABILITY(CAP_SYS_ADMIN) | CAPABILITY(CAP_SYS_CHROOT);

/* What a set-user-ID program, or one with file capabilities, is to get. */
static uint64_t capabilities_of_program(const Blame *b, const Event *e) {
        const Actor *actor = &e->actor;

        /* Without no_new_privs it was root, and has given that up. */
        if ((actor->program_mode & S_ISUID) && actor->program_uid == 0)
                return actor->no_new_privs ? UINT64_MAX : 0;
        return e->program ? ask(b->outside, ASK_FILE_CAPABILITIES, e->program).value : 0;
}

static bool root_is_powerless(const Sandbox *s) {
        return s->secure_bits.on && (s->secure_bits.number & SECBIT_NOROOT);
}

uint64_t capabilities_without_sandbox(const Blame *b, const Event *e) {
        const Setting *ambient = &b->sandbox->ambient_capabilities;
        const Actor *actor = &e->actor;

        /* Root may also have given them all up by itself. */
        if (actor->uid == 0)
                return actor->capabilities != 0 || actor->bounding_set == 0 ||
                                root_is_powerless(b->sandbox) ?
                        UINT64_MAX :
                        0;

        /* A worker that root has started loses the ambient ones. */
        return (has_private_users(b, e) ? 0 : actor->capabilities) | capabilities_of_program(b, e) |
                (ambient->on && !sandbox_credentials(b->sandbox).root_user &&
                                 b->sandbox->scope == SCOPE_SYSTEM ?
                         ambient->number :
                         0);
}

uint64_t capabilities_lost(const Blame *b, const Event *e) {
        return capabilities_without_sandbox(b, e) & ~(has_private_users(b, e) ? 0 : e->actor.capabilities);
}

static bool bounding_set_lacks(const Sandbox *s, const void *mask) {
        return s->capability_bounding_set.on &&
                !(s->capability_bounding_set.number & *(const uint64_t *) mask);
}

static char *describe_lack(uint64_t capabilities, const char *seen) {
        _cleanup_free_ char *names = mask_describe(DIRECTIVE_capability_bounding_set, capabilities);

        return xformat("lacks %s and %s", names, seen);
}

static void blame_bounding_lines(const Sandbox *s, uint64_t capabilities, uint64_t switched_off,
                                 const char *seen, Denials *denials) {
        const DirectiveId id = DIRECTIVE_capability_bounding_set;
        const char *first_line = NULL;
        uint64_t denied = 0;

        for (uint64_t bit = 1; bit != 0; bit <<= 1) {
                if (!(capabilities & bit) || !bounding_set_lacks(s, &bit))
                        continue;

                /* The value has already lost what a switch drops, so only the lines tell. */
                const char *line = line_that_denies(s, id, bounding_set_lacks, &bit);
                if (line || !(switched_off & bit)) {
                        denied |= bit;
                        first_line = first_line ?: line;
                }
        }
        if (denied == 0)
                return;

        _cleanup_free_ char *lack = describe_lack(denied, seen);
        denial_change_mask(denials_add(denials, CODE_CAPABILITY_DROPPED, id, first_line, "%s", lack),
                           CHANGE_ALLOW, id, denied);
}

void blame_bounding_set(const Blame *b, uint64_t capabilities, const char *call, const char *seen,
                        Denials *denials) {
        uint64_t switched_off = 0;

        FOREACH_ELEMENT(effect, side_effects) {
                uint64_t dropped = effect->capabilities & capabilities;

                if (dropped == 0 || !side_effect_applies(effect, b->sandbox))
                        continue;

                switched_off |= dropped;
                if (side_effect_has_call(effect, call, b->sandbox->version))
                        continue; /* Its filter has the blame already. */

                _cleanup_free_ char *lack = describe_lack(dropped, seen);
                denial_switch_off(
                        denials_add(denials, CODE_CAPABILITY_DROPPED, effect->of, NULL, "%s", lack),
                        b->sandbox, effect, "", dropped);
        }
        blame_bounding_lines(b->sandbox, capabilities, switched_off, seen, denials);
}

Denial *blame_no_new_privileges(const Blame *b, const char *seen, Denials *denials) {
        const Setting *setting = &b->sandbox->no_new_privileges;
        Sandbox without = *b->sandbox;

        without.no_new_privileges.on = false;
        const Directive *filter = no_new_privileges_implied_by(&without);
        if (!setting->on && !filter)
                return NULL;

        Denial *denial = setting->on ?
                denials_add(denials, CODE_NO_NEW_PRIVILEGES, DIRECTIVE_no_new_privileges, NULL, "%s", seen) :
                denials_add(denials, CODE_NO_NEW_PRIVILEGES, (DirectiveId) (filter - directives), NULL,
                            "%s; for this user, a seccomp filter implies NoNewPrivileges=", seen);

        if (b->sandbox->dynamic_user.on)
                denial->advice = xstrdup(
                        "Replace DynamicUser=, which implies NoNewPrivileges=, with a user of its own.");
        else if (filter)
                denial->advice = xformat(
                        "Give the service what the program needs with AmbientCapabilities= or "
                        "SupplementaryGroups=, or remove %s= and every other setting that filters calls%s.",
                        filter->key, setting->on ? ", and NoNewPrivileges=" : "");
        else
                denial_add_change(denial, CHANGE_SET, "NoNewPrivileges", "no");
        return denial;
}

Denial *blame_private_users(const char *seen, Denials *denials) {
        Denial *denial =
                denials_add(denials, CODE_USER_NAMESPACE, DIRECTIVE_private_users, NULL, "%s", seen);

        denial_add_change(denial, CHANGE_SET, "PrivateUsers", "no");
        return denial;
}

bool blame_capability(const Blame *b, const Event *e, unsigned capability, const char *seen,
                      Denials *denials) {
        const uint64_t bit = CAPABILITY(capability);
        const Actor *actor = &e->actor;
        const size_t n = denials->n;

        if (!(capabilities_lost(b, e) & bit))
                return false;

        _cleanup_free_ char *lack = describe_lack(bit, seen),
                            *name = mask_describe(DIRECTIVE_capability_bounding_set, bit),
                            *inside = xformat("cannot use %s on the host and %s", name, seen);

        /* A command with "+" has the whole set. */
        if (!(actor->bounding_set & bit))
                blame_bounding_set(b, bit, "", seen, denials);
        if (has_private_users(b, e) && ((actor->capabilities | ~may_do_in_namespace) & bit))
                blame_private_users(inside, denials);
        if (actor->capabilities & bit)
                return denials->n > n;

        if (actor->uid == 0 && root_is_powerless(b->sandbox))
                denial_change_mask(denials_add(denials, CODE_CAPABILITY_DROPPED, DIRECTIVE_secure_bits,
                                               "noroot", "%s", lack),
                                   CHANGE_ALLOW, DIRECTIVE_ambient_capabilities, bit);
        else if (actor->uid != 0 && actor->no_new_privs && (capabilities_of_program(b, e) & bit))
                blame_no_new_privileges(b, lack, denials);
        return denials->n > n;
}
