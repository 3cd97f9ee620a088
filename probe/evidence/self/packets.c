/* SPDX-License-Identifier: MIT */

/* Trying the network filters. No packet leaves the loopback device, and no port is taken. */

#include <arpa/inet.h>
#include <sys/socket.h>

#include "answers.h"
#include "generator/lib/basic/fileio.h"

#define PORT_DISCARD 9

typedef union SocketAddress {
        struct sockaddr_in in;
        struct sockaddr_in6 in6;
} SocketAddress;

static SocketAddress socket_address(const char *text, uint16_t port) {
        SocketAddress a = { .in6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) } };

        if (inet_pton(AF_INET6, text, &a.in6.sin6_addr) <= 0 && inet_pton(AF_INET, text, &a.in.sin_addr) > 0)
                a.in.sin_family = AF_INET;
        return a;
}

int try_send(const char *address) {
        SocketAddress to = socket_address(address, PORT_DISCARD), own;
        socklen_t size = sizeof(own);

        _cleanup_close_ int fd =
                TRY_CALL(SYS_socket, to.in.sin_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        int r = fd;

        /* Tied to the device, the packet stays on it whatever its address. */
        if (r >= 0 && to.in.sin_family == AF_INET && !startswith(address, "127."))
                r = TRY_CALL(SYS_setsockopt, fd, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof("lo"));

        /* This sends nothing. It gets a port without bind(), which may be filtered. */
        if (r >= 0)
                r = TRY_CALL(SYS_connect, fd, &to, sizeof(to));
        if (r >= 0)
                r = TRY_CALL(SYS_getsockname, fd, &own, &size);
        if (r < 0)
                return r == -EPERM ? -EACCES : r; /* That is no dropped packet. */

        to.in.sin_port = own.in.sin_port;
        r = TRY_CALL(SYS_sendto, fd, "", 0L, 0, &to, sizeof(to));
        return MIN(r, 0);
}

int try_bind(int family, int protocol, uint16_t port) {
        /* Set aside for documentation. The filter runs before the kernel finds that it is not ours. */
        SocketAddress address = socket_address(family == AF_INET ? "192.0.2.251" : "2001:db8::fb", port);

        _cleanup_close_ int fd = TRY_CALL(
                SYS_socket, family, (protocol == IPPROTO_TCP ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC, 0);
        if (fd < 0)
                return fd == -EPERM ? -EACCES : fd;

        int r = TRY_CALL(SYS_bind, fd, &address, sizeof(address));
        return r == -EFILTERED || r == -EPERM ? r : 0;
}
