/* SPDX-License-Identifier: MIT */

/* An event as one line of text, so that it can be judged again later. */

#pragma once

#include "event.h"
#include "generator/lib/basic/strv.h"

char *event_format(const Event *event);

/* The strings go to the pool. */
int event_parse(const char *text, Event *ret, Strv *pool);
