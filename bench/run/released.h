/* What the results of release 1.0 hold. Whatever else today's have is no difference from those. */
#ifndef BENCH_RUN_RELEASED_H
#define BENCH_RUN_RELEASED_H

#include "store/result.h"

bool is_of_first_release(const result *self);

/* A NULL column asks for the table alone. */
bool first_release_had(const char *kind_name, const char *table_name, const char *column_name);
bool first_release_had_metric(const char *kind_name, const char *metric);

/* What makes a method that has been corrected since answer as it did then; NULL if it has not. */
const char *setting_as_first_released(const char *method_type);

#endif
