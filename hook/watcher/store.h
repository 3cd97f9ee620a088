/* SPDX-License-Identifier: MIT */

/* What the watcher knows of its service, and the files and journal entries that come of it. */

#pragma once

#include "hook/watch/usage/usage.h"
#include "keep.h"

/* A file that could not be read is never written, and then its path is NULL. */
typedef struct Store {
        const char *unit;
        int lock_fd;

        KeptDenials denials;
        char *denials_path;
        int denials_error; /* of the last write */
        KeptNews news;

        Usage usage;
        char *record_path;
        int record_error;
        uint64_t record_msec; /* when it was last written */
} Store;

/* Waits while another instance watches the same service. These say why they failed. */
int store_open(const char *unit, Store *ret);
void store_done(Store *store);

/* Logs the news, and writes what has changed of the denials. */
void store_save_denials(Store *store, const Policy *policy);
void store_publish_counts(const Store *store, const Policy *policy);
void store_save_record(Store *store);

void store_log(const Store *store, int priority, const char *format, ...) _printf_(3, 4);
