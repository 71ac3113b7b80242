/* What a result's columns mean, from its `schema` attribute. `summary` is treated as a table whose
 * columns are the metrics. */
#ifndef BENCH_REPORT_SELECT_SCHEMA_H
#define BENCH_REPORT_SELECT_SCHEMA_H

#include "report/select/names.h"
#include "store/uses.h"

#define SUMMARY "summary"
#define RUN "run" /* the axis that tells joined results apart */
#define RELATIVE_ERROR "relative_error"

typedef struct {
    const config_node *axes, *tables;
    const config_node *ranked_by; /* the first is the headline metric */
    const config_node *measured;  /* the tables of times and bytes */
    const config_node *common;    /* of joined results: for each axis, a value that all have */
} schema;

name_list schema_tables(const schema *self, arena *memory);

/* The axes, the keys and the trial. */
name_list schema_dimensions(const schema *self, arena *memory, const char *table_name);

/* The metrics, and in tables other than `summary` the data. */
name_list schema_values(const schema *self, arena *memory, const char *table_name);

/* The columns of the table that holds this value; NULL if there is none. */
const config_node *schema_owner(const schema *self, const char *table_name, const char *value);

bool schema_ignores(const schema *self, const char *table_name, const char *value,
                    const char *axis);

/* The columns with this use, of one table's columns or else, if that is NULL, of any table. */
name_list schema_with_use(const schema *self, arena *memory, const config_node *fields,
                          const char *use);
const char *schema_first_with_use(const schema *self, const config_node *fields, const char *use);
bool schema_has_use(const schema *self, const char *table_name, const char *name, const char *use);

/* The dimensions whose values compete: keys such as the method, and the axes that name one. */
name_list schema_rivals(const schema *self, arena *memory);

/* The first metric of `ranked_by`; NULL if there is none. */
const char *schema_headline(const schema *self);

/* 1 if higher is better, -1 if lower is, and 0 if neither. */
int schema_direction(const schema *self, const char *table_name, const char *value);

/* Whether a metric is a time or a size, and not an error. */
bool schema_is_measured(const schema *self, const char *metric);

/* Whether it is a measured metric that does not repeat exactly, as bytes do. */
bool schema_is_timed(const schema *self, const char *metric);

/* For the axis of a figure. */
const char *schema_label(const schema *self, const char *table_name, const char *name);

/* An axis's name, less as much of its dotted path as keeps it distinct. */
const char *schema_short_name(const schema *self, const char *name);

#endif
