/* A figure or table as a config describes it, checked against the schema. */
#ifndef BENCH_REPORT_SELECT_SPEC_H
#define BENCH_REPORT_SELECT_SPEC_H

#include "report/select/subject.h"

typedef enum {
    SPEC_LINES,
    SPEC_BARS,
    SPEC_HEATMAP,
    SPEC_QUANTILES,
    SPEC_TREE,
    SPEC_TABLE
} spec_type;

enum {
    MAX_REFERENCES = 6,
    MAX_BESIDE = MAX_REFERENCES + 1,
    MAX_QUANTILES = 8
};

/* The dimensions that no table stores. */
#define METRIC "metric"
#define QUANTILE "quantile"

typedef struct {
    const char *written;
    const char *name; /* of an axis or a value; NULL for a plain number */
    double number;
    bool complement; /* 1 - name */
} reference;

typedef struct {
    const char *label; /* NULL for the usual one */
    bool log;
    double low, high; /* NaN to follow the data */
} axis_spec;

typedef struct {
    const config_node *node;
    const char *name;
    spec_type type;
    bool lenient; /* it is the kind's, and must suit any grid */
    const char *title, *note, *from;
    const config_node *where, *relative_to;
    name_list values; /* the metrics or columns that it shows */
    bool percent;
    house_style style; /* the subject's, with its own keys over it */

    bool best, bound_columns; /* of a table */
    int64_t digits;           /* 0 to follow the interval */

    const char *x, *y; /* y is a heat map's second dimension */
    const char *along, *marks;
    bool pareto, letters;
    name_list series, facet, rows, columns;
    reference references[MAX_REFERENCES];
    size_t reference_count;
    double quantiles[MAX_QUANTILES];
    size_t quantile_count;
    axis_spec horizontal, vertical;

    size_t max_cells; /* if not 0, spec_resolve thins the axes to so many combinations */

    /* Set by spec_resolve. */
    name_list helpers; /* metrics that it needs for x or a reference */
    name_list beside;  /* columns that it needs for a reference or for marks */
    name_list placed;  /* the dimensions that the layout names */
    name_list pinned;  /* dimensions to narrow to their first value */
    name_list thinned; /* axes */
    bool x_is_metric;
} spec;

typedef struct {
    spec *items;
    size_t count;
} spec_list;

/* Reads a map of named specs, or for a headline one table or a list. `node` may be NULL. */
bool specs_read(arena *memory, const subject *topic, const config_node *node, bool tables,
                bool lenient, spec_list *found, failure *why);
bool spec_read(arena *memory, const subject *topic, const config_node *node, bool is_table,
               spec *self, failure *why);

/* A table of these metrics of `summary`, with no name and no layout. */
spec spec_of_metrics(const subject *topic, name_list metrics, const config_node *where);

/* Checks its names and axes. For a lenient spec, failure means that it does not apply. */
bool spec_resolve(arena *memory, const schema *meaning, spec *self, failure *why);

/* Where item `index` of `count` lies, when they are spread evenly over `total`, ends included. */
static inline size_t spread_index(size_t index, size_t count, size_t total)
{
    return index ? (index * (total - 1) + (count - 1) / 2) / (count - 1) : 0;
}

/* What a level of QUANTILE is called. */
const char *quantile_word(arena *memory, double share);

/* "FILE:LINE: figure 'NAME': " and the message. */
void spec_failure_set(failure *why, const spec *self, const char *format, ...) PRINTF_LIKE(3);
#define spec_fail(why, self, ...) (spec_failure_set(why, self, __VA_ARGS__), (bool)false)

/* A warning in the same form. A lenient spec gives none. */
void spec_warn(const subject *topic, const spec *self, const char *format, ...) PRINTF_LIKE(3);

bool spec_fail_free(const spec *self, const char *dimension, const char *example, failure *why);

#endif
