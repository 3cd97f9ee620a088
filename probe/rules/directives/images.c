/* SPDX-License-Identifier: MIT */

/* MountImages=, Extension*= and PrivateBPF=: file systems that the sandbox gets from elsewhere. */

#include "index.h"
#include "path-entries.h"

void check_mount_images(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        FOREACH_ENTRY(image, c->setting) {
                _cleanup_(place_done) Place place = { 0 };

                c->entry = image->source;
                c->path = image->path;
                place_inspect(c->tree, image->path, &place);

                if (grant_is_taken_away(c, image->path, &place))
                        continue;
                if (!place.mount)
                        check_unverified(c, c->tree->mounts_error, "cannot tell what is mounted on %s",
                                         image->path);
                else if (place.is_mount_point && !mount_is_self_bind(place.mount) && !place_is_hosts(&place))
                        strv_add(&tally.held, image->path);
                else if (image->optional)
                        check_warn(c, CODE_PATH_MISSING, "Create it before the start, or remove the entry.",
                                   "%s is not mounted, which its \"-\" allows", image->source);
                else
                        check_not_enforced(c, "%s is not mounted on %s", image->source, image->path);
        }

        tally_report(c, &tally, "covered by an image");
}

/* The hierarchy that has an overlay which the host lacks, or NULL. */
static const char *find_overlay(const Check *c) {
        FOREACH_STRING(path, "/usr", "/opt", "/etc") {
                _cleanup_(place_done) Place place = { 0 };

                place_inspect(c->tree, path, &place);
                if (place.is_mount_point && streq(place.mount->type, "overlay") &&
                    c->tree->own_namespace != 0 && !same_file(place.file.id, host_source(c->host, path)->id))
                        return path;
        }
        return NULL;
}

void check_extensions(Check *c) {
        const Setting *images = &c->sandbox->extension_images,
                      *directories = &c->sandbox->extension_directories;
        const char *overlay = find_overlay(c);
        size_t n_required = 0;

        FOREACH_ENTRY(entry, c->setting)
                n_required += !entry->optional;

        /* An extension without "-" that cannot be merged fails the start, so one overlay speaks for them
         * all. */
        if (c->tree->mounts_error < 0)
                check_unverified(c, c->tree->mounts_error, "cannot read the mounts");
        else if (!overlay && n_required > 0)
                check_not_enforced(c, "none of /usr, /opt and /etc has an extension over it");
        else if (!overlay)
                check_warn(c, CODE_PATH_MISSING, "Create it before the start, or remove the entry.",
                           "no extension is merged, which the \"-\" allows");
        else if (n_required == 0 && images->n_entries + directories->n_entries > 1)
                check_info(c, "%s has an overlay, which may lack any of the optional extensions", overlay);
        else
                check_pass(c, "%s has an overlay that the host lacks", overlay);
}

void check_private_bpf(Check *c) {
        _cleanup_(place_done) Place place = { 0 };

        c->path = "/sys/fs/bpf";
        place_inspect(c->tree, c->path, &place);

        if (place_is_masked(c->tree, &place) || place_is_absent(&place))
                check_info(c, "%s is not accessible at all", c->path);
        else if (place.error < 0)
                check_unverified(c, place.error, "cannot look at %s", c->path);
        else if (c->tree->own_namespace == 0 || place_is_hosts(&place))
                check_not_enforced(c, "%s is the host's", c->path);
        else
                check_pass(c, "%s is not the host's", c->path);
}
