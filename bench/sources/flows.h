/* Adds rows, such as packets, up into flows. A flow is the rows that agree in the flow's columns
 * and in their key, until a silence longer than the timeout. It becomes one tuple, with that key,
 * the sum of the rows' values, and the time of the last of them. */
#ifndef BENCH_SOURCES_FLOWS_H
#define BENCH_SOURCES_FLOWS_H

#include "sources/options.h"
#include "sources/stream.h"

typedef struct flow_table flow_table;

/* Refuses the roles that cannot be added up. `flow` is the key of that name, for the message. */
bool flows_check(const config_node *flow, const source_request *request,
                 const source_options *options, failure *why);

/* `timeout` is in nanoseconds. */
NEVER_NULL flow_table *flows_create(int64_t timeout, int64_t max_flows);
void flows_destroy(flow_table *self); /* accepts NULL */

/* Rows with no times never time out. Take the flows that are over before the next call. */
void flows_add(flow_table *self, const batch *rows, const uint64_t *flow_ids);

/* The flows that are over, good until the next call; count 0 if there are none. Once the rows have
 * `ended` all are over: call it until the count is 0. */
void flows_take(flow_table *self, bool ended, batch *over);

#endif
