/* What a result's columns mean, from its `schema` attribute. `summary` is treated as a table whose
 * columns are the metrics. */
#ifndef BENCH_REPORT_SELECT_SCHEMA_H
#define BENCH_REPORT_SELECT_SCHEMA_H

#include "report/select/names.h"

#define SUMMARY "summary"
#define RELATIVE_ERROR "relative_error"

typedef struct {
    const config_node *axes, *tables;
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

/* For the axis of a figure. */
const char *schema_label(const schema *self, const char *table_name, const char *name);

/* An axis's name, less as much of its dotted path as keeps it distinct. */
const char *schema_short_name(const schema *self, const char *name);

#endif
