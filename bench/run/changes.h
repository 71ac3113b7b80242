/* Tells a person how two results differ. */
#ifndef BENCH_RUN_CHANGES_H
#define BENCH_RUN_CHANGES_H

#include "config/node.h"
#include "store/result.h"

#include <stdio.h>

const config_node *attribute_parse(arena *memory, const result *from, const char *name,
                                   failure *why);

/* Prints each file of the attribute `inputs` or `plugins` whose hash differs, and counts them. */
size_t print_changed_files(const result *a, const result *b, const char *attribute, FILE *out);

/* What differs in the configs, the files and the programs. */
void print_changed_origins(const result *a, const result *b, FILE *out);

/* Pairs the rows of the summaries by their dimensions, and lists the means that differ. */
typedef bool (*metric_filter)(void *context, const char *metric);
bool print_changed_means(const result *a, const result *b, metric_filter is_compared, void *context,
                         FILE *out, failure *why);

#endif
