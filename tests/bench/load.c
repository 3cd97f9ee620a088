/* SPDX-License-Identifier: MIT */

/* load CONNECTIONS REQUESTS: asks the local port 80 for its page, so many times on each connection. */

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool get_page(int fd) {
        static const char request[] = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
        char reply[16384];
        size_t size = 0;

        if (write(fd, request, strlen(request)) < 0)
                return false;
        while (!memmem(reply, size, "</html>\n", 8)) {
                ssize_t n = read(fd, reply + size, sizeof reply - size);

                if (n <= 0)
                        return false;
                size += (size_t) n;
        }
        return memcmp(reply, "HTTP/1.1 200", 12) == 0;
}

int main(int argc, char **argv) {
        const struct sockaddr_in server = { AF_INET, htons(80), { htonl(INADDR_LOOPBACK) }, { 0 } };

        if (argc != 3)
                return 2;

        for (long i = strtol(argv[1], NULL, 10); i > 0; i--) {
                int fd = socket(AF_INET, SOCK_STREAM, 0);

                if (connect(fd, (const struct sockaddr *) &server, sizeof server) < 0)
                        return 1;
                for (long j = strtol(argv[2], NULL, 10); j > 0; j--)
                        if (!get_page(fd))
                                return 1;
                close(fd);
        }
        return 0;
}
