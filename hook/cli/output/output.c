/* SPDX-License-Identifier: MIT */

/* Picks the formatter for --output=. */

#include "output.h"
#include "json.h"
#include "prometheus.h"
#include "sarif.h"

void results_print(Output output, const Results *results) {
        switch (output) {
        case OUTPUT_JSON:
                json_print_results(results);
                break;
        case OUTPUT_PROMETHEUS:
                prometheus_print_results(results);
                break;
        case OUTPUT_SARIF:
                sarif_print_results(results);
                break;
        default:
                break;
        }
}
