/* SPDX-License-Identifier: MIT */

/* The sockets of well-known daemons, and whom each daemon obeys. */

#include "broker-table.h"

const Broker brokers[] = {
        /* The system's manager */
        { .socket = "/run/systemd/private", .obeys = OBEYS_ROOT, .always_there = true },
        { .socket = "/run/dbus/system_bus_socket",
          .obeys = OBEYS_ROOT,
          .always_there = true,
          .hide_directory = true },
        { .socket = "/run/systemd/io.systemd.Manager", .obeys = OBEYS_ROOT },
        { .socket = "/run/systemd/machine/io.systemd.Machine", .obeys = OBEYS_ROOT, .since = 258 },

        /* Containers and virtual machines */
        { .socket = "/run/docker.sock", .group = "docker" },
        { .socket = "/run/docker/containerd/containerd.sock", .hide_directory = true },
        { .socket = "/run/containerd/containerd.sock", .hide_directory = true },
        { .socket = "/run/k3s/containerd/containerd.sock", .hide_directory = true },
        { .socket = "/run/cri-dockerd.sock" },
        { .socket = "/run/crio/crio.sock", .hide_directory = true },
        { .socket = "/run/buildkit/buildkitd.sock", .hide_directory = true },
        { .socket = "/run/podman/podman.sock", .hide_directory = true },
        { .socket = "/run/libvirt/libvirt-sock",
          .group = "libvirt",
          .obeys = OBEYS_ADMITTED,
          .hide_directory = true },
        { .socket = "/run/libvirt/virtqemud-sock",
          .group = "libvirt",
          .obeys = OBEYS_ADMITTED,
          .hide_directory = true },
        { .socket = "/run/libvirt/virtlxcd-sock",
          .group = "libvirt",
          .obeys = OBEYS_ADMITTED,
          .hide_directory = true },
        { .socket = "/var/lib/lxd/unix.socket", .group = "lxd" },
        { .socket = "/var/snap/lxd/common/lxd/unix.socket", .group = "lxd" },
        { .socket = "/var/lib/incus/unix.socket", .group = "incus-admin" },
        { .socket = "/run/incus/unix.socket", .group = "incus-admin" },

        /* Others that start programs as root */
        { .socket = "/run/snapd.socket", .obeys = OBEYS_ROOT },
        { .socket = "/run/supervisor.sock" },
        { .socket = "/run/fail2ban/fail2ban.sock", .hide_directory = true },

        /* The user's own */
        { .socket = "systemd/private", .always_there = true },
        { .socket = "bus", .always_there = true },
        { .socket = "systemd/io.systemd.Manager" },
        { .socket = "docker.sock" },
        { .socket = "podman/podman.sock", .hide_directory = true },
        { .socket = "buildkit/buildkitd.sock", .hide_directory = true },
        { .socket = "libvirt/libvirt-sock", .hide_directory = true },
        { .socket = "libvirt/virtqemud-sock", .hide_directory = true },

        /* A name that is looked up is data that leaves the machine. */
        { .socket = "/run/systemd/resolve/io.systemd.Resolve",
          .only_network = true,
          .hide_directory = true },
        { .socket = "/run/nscd/socket", .only_network = true, .hide_directory = true },
        { .socket = "/run/avahi-daemon/socket", .only_network = true, .hide_directory = true },
        { .socket = "/run/systemd/io.systemd.Import", .obeys = OBEYS_ROOT, .only_network = true },
        { .socket = "/run/tor/socks", .only_network = true, .hide_directory = true },
};
const size_t n_brokers = ELEMENTSOF(brokers);
