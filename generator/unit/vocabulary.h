/* SPDX-License-Identifier: MIT */
#pragma once

/* Space-separated names that are valid somewhere, so that they are not taken for typos. */

/* Keys of [Service] that are not sandbox directives. */
extern const char other_service_keys[];

/* Those that only [Socket] has. */
extern const char other_socket_keys[];

/* Calls that the build's kernel headers may lack: newer ones, and those of other architectures. */
extern const char foreign_system_calls[];

/* A name that ends in ":VERSION" needs that systemd. */
extern const char architecture_names[];
extern const char file_system_names[];

/* "CAP_CHOWN", or the number where libcap has no name. */
char *capability_name(int capability);
