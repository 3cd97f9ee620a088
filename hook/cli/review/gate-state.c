/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "gate-state.h"
#include "generator/gate/gate.h"
#include "generator/gate/layout.h"
#include "generator/gate/rescue.h"
#include "hook/cli/options.h"

static char *explain(const Subject *subject, const OptIn *opt_in, Mode gated) {
        const char *scope = scope_option(subject->scope);

        if (gated == kernel_command_line_mode("") && gated < opt_in->mode)
                return xformat("%s by systemd.sandbox_check= on the kernel command line. Boot without that.",
                               gated == MODE_NO ? "not gated: the check is switched off" :
                                                  "not enforced: the check is held to warn mode");

        if (opt_in->line && path_is_generated(opt_in->line->path))
                return xformat("not gated: it asks for the check in %s, a generated file, which no "
                               "generator can see. Run \"" PROGRAM_NAME "%s enable%s %s\".",
                               opt_in->line->path, scope, opt_in->mode == MODE_WARN ? " --warn" : "",
                               subject->id);

        if (gated == MODE_NO && access(LIBEXEC_DIR "/generator", X_OK) < 0)
                return xformat("not gated: the generator is not installed. Run \"make install\", and then "
                               "\"systemctl%s daemon-reload\".",
                               scope);

        if (gated == MODE_NO)
                return xformat(
                        "not gated: it opted in after the last reload. Run \"systemctl%s daemon-reload\".",
                        scope);
        return xformat("still gated in mode %s, as at the last reload. Run \"systemctl%s daemon-reload\".",
                       mode_to_string(gated), scope);
}

void gate_state_read(const Subject *subject, GateState *ret) {
        _cleanup_(opt_in_done) OptIn opt_in = { 0 };

        opt_in_parse(&subject->text, &opt_in);
        *ret = (GateState){ .asked = opt_in.mode,
                            .gated = subject->gate ? gate_read_mode(subject->gate) : MODE_NO };
        if (ret->asked != ret->gated)
                ret->problem = explain(subject, &opt_in, ret->gated);
}

void gate_state_done(GateState *state) {
        free(state->problem);
}
