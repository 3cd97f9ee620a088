/* SPDX-License-Identifier: MIT */

/* Which mount rule decides a path, and which line it comes from. */

#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/mount-rules.h"
#include "tap.h"

#define WRITE (RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS | RULE_IMPLICIT)
#define EXECUTE (RULE_INACCESSIBLE | RULE_NOEXEC | RULE_EXEC)
#define CONTENT (RULE_INACCESSIBLE | RULE_REPLACES)

typedef struct Case {
        const char *lines; /* They begin at line 2. */
        const char *path;
        unsigned kinds;
        const char *decided; /* "KEY PATH[ entry ENTRY][ at FILE:LINE][ by KEY]" */
} Case;

/* clang-format off */
static const Case by_name[] = {
        { "NoNewPrivileges=yes", "/usr", RULE_ANY, "none" },
        { "ProtectSystem=yes", "/usr/bin/x", WRITE, "ProtectSystem /usr at a.service:2" },
        { "ProtectSystem=yes", "/usr2", WRITE, "none" },
        { "ProtectSystem=yes", "/etc", WRITE, "none" },
        { "ProtectSystem=yes\nProtectSystem=full", "/etc", WRITE, "ProtectSystem /etc at a.service:3" },

        /* What a setting implies */
        { "User=a\nDynamicUser=yes", "/var/lib/x/y", WRITE, "ProtectSystem / at a.service:3 by DynamicUser" },
        { "DynamicUser=yes\nProtectSystem=strict", "/var/lib/x/y", WRITE, "ProtectSystem / at a.service:3" },
        { "DynamicUser=yes", "/home/a", WRITE, "ProtectHome /home at a.service:2 by DynamicUser" },
        { "DynamicUser=yes\nStateDirectory=x", "/var/lib/x/y", WRITE, "- /var/lib/x" },
        { "ReadOnlyPaths=/\nProtectProc=invisible", "/run/x", WRITE, "- /run" },

        /* The deepest decides, unless it is below an inaccessible path. */
        { "ProtectSystem=strict\nReadWritePaths=/a -/var/lib\nReadWritePaths=/b", "/var/lib/x", WRITE, "ReadWritePaths /var/lib entry /var/lib at a.service:3" },
        { "ReadOnlyPaths=/var/lib/x\nReadWritePaths=/var\nReadOnlyPaths=/b", "/var/lib/x/y", WRITE, "ReadOnlyPaths /var/lib/x entry /var/lib/x at a.service:2" },
        { "ReadOnlyPaths=/a\nReadOnlyPaths=\nReadOnlyPaths=/b", "/a", WRITE, "none" },
        { "ProtectHome=yes\nReadWritePaths=/home/a", "/home/a/b", WRITE, "ProtectHome /home at a.service:2" },
        { "ProtectHome=yes\nReadWritePaths=/home/a", "/home/a/b", RULE_WRITABLE, "ReadWritePaths /home/a entry /home/a at a.service:3" },
        { "ProtectHome=tmpfs\nBindPaths=/srv:/home/a", "/home/a/b", CONTENT, "BindPaths /home/a entry /home/a at a.service:3" },
        { "NoExecPaths=/\nExecPaths=/usr\nReadOnlyPaths=/usr/bin", "/usr/bin/x", EXECUTE, "ExecPaths /usr entry /usr at a.service:3" },

        /* Two rules on one path */
        { "ReadWritePaths=/a\nReadOnlyPaths=/a", "/a", WRITE, "ReadOnlyPaths /a entry /a at a.service:3" },
        { "ExecPaths=/a\nNoExecPaths=/a", "/a", EXECUTE, "NoExecPaths /a entry /a at a.service:3" },
        { "BindPaths=/a\nInaccessiblePaths=/a", "/a", CONTENT, "InaccessiblePaths /a entry /a at a.service:3" },
        { "TemporaryFileSystem=/a\nBindPaths=/b:/a", "/a", CONTENT, "BindPaths /a entry /a at a.service:3" },
        { "ReadWritePaths=/a\nBindPaths=/b:/a", "/a", WRITE, "BindPaths /a entry /a at a.service:3" },
        { "BindPaths=/b:/a\nReadOnlyPaths=/a", "/a", WRITE, "ReadOnlyPaths /a entry /a at a.service:3" },

        /* Under a root */
        { "RootDirectory=/r\nReadOnlyPaths=/a", "/a", WRITE, "none" },
        { "RootDirectory=/r\nReadOnlyPaths=+/a", "/a", WRITE, "ReadOnlyPaths /a entry /a at a.service:3" },
        { "RootDirectory=/r\nReadOnlyPaths=/r/a", "/a", WRITE, "ReadOnlyPaths /a entry /r/a at a.service:3" },
        { "RootDirectory=/r\nTemporaryFileSystem=/a", "/a", CONTENT, "TemporaryFileSystem /a entry /a at a.service:3" },
};

static const Case resolved[] = {
        { "ReadOnlyPaths=/link/a", "/real/a/b", WRITE, "ReadOnlyPaths /real/a entry /link/a at a.service:2" },
        { "ReadOnlyPaths=/link/a", "/link/a/b", WRITE, "none" },
        { "ReadWritePaths=/real\nReadOnlyPaths=/link", "/real", WRITE, "ReadOnlyPaths /real entry /link at a.service:3" },
        { "InaccessiblePaths=-/absent\nReadOnlyPaths=/", "/absent", WRITE, "ReadOnlyPaths / entry / at a.service:3" },
};
/* clang-format on */

static char *resolve(const MountRule *rule, _unused_ const void *userdata) {
        const char *rest = path_below(rule->named, "/link");

        if (streq(rule->named, "/absent"))
                return NULL;
        return rest ? path_join("/real", rest) : xstrdup(rule->named);
}

static char *describe(const Sandbox *s, const MountRule *rule) {
        Buffer b = { 0 };

        if (!rule)
                return xstrdup("none");

        const Source *source = rule->from ?
                setting_source(sandbox_get(s, rule->from), rule->entry ? rule->entry->path : NULL) :
                NULL;
        buffer_addf(&b, "%s %s", rule->from ? rule->from->key : "-", rule->path);
        if (rule->entry)
                buffer_addf(&b, " entry %s", rule->entry->path);
        if (source)
                buffer_addf(&b, " at %s:%u", source->file, source->line);
        if (rule->from && !isempty(sandbox_get(s, rule->from)->implied_by))
                buffer_addf(&b, " by %s", sandbox_get(s, rule->from)->implied_by);
        return buffer_finish(&b);
}

static void run_case(const Case *c, MountResolver resolver) {
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines),
                            *question = xformat("%s under %s", c->path, c->lines),
                            *description = escape_unprintable(question);
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(sandbox_done) Sandbox s = { 0 };
        _cleanup_(mount_rules_done) MountRules rules = { 0 };

        unit_text_parse(&text, "a.service", data, strlen(data));
        sandbox_from_text(&text,
                          &(UnitContext){ .name = "a.service", .scope = SCOPE_SYSTEM, .version = 257 }, &s);
        mount_rules_load_resolved(&s, resolver, /* userdata= */ NULL, &rules);
        is(describe(&s, mount_rules_decide(&rules, c->path, c->kinds)), c->decided, description);
}

int main(void) {
        FOREACH_ELEMENT(c, by_name)
                run_case(c, /* resolver= */ NULL);
        FOREACH_ELEMENT(c, resolved)
                run_case(c, resolve);
        return 0;
}
