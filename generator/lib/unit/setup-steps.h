/* SPDX-License-Identifier: MIT */

/* The exit statuses with which systemd says that it could not set a command up. */

#pragma once

/* From the table in systemd.exec(5). */
typedef enum SetupStep {
        STEP_CHDIR = 200,
        STEP_EXEC = 203,
        STEP_LIMITS = 205,
        STEP_STDIN = 208,
        STEP_STDOUT = 209,
        STEP_CHROOT = 210,
        STEP_SECURE_BITS = 213,
        STEP_GROUP = 216,
        STEP_USER = 217,
        STEP_CAPABILITIES = 218,
        STEP_CGROUP = 219,
        STEP_STDERR = 222,
        STEP_PAM = 224,
        STEP_NETWORK = 225,
        STEP_NAMESPACE = 226,
        STEP_NO_NEW_PRIVILEGES = 227,
        STEP_SECCOMP = 228,
        STEP_SELINUX = 229,
        STEP_APPARMOR = 231,
        STEP_ADDRESS_FAMILIES = 232,
        STEP_RUNTIME_DIRECTORY = 233,
        STEP_SMACK = 236,
        STEP_KEYRING = 237,
        STEP_STATE_DIRECTORY = 238,
        STEP_CACHE_DIRECTORY = 239,
        STEP_LOGS_DIRECTORY = 240,
        STEP_CONFIGURATION_DIRECTORY = 241,
        STEP_CREDENTIALS = 243,
        STEP_BPF = 244,
} SetupStep;

/* Follows "systemd could not". */
const char *setup_step_describe(int status);
