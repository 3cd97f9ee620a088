/* SPDX-License-Identifier: MIT */

/* An alarm that interrupts the probe, and a timer that kills it. */

#include <sys/time.h>
#include <time.h>

#include "probe/evidence/calls.h"
#include "time-limit.h"

#define GIVE_UP_SEC 20
#define DIE_SEC 25

static volatile sig_atomic_t *flag;

static void on_alarm(_unused_ int signal_number) {
        *flag = true;
}

static bool set_kill_timer(void) {
        struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL };
        int timer = 0;

        return TRY_CALL(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) >= 0 &&
                TRY_CALL(SYS_timer_settime, timer, 0, &(struct itimerspec){ .it_value.tv_sec = DIE_SEC },
                         NULL) >= 0;
}

void time_limit_set(volatile sig_atomic_t *expired) {
        flag = expired;

        /* Where the unit's filter allows only the alarm, the alarm itself has to end the probe. */
        if (may_call(SYS_rt_sigaction) && may_call(SYS_rt_sigreturn) && set_kill_timer())
                (void) sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
        (void) TRY_CALL(SYS_setitimer, ITIMER_REAL, &(struct itimerval){ .it_value.tv_sec = GIVE_UP_SEC },
                        NULL);
}
