/* SPDX-License-Identifier: MIT */

/* Tells the settings that restrict a service from those that only grant or configure something. */

#include "confinement.h"
#include "generator/lib/policy/requirements/strictness.h"

/* A mount usually brings something in, and covers no more than the place that it needs. */
static bool mounts_confine(const Setting *mounts, bool read_only) {
        FOREACH_ENTRY(entry, mounts) {
                bool in_place = streq(entry->source, entry->path), top_level = !strchr(entry->path + 1, '/');

                if (in_place ? read_only && top_level : streq(entry->path, "/"))
                        return true;
        }
        return false;
}

static bool setting_confines(const Sandbox *s, DirectiveId id) {
        const Setting *setting = s->settings + id;

        switch (id) {
        case DIRECTIVE_bind_paths:
        case DIRECTIVE_bind_read_only_paths:
        case DIRECTIVE_mount_images:
                return mounts_confine(setting, /* read_only= */ id == DIRECTIVE_bind_read_only_paths);
        case DIRECTIVE_extension_images:
        case DIRECTIVE_private_mounts:
        case DIRECTIVE_mount_flags:
                return false;
        case DIRECTIVE_device_allow: /* It denies the devices that it does not list. */
                return true;
        case DIRECTIVE_ip_address_allow:
                return s->slice_denies_addresses;
        case DIRECTIVE_apparmor_profile:
                return !streq(setting->word, "unconfined");
        case DIRECTIVE_selinux_context:
                return !strstr(setting->word, ":unconfined_t") &&
                        !strstr(setting->word, ":unconfined_service_t");
        default:
                return directive_isolates(directives + id) && !directive_grants(directives + id);
        }
}

bool sandbox_confines(const Sandbox *s) {
        for (DirectiveId id = 0; id < _DIRECTIVE_MAX; id++)
                if (s->settings[id].on && setting_confines(s, id))
                        return true;
        return false;
}
