/* SPDX-License-Identifier: MIT */

/* How D-Bus messages become structs. A child process answers over a socket pair, with systemd's signatures
 * and with some that no systemd has. */

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/layout.h"
#include "hook/manager/loaded-unit.h"
#include "tap.h"

#define ZERO UINT64_C(0)
#define RUN(code, status) UINT64_C(10), ZERO, UINT64_C(20), ZERO, 7, code, status
#define OWN_PLAN "/run/" PLAN_DIR_NAME "/a.service"

static int append_service(sd_bus_message *m) {
        /* clang-format off */
        return sd_bus_message_append(m, "a{sv}", 18,
                "ExecStartPre", "a(sasbttttuii)", 1, "/bin/old", 1, "/bin/old", false, RUN(0, 0),
                "ExecStartPreEx", "a(sasasttttuii)", 2,
                        "/bin/own", 2, "/bin/own", STAMP_OPTION "own", 1, "ignore-failure", RUN(CLD_EXITED, 0),
                        "/probe", 2, "/probe", STAMP_OPTION "gate", 0, RUN(CLD_EXITED, 1),
                "ExecStartEx", "a(sasasttttuii)", 2,
                        "/bin/a", 1, "/bin/a", 1, "privileged", RUN(0, 0),
                        "/bin/b", 1, "/bin/b", 0, RUN(0, 0),
                "NRestarts", "u", 3,
                "Novelty", "a{sd}", 1, "x", 0.5,
                "PrivateTmp", "b", true,
                "PrivateTmpEx", "s", "disconnected",
                "ProtectClock", "d", 0.5,
                "OOMScoreAdjust", "i", -500,
                "LimitNOFILE", "t", UINT64_C(200),
                "LimitNOFILESoft", "t", UINT64_C(100),
                "StartupMemoryMax", "t", UINT64_C(5),
                "MemoryMax", "t", UINT64_C(9),
                "RestrictAddressFamilies", "(bas)", true, 2, "AF_UNIX", "AF_INET",
                "BindReadOnlyPaths", "a(ssbt)", 2, "/a", "/b", true, ZERO, OWN_PLAN, OWN_PLAN, true, ZERO,
                "StateDirectory", "as", 1, "a",
                "StateDirectoryMode", "u", 0750,
                "StateDirectorySymlink", "a(sst)", 1, "a", "b", UINT64_C(1));
        /* clang-format on */
}

static int answer(sd_bus_message *call) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        const char *name;
        int r;

        if (sd_bus_message_is_method_call(call, NULL, "GetAll")) {
                if ((r = sd_bus_message_new_method_return(call, &reply)) < 0 ||
                    (r = append_service(reply)) < 0)
                        return r;
                return sd_bus_send(NULL, reply, NULL);
        }

        r = sd_bus_message_read(call, "ss", NULL, &name);
        if (r < 0)
                return r;

        if (streq(name, "Version"))
                return sd_bus_reply_method_return(call, "v", "s", "v300.1-2");
        if (streq(name, "Job"))
                return sd_bus_reply_method_return(call, "v", "(uo)", 42, "/job");
        if (streq(name, "SubState"))
                return sd_bus_reply_method_return(call, "v", "s", "start-pre");
        if (streq(name, "InvocationID"))
                return sd_bus_reply_method_return(call, "v", "ay", 2, 0x0a, 0xff);
        if (streq(name, "ExecStartPre"))
                return sd_bus_reply_method_return(call, "v", "a(sasbttttuii)", 1, "/probe", 2, "/probe",
                                                  STAMP_OPTION "gate", true, RUN(CLD_EXITED, 1));
        return sd_bus_reply_method_errorf(call, SD_BUS_ERROR_UNKNOWN_PROPERTY, "no");
}

static sd_bus *open_bus(int fd, bool is_server) {
        sd_bus *bus;

        if (sd_bus_new(&bus) < 0 || sd_bus_set_fd(bus, fd, fd) < 0 ||
            sd_bus_set_server(bus, is_server, (sd_id128_t){ .bytes = { is_server } }) < 0 ||
            sd_bus_start(bus) < 0)
                abort();
        return bus;
}

/* Until the other end closes. */
static void serve(sd_bus *bus) {
        for (int r = 0; r >= 0;) {
                _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = NULL;

                r = sd_bus_process(bus, &call);
                if (call)
                        r = answer(call);
                else if (r == 0)
                        r = sd_bus_wait(bus, UINT64_MAX);
        }
}

static void test_loaded_unit(sd_bus *bus) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        const Sandbox *s = &unit.settings;

        if (!ok(loaded_unit_fetch_properties(bus, SCOPE_SYSTEM, "a.service", &unit) >= 0,
                "a property of an unknown name or type is no error"))
                return;

        ok(unit.version == 300 && unit.state.job == 42 && unit.state.sub_state == SUB_STATE_BEFORE_MAIN &&
                   unit.state.n_restarts == 3,
           "the version and the state");
        ok(streq(unit.fragment, "") && !s->umask.on, "what the manager lacks is empty, or off");
        ok(s->protect_clock.on && s->protect_clock.unknown, "a directive of an unknown type is not off");
        ok(streq(s->private_tmp.word, "disconnected"), "FooEx takes the place of Foo");
        ok((int64_t) s->oom_score_adjust.number == -500, "a negative number");
        ok(s->limit_nofile.number == 200 && s->limit_nofile.soft == 100, "a hard and a soft limit");
        ok(s->memory_max.number == 9 && s->memory_max.startup_number == 5,
           "a Startup*= value, also if it comes first");
        ok(s->restrict_address_families.allow_list && s->restrict_address_families.words.n == 2,
           "a list with a flag");
        ok(s->bind_read_only_paths.n_entries == 1 && streq(s->bind_read_only_paths.entries->path, "/b") &&
                   strv_contains(&s->own_binds, OWN_PLAN),
           "the gate's bind is set apart from the unit's");

        const LoadedDirectories *state = loaded_unit_directories(&unit, "StateDirectory");
        ok(strv_contains(&state->names, "a") && state->mode == 0750 && state->n_options == 1 &&
                   streq(state->options->link, "b") && state->options->read_only,
           "a directory with its mode and link");

        const LoadedCommand *probe = unit_state_probe(&unit.state);
        ok(unit.facts.n_start_commands == 2 && unit.facts.n_with_plus == 1 && unit.facts.n_with_bang == 0,
           "the prefixes of ExecStart=");
        ok(unit.state.exec_start_pre.n == 2 && probe && streq(probe->stamp, "gate"),
           "a command of the unit's own with " STAMP_OPTION " is not taken for the probe");
        ok(unit_state_was_refused(&unit.state), "the probe's exit status 1 is a refusal");
}

static void test_socket_state(sd_bus *bus) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        int r = unit_state_fetch(bus, "a.socket",
                                 UNIT_INVOCATION_ID | UNIT_RESULT | UNIT_N_RESTARTS | UNIT_EXEC_START_PRE,
                                 &state);
        ok(r >= 0 && streq(state.result, "") && state.n_restarts == 0, "a socket has had no restarts");
        ok(streq(state.invocation_id, "0aff"), "an invocation ID is in hex");

        const LoadedCommand *probe = unit_state_probe(&state);
        ok(probe && probe->pid == 7 && probe->start_usec == 10 && probe->exit_usec == 20,
           "a command's last run");
        ok(probe && probe->ignores_failure && !unit_state_was_refused(&state),
           "a probe with \"-\" refuses nothing");
}

int main(void) {
        int fds[2];

        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
                abort();

        pid_t server = fork();
        if (server < 0)
                abort();
        close(fds[server == 0 ? 0 : 1]);
        if (server == 0) {
                serve(open_bus(fds[1], /* is_server= */ true));
                _exit(0);
        }

        sd_bus *bus = open_bus(fds[0], /* is_server= */ false);
        test_loaded_unit(bus);
        test_socket_state(bus);
        manager_disconnect(&bus);
        return waitpid(server, NULL, 0) < 0;
}
