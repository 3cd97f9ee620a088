/* SPDX-License-Identifier: MIT */

/* How the probe answers each topic. */

#pragma once

#include "probe/evidence/calls.h"

/* process.c */
void read_own_state(Answer state[static ASK_EFFECTIVE_SET + 1]);
Answer own_groups(void);
Answer own_limit(int resource);
Answer own_keyring(void);

/* files.c */
Answer answer_text(const char *path);
Answer answer_file(const char *path, int flags);
Answer answer_mount_flags(const char *path);
int try_access(const char *path, int mode);
int try_open(const char *path);
bool may_write_in(const char *path);
Answer list_devices(void);

/* trials.c */
int try_call(const char *name, const uint64_t arguments[static 4]);
int try_privileged_call(const char *name);
Answer try_denied_calls(const Sandbox *s, bool thorough);
int try_foreign_call(const Sandbox *s, const char *abi);
int try_write_execute(void);
int try_io_uring(void);

/* peers.c */
Answer list_peers(const char *original);
Answer peer_mounts(const char *pid);

/* packets.c */
int try_send(const char *address);
int try_bind(int family, int protocol, uint16_t port);
