/* Rows of a stored table, as they are. */
#ifndef BENCH_REPORT_SELECT_STORED_H
#define BENCH_REPORT_SELECT_STORED_H

#include "report/select/join.h"

/* Visits the rows that match `where`, which may be NULL, some at a time and with every column. A
 * row to which an axis does not apply matches any value of it. */
bool stored_scan(const subject *topic, const char *table_name, const config_node *where,
                 piece_visitor visit, void *context, failure *why);

/* All of those rows as one table, to destroy. It has no columns if there is no such table. */
table *stored_read(const subject *topic, const char *table_name, const config_node *where,
                   failure *why);

/* Adds the values of an axis, or the words of a text column. Any other column adds none. */
bool stored_values(const subject *topic, const char *table_name, const char *name,
                   numbering *values, failure *why);

/* Fails at the first value under `where` that its axis or text column never has. */
bool stored_check_values(const subject *topic, const char *table_name, const config_node *where,
                         failure *why);

#endif
