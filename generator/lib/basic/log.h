/* SPDX-License-Identifier: MIT */

/* A program's own errors and warnings, as opposed to findings. */

#pragma once

#include "log-target.h"
#include "macro.h"

/* Returns -|error|, which is also what %m stands for. Control characters in the result are escaped. */
int log_full_errno(int priority, int error, const char *format, ...) _printf_(3, 4);

#define log_error_errno(error, ...) log_full_errno(LOG_ERR, error, __VA_ARGS__)
#define log_warning_errno(error, ...) log_full_errno(LOG_WARNING, error, __VA_ARGS__)
#define log_error(...) ((void) log_full_errno(LOG_ERR, 0, __VA_ARGS__))
#define log_warning(...) ((void) log_full_errno(LOG_WARNING, 0, __VA_ARGS__))
#define log_info(...) ((void) log_full_errno(LOG_INFO, 0, __VA_ARGS__))
