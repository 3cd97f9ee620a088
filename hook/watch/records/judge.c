/* SPDX-License-Identifier: MIT */

/* Gathers what those rules need to know of the command. */

#include "judge.h"
#include "generator/lib/unit/setup-steps.h"
#include "hook/watch/blame/start/start.h"

bool end_is_of_setup(const End *end) {
        return end->code == 0 || (end->code == CLD_EXITED && end->status >= EXIT_STATUS_OF_SYSTEMD);
}

void end_blame_setup(Watch *w, const RunLog *run, const End *end, Denials *denials) {
        const LoadedCommand *command = end->command;
        const char *dir = run->last.working_directory;
        const Blame b = watch_blame(w, &run->actor);

        /* A probe that cannot be executed is a refusal. */
        blame_start(&b,
                    &(FailedCommand){
                            .status = end->code != 0  ? end->status :
                                    end->is_of_mounts ? STEP_NAMESPACE :
                                                        STEP_EXEC,
                            .error = end->code != 0 ? end->error : 0,
                            .manager_uid = run->last.manager_uid,
                            .actor = run->actor,
                            .program = command && !command->stamp ? command->program : NULL,
                            .is_privileged = command && (command->prefix & PREFIX_PLUS),
                            .search_path = &run->last.search_path,
                            .working_directory = streq(dir, "~") ? run->home :
                                    dir[0] == '/'                ? dir :
                                                                   NULL,
                    },
                    denials);
}
