/* What the results of release 1.0 hold. Whatever else today's have is no difference from those. */
#ifndef BENCH_RUN_RELEASED_H
#define BENCH_RUN_RELEASED_H

#include "store/result.h"

bool is_of_first_release(const result *self);

/* A NULL column asks for the table alone. */
bool first_release_had(const char *kind_name, const char *table_name, const char *column_name);
bool first_release_had_metric(const char *kind_name, const char *metric);

/* A method that has been corrected since, and the setting with which it answers as it did then. */
typedef struct {
    const char *method, *key, *value;
} correction;

const correction *correction_of(const char *method_type); /* NULL if there is none */

#endif
