/* Open flows lie in a chained hash table, and in a ring by the order of their last rows. A flow
 * ends when its own next row comes too late, so a stray time cannot end other flows. When the table
 * is full, the flow that has been silent for longest makes way. */
#include "sources/flows.h"

#include "internal/hash.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FIRST_CHAINS = 1024
};

/* Links are places in `flows`. Place 0 is no flow: it ends a chain, and closes the ring. */
typedef struct {
    uint64_t id, key;
    int64_t last_time;
    double sum;
    uint32_t next_in_chain, older, newer;
} flow;

struct flow_table {
    int64_t timeout;
    size_t max_flows;
    flow *flows;
    size_t count, capacity; /* place 0 included */
    uint32_t *chains;
    size_t chain_count;
    bool has_time, has_key;
    uint64_t cut_short, taken;

    size_t over_count;
    int64_t over_times[BATCH_TUPLES];
    uint64_t over_keys[BATCH_TUPLES];
    double over_sums[BATCH_TUPLES];
    const double *over_values;
};

bool flows_check(const config_node *flow_columns, const source_request *request,
                 const source_options *options, failure *why)
{
    if (options->weight)
        return config_fail(why, flow_columns,
                           "a flow adds up `value` and weighs 1; leave out `weight`");
    if (request->value == ROLE_UNUSED)
        return config_fail(why, flow_columns,
                           "a flow adds up the file's `value`, and this run does not read it");
    if (config_length(options->value) > 1 || request->features != ROLE_UNUSED ||
        request->column_count || request->condition_count || request->filter || request->group_by)
        return config_fail(why, flow_columns,
                           "a flow keeps only a time, a key and the sum of one value, and this run "
                           "reads other columns too");
    return true;
}

flow_table *flows_create(int64_t timeout, int64_t max_flows)
{
    flow_table *self = memory_new(1, sizeof *self);
    self->timeout = timeout;
    self->max_flows = (size_t)max_flows;
    self->flows = memory_new(1, sizeof *self->flows);
    self->count = self->capacity = 1;
    self->chain_count = FIRST_CHAINS;
    self->chains = memory_new(self->chain_count, sizeof *self->chains);
    self->over_values = self->over_sums;
    return self;
}

void flows_destroy(flow_table *self)
{
    if (!self)
        return;
    free(self->flows);
    free(self->chains);
    free(self);
}

/* The link that leads to the flow, or the 0 at the end of its chain. */
static uint32_t *link_to(flow_table *self, uint64_t id, uint64_t key)
{
    uint32_t *link = &self->chains[weir_seed_branch(id, key) & (self->chain_count - 1)];
    while (*link && (self->flows[*link].id != id || self->flows[*link].key != key))
        link = &self->flows[*link].next_in_chain;
    return link;
}

static void chain(flow_table *self, uint32_t place)
{
    self->flows[place].next_in_chain = 0;
    *link_to(self, self->flows[place].id, self->flows[place].key) = place;
}

static void double_chains(flow_table *self)
{
    free(self->chains);
    self->chain_count *= 2;
    self->chains = memory_new(self->chain_count, sizeof *self->chains);
    for (uint32_t place = 1; place < self->count; place++)
        chain(self, place);
}

static void leave_ring(flow *flows, uint32_t place)
{
    flows[flows[place].older].newer = flows[place].newer;
    flows[flows[place].newer].older = flows[place].older;
}

static void join_ring(flow *flows, uint32_t place)
{
    flows[place].older = flows->older;
    flows[place].newer = 0;
    flows[flows->older].newer = place;
    flows->older = place;
}

static void end_flow(flow_table *self, const flow *over)
{
    self->over_times[self->over_count] = over->last_time;
    self->over_keys[self->over_count] = over->key;
    self->over_sums[self->over_count++] = over->sum;
}

static bool has_timed_out(const flow_table *self, const flow *open, int64_t now)
{
    return now > open->last_time &&
           (uint64_t)now - (uint64_t)open->last_time > (uint64_t)self->timeout;
}

/* A place that is in no chain and not in the ring. */
static uint32_t free_place(flow_table *self, int64_t now)
{
    if (self->count > self->max_flows) {
        uint32_t oldest = self->flows->newer;
        flow *evicted = &self->flows[oldest];
        self->cut_short += !has_timed_out(self, evicted, now);
        end_flow(self, evicted);
        *link_to(self, evicted->id, evicted->key) = evicted->next_in_chain;
        leave_ring(self->flows, oldest);
        return oldest;
    }
    if (self->count > self->chain_count)
        double_chains(self);
    self->flows =
        memory_reserve(self->flows, &self->capacity, self->count + 1, sizeof *self->flows);
    return (uint32_t)self->count++;
}

void flows_add(flow_table *self, const batch *rows, const uint64_t *flow_ids)
{
    self->has_time = rows->time;
    self->has_key = rows->key;
    for (size_t i = 0; i < rows->count; i++) {
        flow row = {.id = flow_ids[i],
                    .key = rows->key ? rows->key[i] : 0,
                    .last_time = rows->time ? rows->time[i] : 0};
        uint32_t place = *link_to(self, row.id, row.key);
        if (place)
            leave_ring(self->flows, place);
        else {
            place = free_place(self, row.last_time);
            self->flows[place] = row;
            chain(self, place);
        }
        join_ring(self->flows, place);
        flow *open = &self->flows[place];
        if (has_timed_out(self, open, row.last_time)) {
            end_flow(self, open);
            open->sum = 0;
        }
        open->sum += rows->values[0][i];
        open->last_time = row.last_time > open->last_time ? row.last_time : open->last_time;
    }
}

void flows_take(flow_table *self, bool ended, batch *over)
{
    while (ended && self->flows->newer && self->over_count < BATCH_TUPLES) {
        end_flow(self, &self->flows[self->flows->newer]);
        leave_ring(self->flows, self->flows->newer);
    }
    if (ended && self->cut_short) {
        say_warning("more than %zu flows were open at once, so %" PRIu64
                    " were ended early and may count twice; raise max_flows%s",
                    self->max_flows, self->cut_short,
                    self->has_time ? ", or shorten flow_timeout" : "");
        self->cut_short = 0;
    }
    *over = (batch){.first = self->taken,
                    .count = self->over_count,
                    .time = self->has_time ? self->over_times : NULL,
                    .values = &self->over_values,
                    .key = self->has_key ? self->over_keys : NULL};
    self->taken += self->over_count;
    self->over_count = 0;
}
