/* SPDX-License-Identifier: MIT */

/* Has a table of the steps and their settings, and knows what a user's manager cannot do. */

#include "settings.h"
#include "generator/lib/unit/setup-steps.h"

/* From this version on, a user's manager gives a service a user namespace if its mounts need one. */
#define IMPLIED_USER_NAMESPACE_VERSION 254

#define BOUNDING_SET_KEYS "PrivateDevices ProtectKernelModules ProtectKernelLogs ProtectClock"
#define DEVICE_KEYS "PrivateDevices DevicePolicy DeviceAllow"

/* Of a row's settings, the first that the unit has is named. */
typedef struct Step {
        int status;
        int error; /* if only one is the setting's doing */
        const char *keys;
        const char *advice;
        bool only_for_users;
} Step;

static const Step steps[] = {
        { STEP_NAMESPACE,
          .keys = "IPCNamespacePath RootImage RootDirectory MountImages ExtensionImages "
                  "ExtensionDirectories "
                  "TemporaryFileSystem BindPaths BindReadOnlyPaths PrivatePIDs DynamicUser "
                  "InaccessiblePaths "
                  "ReadWritePaths ReadOnlyPaths NoExecPaths ExecPaths PrivateDevices PrivateTmp ProtectProc "
                  "ProcSubset ProtectHome ProtectSystem ProtectKernelTunables ProtectKernelModules "
                  "ProtectKernelLogs ProtectControlGroups PrivateMounts PrivateIPC ProtectHostname "
                  "PrivateNetwork",
          .advice = "This or another of its mount settings is the reason. systemd's message in the journal "
                    "may name the path." },
        { STEP_CHROOT, .keys = "RootDirectory" },
        { STEP_NETWORK, .keys = "NetworkNamespacePath",
          .advice = "Create the namespace before the service starts." },
        { STEP_NETWORK, .keys = "PrivateNetwork" },
        { STEP_GROUP, EPERM, "SupplementaryGroups Group User", .only_for_users = true },
        { STEP_USER, EPERM, "User", .only_for_users = true },
        { STEP_USER, EACCES, "DynamicUser", .only_for_users = true },
        { STEP_USER, EPERM, .keys = "PrivateUsers" },
        { STEP_USER, EACCES, .keys = "PrivateUsers" },
        { STEP_USER, ENOSPC, .keys = "PrivateUsers" },
        { STEP_CAPABILITIES,
          .keys = "AmbientCapabilities CapabilityBoundingSet SecureBits " BOUNDING_SET_KEYS },
        { STEP_SECURE_BITS, .keys = "SecureBits AmbientCapabilities" },
        { STEP_NO_NEW_PRIVILEGES, .keys = "NoNewPrivileges" },
        { STEP_SECCOMP,
          .keys = "SystemCallFilter SystemCallArchitectures MemoryDenyWriteExecute RestrictNamespaces "
                  "RestrictRealtime RestrictSUIDSGID LockPersonality ProtectHostname "
                  "ProtectKernelTunables " BOUNDING_SET_KEYS,
          .advice = "This or another setting that needs seccomp is the reason. Let the host allow that, or "
                    "remove them." },
        { STEP_ADDRESS_FAMILIES, .keys = "RestrictAddressFamilies" },
        { STEP_BPF, .keys = "RestrictFileSystems" },
        { STEP_APPARMOR, .keys = "AppArmorProfile",
          .advice = "Load the profile before the service starts." },
        { STEP_SELINUX, .keys = "SELinuxContext" },
        { STEP_SMACK, .keys = "SmackProcessLabel" },
        { STEP_KEYRING, .keys = "KeyringMode" },
        { STEP_LIMITS,
          .keys = "LimitNOFILE LimitNPROC LimitMEMLOCK LimitRTPRIO LimitNICE LimitCORE LimitAS LimitDATA "
                  "LimitSTACK LimitFSIZE LimitCPU LimitRSS LimitLOCKS LimitSIGPENDING LimitMSGQUEUE "
                  "LimitRTTIME",
          .advice = "This or another limit is the reason. systemd's message in the journal names it." },
        /* The streams are opened outside the mounts, but inside the cgroup. */
        { STEP_STDIN, EPERM, DEVICE_KEYS, .advice = "Add the device of StandardInput= to DeviceAllow=." },
        { STEP_STDOUT, EPERM, DEVICE_KEYS, .advice = "Add the device of StandardOutput= to DeviceAllow=." },
        { STEP_STDERR, EPERM, DEVICE_KEYS, .advice = "Add the device of StandardError= to DeviceAllow=." },
#define PRIVATE_DIRECTORY(status, dir)                                              \
        {                                                                           \
                status, EEXIST, "DynamicUser",                                      \
                        .advice = "It keeps its directory in " dir                  \
                                  "/private, which must be root's with mode 0700. " \
                                  "Remove what is in the way of the link to it."    \
        }
        PRIVATE_DIRECTORY(STEP_STATE_DIRECTORY, "/var/lib"),
        PRIVATE_DIRECTORY(STEP_CACHE_DIRECTORY, "/var/cache"),
        PRIVATE_DIRECTORY(STEP_LOGS_DIRECTORY, "/var/log"),
        PRIVATE_DIRECTORY(STEP_RUNTIME_DIRECTORY, "/run"),
};

static bool lacks_user_namespace(const Sandbox *s, const FailedCommand *c, const Directive *d) {
        if (c->manager_uid == 0 || s->private_users.on)
                return false;
        if (c->status == STEP_NAMESPACE)
                return s->version < IMPLIED_USER_NAMESPACE_VERSION && c->error == EOPNOTSUPP;

        /* Ambient capabilities would be those of the namespace, which is not what the unit means. */
        return c->status == STEP_CAPABILITIES && d != directives + DIRECTIVE_ambient_capabilities &&
                (s->version < IMPLIED_USER_NAMESPACE_VERSION || !word_in(d->key, BOUNDING_SET_KEYS));
}

static void add_denial(const Sandbox *s, const FailedCommand *c, const Step *step, const Directive *d,
                       Denials *denials) {
        _cleanup_free_ char *reason = xstrdup(strerror(c->error));
        bool lacks_namespace = lacks_user_namespace(s, c, d);

        reason[0] |= 'a' - 'A';
        Denial *denial =
                denials_add(denials, CODE_SETTING_NOT_APPLIED, (DirectiveId) (d - directives), NULL,
                            "could not %s: %s%s", setup_step_describe(c->status), reason,
                            lacks_namespace ? ", as a user's manager needs a user namespace for that" : "");

        if (lacks_namespace)
                (void) denial_add_change(denial, CHANGE_SET, "PrivateUsers", "yes");
        else if (step->advice)
                denial->advice = xstrdup(step->advice);
        else if (d->syntax == SYNTAX_BOOLEAN || d == directives + DIRECTIVE_private_users)
                (void) denial_add_change(denial, CHANGE_SET, d->key, "no");
        else if (step->only_for_users ||
                 (c->manager_uid != 0 && d == directives + DIRECTIVE_ambient_capabilities))
                (void) denial_add_change(denial, CHANGE_SET, d->key, "");
        else
                denial->advice = xstrdup(codes[CODE_SETTING_NOT_APPLIED].fix);
}

void blame_settings(const Blame *b, const FailedCommand *c, Denials *denials) {
        FOREACH_ELEMENT(step, steps) {
                _cleanup_(strv_done) Strv keys = { 0 };

                if (step->status != c->status || (step->error != 0 && step->error != c->error) ||
                    (step->only_for_users && c->manager_uid == 0))
                        continue;

                strv_split(&keys, step->keys, " ");
                STRV_FOREACH(key, &keys) {
                        const Directive *d = directive_find(*key);
                        const Setting *setting = sandbox_get(b->sandbox, d);

                        if (setting->on && setting->n_sources > 0 && isempty(setting->implied_by)) {
                                add_denial(b->sandbox, c, step, d, denials);
                                return;
                        }
                }
        }
}
