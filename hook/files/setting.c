/* SPDX-License-Identifier: MIT */

/* Answers questions about single settings, for the verbs that copy or edit a unit. */

#include "setting.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/unit-name.h"

#define USER_NAME_MAX 31

void subject_read_sandbox(const Subject *subject, Sandbox *ret) {
        sandbox_from_text(&subject->text,
                          &(UnitContext){ .scope = subject->scope, .version = KNOWN_KEYS_VERSION }, ret);
}

bool key_shapes_sandbox(const char *key) {
        /* A list of what is harmless, so that a key from a newer systemd cannot act on the real service. */
        static const char companions[] =
                "BindLogSockets CPUAccounting CPUAffinity CPUQuotaPeriodSec CPUShares CacheDirectory "
                "CacheDirectoryMode ConfigurationDirectory ConfigurationDirectoryMode DefaultMemoryLow "
                "DefaultMemoryMin DelegateSubgroup DisableControllers ExtensionImagePolicy IOAccounting "
                "IPAccounting LogsDirectory LogsDirectoryMode MemoryAccounting MountAPIVFS MountImagePolicy "
                "Personality RootEphemeral RootHash RootHashSignature RootImageOptions RootImagePolicy "
                "RootVerity RuntimeDirectory RuntimeDirectoryMode RuntimeDirectoryPreserve Slice "
                "StateDirectory StateDirectoryMode SystemCallLog TasksAccounting";

        return directive_find(startswith(key, "Startup") ?: key) || word_in(key, companions);
}

char *setting_implied_user(const Sandbox *s, const char *id) {
        _cleanup_free_ char *name = service_name_prefix(id);

        if (!s->dynamic_user.on || s->user.on)
                return NULL;
        if (strlen(name) > USER_NAME_MAX || !in_charset(name, ALPHANUMERIC "_-") ||
            strchr(DIGITS "-", name[0]))
                return NULL;
        return TAKE(name);
}
