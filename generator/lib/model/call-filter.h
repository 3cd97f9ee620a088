/* SPDX-License-Identifier: MIT */

/* What a sandbox's seccomp filter answers to each system call. */

#pragma once

#include "generator/lib/unit/system-calls.h"
#include "sandbox.h"

#define CALL_NUMBER_MAX 1024
#define ERRNO_MAX 4095

/* A filter's answer to a call: one of these, or an errno. */
enum {
        ANSWER_ALLOW = -1,
        ANSWER_KILL = -2,
};

/* What SystemCallFilter= asks for, by the numbers of this architecture. */
typedef struct CallFilter {
        bool allow_list;
        int denial; /* for the denied calls that have no answer of their own */
        int answers[CALL_NUMBER_MAX];
} CallFilter;

void call_filter_load(const Sandbox *s, CallFilter *ret);
int call_filter_answer(const CallFilter *f, int number);
bool call_filter_allows(const CallFilter *f, const char *name);

/* The answer to one call, which may be of another ABI. */
int sandbox_call_answer(const Sandbox *s, const char *name);

/* What follows a call's name on a line with "~", so that it fails with EPERM: ":EPERM", or else "". */
const char *sandbox_eperm_suffix(const Sandbox *s);

/* Whether the call is denied, and in a way that can be told from a call that the kernel lacks. */
bool call_filter_surely_denies(const CallFilter *f, const SystemCall *call);
