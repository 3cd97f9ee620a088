/* SPDX-License-Identifier: MIT */

/* Reads the peer from a packet's headers. */

#pragma once

#include "ring.h"

static __always_inline void add_peer(Record *r, struct sk_buff *packet) {
        const uint8_t *head = BPF_CORE_READ(packet, head),
                      *ip = head + BPF_CORE_READ(packet, network_header);
        struct net_device *device = BPF_CORE_READ(packet, dev);
        uint8_t version = 0;

        bpf_probe_read_kernel(&version, 1, ip);
        r->family = version >> 4 == 4 ? AF_INET : AF_INET6;
        if (r->family == AF_INET)
                bpf_probe_read_kernel(r->address, 4, ip + (r->is_incoming ? 12 : 16));
        else
                bpf_probe_read_kernel(r->address, 16, ip + (r->is_incoming ? 8 : 24));
        if (r->socket_protocol == IPPROTO_TCP || r->socket_protocol == IPPROTO_UDP)
                bpf_probe_read_kernel(&r->port, 2,
                                      head + BPF_CORE_READ(packet, transport_header) +
                                              (r->is_incoming ? 0 : 2));
        bpf_probe_read_kernel_str(r->interface, sizeof r->interface, device->name);
}
