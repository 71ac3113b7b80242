/* Figures and tables, from a result alone. Nothing here knows a kind of experiment. */
#ifndef BENCH_REPORT_PRESENTATION_H
#define BENCH_REPORT_PRESENTATION_H

#include "store/result.h"

#include <stdio.h>

/* The config keys that only present a result, and that this folder reads: title, note, figures,
 * tables, published and style. Changing them recomputes nothing. */

/* Checks those keys before any work. `config` has the lines of the user's file, and `planned` has
 * the attributes of the coming result but no tables. */
struct config_node;
bool presentation_check(const struct config_node *config, const result *planned, failure *why);

/* Writes every figure and table of the config, or the kind's figures, into `folder`. */
bool presentation_draw(const result *from, const char *folder, size_t threads, failure *why);

/* The kind's headline table, to `out`; and the warnings on its bounds and winners. */
bool presentation_headline(const result *from, FILE *out, failure *why);

#endif
