/* SPDX-License-Identifier: MIT */

/* Finds why it has not: no reload, a masked generator, a full /run. */

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "gate-state.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/gate/kernel-command-line.h"
#include "hook/files/changes.h"

#define GENERATOR_NAME PROGRAM_NAME "-generator"

char *explain_idle_generator(Scope scope) {
        FOREACH_STRING(base, "/run", "/etc", "/usr/local/lib", "/usr/lib", "/lib") {
                _cleanup_free_ char *path = xformat("%s/systemd/%s-generators/" GENERATOR_NAME, base,
                                                    scope == SCOPE_USER ? "user" : "system");
                struct stat st;

                if (stat(path, &st) < 0)
                        continue;
                if (S_ISCHR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size == 0))
                        return xformat("the generator is masked by %s. Remove that", path);
                if (S_ISREG(st.st_mode) && (st.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
                        return NULL;
        }
        return xstrdup("the generator is not installed, or not executable. Install " PROGRAM_NAME " again");
}

static char *explain_full_directory(Scope scope) {
        _cleanup_free_ char *dir = scope_runtime_dir(scope);
        struct statvfs st;

        if (statvfs(dir, &st) < 0)
                return NULL;

        /* A gate takes a directory and a file, below a directory of the manager's. */
        bool no_inodes = st.f_files > 0 && st.f_ffree < 3;
        bool no_space = st.f_blocks > 0 && st.f_bfree == 0;
        return no_inodes || no_space ?
                xformat("%s is out of %s, so the generator cannot write the gate. Free some", dir,
                        no_inodes ? "inodes" : "space") :
                NULL;
}

static char *explain_weaker_gate(const Subject *subject, uint64_t load_usec, GateState *state) {
        const char *scope = scope_option(subject->scope);
        _cleanup_free_ char *cause = explain_idle_generator(subject->scope);
        Changes changes;

        state->needs_reload = !cause;
        cause = cause ?: explain_full_directory(subject->scope);
        if (cause)
                return xformat("not %s: %s, and then run \"systemctl%s daemon-reload\".",
                               state->gated == MODE_NO ? "gated" : "enforced", cause, scope);

        changes_read(subject, &changes);
        if (changes.edit_usec < load_usec)
                return xformat(
                        "not %s: the generator did not write its gate at the last reload, as happens when "
                        "it is masked or when /run is out of space or inodes. See \"journalctl -b --grep "
                        "generator\", and then run \"systemctl%s daemon-reload\".",
                        state->gated == MODE_NO ? "gated" : "enforced", scope);

        if (state->gated != MODE_NO)
                return NULL;
        return xformat("not gated: it opted in after the last reload. Run \"systemctl%s daemon-reload\".",
                       scope);
}

static char *explain_difference(const Subject *subject, const OptIn *opt_in, uint64_t load_usec,
                                GateState *state) {
        const char *scope = scope_option(subject->scope);

        if (state->gated < state->asked) {
                if (state->gated == kernel_command_line_mode(""))
                        return xformat("%s by systemd.sandbox_check= on the kernel command line. Boot "
                                       "without that.",
                                       state->gated == MODE_NO ?
                                               "not gated: the check is switched off" :
                                               "not enforced: the check is held to warn mode");

                if (path_is_generated(opt_in->line->path))
                        return xformat("not gated: it asks for the check in %s, a generated file, which no "
                                       "generator can see. Run \"" PROGRAM_NAME "%s enable%s %s\".",
                                       opt_in->line->path, scope, state->asked == MODE_WARN ? " --warn" : "",
                                       subject->id);

                char *text = explain_weaker_gate(subject, load_usec, state);
                if (text)
                        return text;
        }

        state->needs_reload = true;
        return xformat("still gated in mode %s, as at the last reload. Run \"systemctl%s daemon-reload\".",
                       mode_to_string(state->gated), scope);
}

void gate_state_read(const Subject *subject, const ManagerView *view, GateState *ret) {
        _cleanup_(gate_file_done) GateFile gate = { 0 };
        OptIn opt_in = { 0 };

        opt_in_parse(&subject->text, &opt_in);
        if (subject->gate)
                (void) gate_file_read(subject->gate, &gate);

        bool lacks_gate = gate.is_late && !(view && manager_view_takes_gate(view, subject->id, &gate));
        *ret = (GateState){ .asked = opt_in.mode, .gated = lacks_gate ? MODE_NO : gate.mode };

        if (ret->asked != ret->gated)
                ret->problem = explain_difference(subject, &opt_in, view ? view->load_usec : 0, ret);
        else if (ret->gated != MODE_NO) {
                _cleanup_free_ char *cause = explain_idle_generator(subject->scope);

                if (cause)
                        ret->problem = xformat("going to lose its gate at the next reload: %s.", cause);
        }
}

void gate_state_done(GateState *state) {
        free(state->problem);
}
