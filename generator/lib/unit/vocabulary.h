/* SPDX-License-Identifier: MIT */

/* Space-separated names that are valid somewhere, so that they are not taken for typos. */

#pragma once

/* Keys of [Unit] and [Install], but for conditions. */
extern const char unit_keys[];

/* Keys of [Service] that are not sandbox directives. */
extern const char other_service_keys[];

/* Those that only [Socket] has. */
extern const char other_socket_keys[];

/* A name that ends in ":VERSION" needs that systemd. */
extern const char architecture_names[];

/* "CAP_CHOWN", or the number where libcap has no name. */
char *capability_name(int capability);
