/* SPDX-License-Identifier: MIT */

/* An empty SupplementaryGroups= reads like "no groups", but systemd always adds those of the user. */

#include <inttypes.h>

#include "kept-groups.h"

#define OVERFLOW_ID 65534

static char *name_group(const Run *run, uint64_t id) {
        if (id == OVERFLOW_ID && run->sandbox->private_users.on)
                return xstrdup("what PrivateUsers= shows as nogroup");

        FOREACH_ARRAY(known, run->host->ids, run->host->n_ids)
                if (known->is_group && known->id == id)
                        return xstrdup(known->name);
        return xformat("group %" PRIu64, id);
}

void warn_of_kept_groups(Run *run) {
        const Directive *d = directives + DIRECTIVE_supplementary_groups;
        const Source *line = &run->sandbox->empty_groups;
        _cleanup_(strv_done) Strv ids = { 0 }, names = { 0 };

        if (line->line == 0)
                return;

        _cleanup_(answer_done) Answer groups = ask(run->evidence, ASK_GROUPS, NULL);
        uint64_t primary = ask(run->evidence, ASK_GID, NULL).value, id;

        strv_split(&ids, groups.text ?: "", " ");
        STRV_FOREACH(word, &ids)
                if (parse_u64(*word, 10, &id) >= 0 && id != primary) {
                        _cleanup_free_ char *name = name_group(run, id);

                        strv_add_unique(&names, name);
                }
        if (names.n == 0)
                return;

        _cleanup_free_ char *list = strv_join(&names, ", ");
        report_add(run->report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_GROUPS_KEPT,
                               .name = d->name,
                               .directive = d->key,
                               .file = line->file,
                               .line = line->line,
                               .fix = codes[CODE_GROUPS_KEPT].fix },
                   "an empty value drops none of the user's own groups, so the service is still in %s",
                   list);
}
