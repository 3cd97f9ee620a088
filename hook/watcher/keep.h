/* SPDX-License-Identifier: MIT */

/* Decides which denials are news, how long each is a FAIL, and when one is mended. */

#pragma once

#include "hook/watch/diagnosis.h"
#include "kept-denials.h"

/* So many are kept for one directive, and as many again that are a FAIL in "status". */
#define KEPT_PER_DIRECTIVE 20

typedef struct Sighting {
        const Cause *cause;
        const char *event; /* as event_format() gives it, or NULL */
        const Sandbox *sandbox;
        bool service_failed;
} Sighting;

/* What is to be logged. */
typedef struct KeptNews {
        Report findings; /* before the waivers */
        Strv remarks;
} KeptNews;

void kept_news_done(KeptNews *news);

/* A cause is news the first time, and when it turns from a WARN into a FAIL. */
void keep_sighting(KeptDenials *kept, const Sighting *s, KeptNews *news);

/* The settings that a service runs with. */
typedef struct InForce {
        const char *unit;
        const Sandbox *sandbox;
        bool is_new_run; /* Otherwise only those of its cgroup can have changed. */
        Evidence *(*outside_for)(const Actor *actor, void *userdata);
        void *userdata;
} InForce;

/* The manager changes these for the processes that run. */
static inline bool directive_is_on_cgroup(const Directive *d) {
        return d && (d->mechanism == BY_CGROUP || d->mechanism == BY_BPF || d->mechanism == BY_LIBBPF);
}

/* Forgets the denials that the settings allow. */
void keep_unmended(KeptDenials *kept, const InForce *now, KeptNews *news);

/* A run of the service has got going, or has ended well. */
void keep_after_good_run(KeptDenials *kept, KeptNews *news);
