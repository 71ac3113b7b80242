/* The config's `published`: a paper's numbers, to stand beside ours. */
#ifndef BENCH_REPORT_ANALYSIS_PUBLISHED_H
#define BENCH_REPORT_ANALYSIS_PUBLISHED_H

#include "report/select/filter.h"
#include "report/select/schema.h"

typedef struct {
    const char *metric;
    const char *written; /* as it was published */
    double value;        /* NaN if that is no number */
    const config_node *where;
    filter *filters; /* on `summary`; the first is for the metric */
    size_t filter_count;
} published_value;

typedef struct {
    const char *source;
    published_value *values;
    size_t count;
    size_t summary_rows;
} published_list;

/* `node` may be NULL. `summary` may be NULL when only checking. */
bool published_read(arena *memory, const config_node *node, const schema *meaning,
                    const table *summary, published_list *found, failure *why);

/* The value for a row of `summary`; NULL if there is none. */
const published_value *published_find(const published_list *self, size_t row);

#endif
