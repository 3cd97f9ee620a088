/* SPDX-License-Identifier: MIT */

/* Tells a service that runs other people's commands by what it does and links. */

#include "rules.h"

char *why_sandbox_is_passed_on(const Profile *p) {
        const char *what;

        FOREACH_PROGRAM(program, p)
                if (program->role != ROLE_LIBRARY && program_imports(program, "pam_open_session") &&
                    program_imports(program, IMPORTS_OF_EXECUTING))
                        return xformat(
                                "runs commands in users' sessions: %s imports pam_open_session() and %s()",
                                program->path, program_imports(program, IMPORTS_OF_EXECUTING));

        if (p->sandbox.has_pam)
                return xstrdup("opens a user's session, by PAMName=");
        if (p->sandbox.delegate.on)
                return xstrdup("manages processes in cgroups of their own, by Delegate=");
        if ((what = profile_called(p, "pivot_root")))
                return xformat("sets up containers: it calls %s()", what);
        if ((what = profile_used(p, PATH_WRITE, "/proc/self/loginuid /dev/ptmx /dev/pts/ptmx")))
                return xformat("gives commands a login or a terminal: it opens %s", what);
        if (p->starts_as_root && profile_has(p, NAME_TRAIT, "user-shell"))
                return xstrdup("runs a shell as a regular user");
        if ((what = profile_used(p, PATH_EXECUTE, "/var/spool/*")))
                return xformat("runs the jobs that it is given, such as %s", what);
        return NULL;
}
