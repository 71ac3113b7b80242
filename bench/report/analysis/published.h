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
} published_value;

typedef struct {
    const char *source;
    published_value *values;
    size_t count;
} published_list;

/* `node` may be NULL. */
bool published_read(arena *memory, const config_node *node, const schema *meaning,
                    published_list *found, failure *why);

#endif
