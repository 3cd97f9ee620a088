/* SPDX-License-Identifier: MIT */

/* Looks up what the hook noted about the host. */

#include "host.h"

const HostPath host_path_unknown = { .resolved = "" };

void host_done(Host *host) {
        free(host->paths);
        free(host->sources);
        free(host->hidden);
        free(host->ids);
        free(host->drivers);
        strv_done(&host->capabilities);
        strv_done(&host->limits_out_of_reach);
        strv_done(&host->owned);
        strv_done(&host->strings);
        *host = (Host){ 0 };
}

const HostPath *host_source(const Host *host, const char *path) {
        FOREACH_ARRAY(source, host->sources, host->n_sources)
                if (streq(source->path, path))
                        return source;
        return &host_path_unknown;
}

int has_own_namespace(Evidence *e, const Host *host, const char *type) {
        _cleanup_free_ char *path = xformat("/proc/self/ns/%s", type);
        FileId of_manager = host_source(host, path)->id;

        /* The manager is in none either: the kernel lacks the type. */
        if (of_manager.inode == 0)
                return 0;

        Answer own = ask(e, ASK_NAMESPACE, type);
        return own.result < 0 ? own.result : !same_file(own.file.id, of_manager);
}
