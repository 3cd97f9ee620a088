/* SPDX-License-Identifier: MIT */

/* Sets up a search for bypasses, and reports one. */

#include "search.h"
#include "generator/lib/basic/path.h"

static Credentials find_credentials(const Sandbox *s, Evidence *e) {
        Credentials c = sandbox_credentials(s);
        Answer uid = ask(e, ASK_UID, NULL), effective = ask(e, ASK_EFFECTIVE_SET, NULL);

        if (uid.result >= 0)
                c.root_user = uid.value == 0;

        /* In a user namespace they count for nothing outside. */
        if (effective.result >= 0 && !s->private_users.on && s->scope == SCOPE_SYSTEM)
                c.capabilities = effective.value;
        else if (!c.root_user && !s->ambient_capabilities.on)
                c.capabilities = 0;
        return c;
}

char *path_without_var_run(const char *path) {
        _cleanup_free_ char *simple = path_simplify(path);

        return xstrdup(path_below(simple, "/var/run") ? simple + strlen("/var") : simple);
}

static char *resolve_var_run(const MountRule *rule, _unused_ const void *userdata) {
        return path_without_var_run(rule->named);
}

void search_init(Search *search, const Sandbox *s, Evidence *e, Report *report) {
        *search = (Search){
                .sandbox = s, .evidence = e ?: &evidence_none, .has_evidence = e, .report = report
        };
        search->credentials = find_credentials(s, search->evidence);
        call_filter_load(s, &search->filter);
        mount_rules_load_resolved(s, resolve_var_run, /* userdata= */ NULL, &search->rules);
}

void search_done(Search *search) {
        mount_rules_done(&search->rules);
        mount_table_done(&search->mounts);
}

const MountTable *search_mounts(Search *search) {
        char *text;

        if (!search->mounts.text)
                mount_table_parse(ask_text(search->evidence, ASK_MOUNTS, NULL, &text) >= 0 ? text :
                                                                                             xstrdup(""),
                                  &search->mounts);
        return &search->mounts;
}

bool settings_hide(const Search *search, const char *path, const char *bind_target) {
        const MountRule *rule = mount_rules_decide(&search->rules, path, RULE_INACCESSIBLE | RULE_REPLACES);

        return rule &&
                (rule->kind == RULE_INACCESSIBLE || !bind_target || !path_below(bind_target, rule->path));
}

void bypass_done(Bypass *bypass) {
        free(bypass->path);
        free(bypass->seen);
        free(bypass->fix);
}

void bypass_report(const Search *search, const Bypass *bypass) {
        if (!bypass->undone)
                return;

        const Source *source = setting_source(sandbox_get(search->sandbox, bypass->undone), NULL);
        Finding f = bypass->finding;

        f.path = bypass->path;
        f.fix = bypass->fix;
        if (source) {
                f.file = source->file;
                f.line = source->line;
        }
        report_add(search->report, &f, "%s", bypass->seen);
}
