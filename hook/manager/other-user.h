/* SPDX-License-Identifier: MIT */

/* Lets root work with the manager of another user. */

#pragma once

#include "session.h"

/* Appends the UIDs of the running user managers that have a service. */
void users_with_service(const char *name, Strv *ret);

/* From now on, SCOPE_USER means the manager of this user, given by name or UID. This replaces $HOME,
 * $XDG_RUNTIME_DIR and their like, and says why it failed. */
int other_user_open_session(const char *user, Session *ret);

/* In between, files are opened with that user's rights, and %U and %G are that user's. Whatever may write
 * to the user's directories belongs there. These do nothing unless there is such a user. */
void other_user_enter(void);
void other_user_leave(void);
