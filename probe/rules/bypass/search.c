/* SPDX-License-Identifier: MIT */

#include "search.h"
#include "generator/lib/basic/path.h"

static Answer know_nothing(_unused_ Evidence *e, _unused_ const Question *q) {
        return (Answer){ .result = -EUNSEEN };
}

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

void search_init(Search *search, const Sandbox *s, Evidence *e, Report *report) {
        static Evidence none = { .ask = know_nothing };

        *search = (Search){ .sandbox = s, .evidence = e ?: &none, .has_evidence = e, .report = report };
        search->credentials = find_credentials(s, search->evidence);
        call_filter_load(s, &search->filter);
        rule_list_load(s, &search->rules);
}

void search_done(Search *search) {
        rule_list_done(&search->rules);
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

static const char *skip_var_of_run(const char *simple) {
        return path_below(simple, "/var/run") ? simple + strlen("/var") : simple;
}

char *path_without_var_run(const char *path) {
        _cleanup_free_ char *simple = path_simplify(path);

        return xstrdup(skip_var_of_run(simple));
}

bool settings_hide(const Search *search, const char *path, const char *bind_target) {
        FOREACH_ARRAY(rule, search->rules.rules, search->rules.n_rules) {
                if (!(rule->kind & (RULE_INACCESSIBLE | RULE_TMPFS | RULE_BIND)))
                        continue;

                const char *covered = skip_var_of_run(rule->path);
                if (path_below(path, covered) &&
                    (rule->kind == RULE_INACCESSIBLE || !bind_target || !path_below(bind_target, covered)))
                        return true;
        }
        return false;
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
