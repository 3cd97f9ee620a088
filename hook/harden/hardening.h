/* SPDX-License-Identifier: MIT */

/* What "harden --apply" did to a service, stored for a second run and for --revert. */

#pragma once

#include "exceptions.h"

typedef struct Hardening {
        char *drop_in;       /* its path. NULL if the service is not hardened. */
        char *text;          /* of that file, as it was written */
        char *former_opt_in; /* the text of the drop-in of "enable" before, or NULL */
        char *watcher_link;  /* NULL if the watcher was enabled already */

        /* How these went wrong even without the sandbox, or NULL. */
        char *reload_failure, *stop_failure;

        Exceptions exceptions;
} Hardening;

void hardening_done(Hardening *h);

char *hardening_path(const char *id);

/* As stored_file_read(). systemd-sandbox-check.harden(7) describes the lines. */
int hardening_read(const char *path, Hardening *ret, char **ret_why);
char *hardening_format(const Hardening *h);
