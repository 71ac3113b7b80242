/* Passes tuples down a flow's shedders and selections to its queries.
 *
 * To a method that uses counts, the whole path to its query is one shedder with a filter after it.
 * The dropped tuples are those of all the shedders on the path. A tuple that fails a selection on
 * the way was kept and filtered out, with its chance of getting as far as it did. */
#include "experiments/network/flow.h"

#include "internal/lanes.h"

#include <math.h>

/* Those for which `holds` is as wanted; `to` may be `from`. It writes every tuple and advances past
 * only those, as a branch would be mispredicted at every other one. */
static void copy_tuples(const flow *self, const tuple_list *from, const uint8_t *holds, bool wanted,
                        tuple_list *to)
{
    size_t count = from->count, copied = 0;
    bool has_chances = self->shedder->own_chances;
    for (size_t i = 0; i < count; i++) {
        size_t place = to->places[copied] = from->places[i];
        if (has_chances) {
            to->chances[copied] = from->chances[i];
            to->sizes[copied] = from->sizes[i];
        }
        copied += (holds[place] != 0) == wanted;
    }
    to->count = copied;
}

static void gather_values(const batch *tuples, size_t read, const tuple_list *list, double *values)
{
    for (size_t i = 0; read != NO_INDEX && i < list->count; i++)
        values[i] = tuples->values[read][list->places[i]];
}

/* Below the first shedder, a dropped tuple counts with the size that the first gave it. */
static void count_dropped(const flow *self, const node_chunk *above, const weir_kept *kept,
                          uint64_t first, node_chunk *here)
{
    here->dropped = above->dropped + kept->dropped;
    here->dropped_sizes = here->dropped_squares = here->dropped;
    if (!self->shedder->own_sizes)
        return;
    here->dropped_sizes = above->dropped_sizes;
    here->dropped_squares = above->dropped_squares;
    for (size_t i = 0, next = 0; i < above->passed.count; i++) {
        bool is_kept = next < kept->count && kept->numbers[next] == first + i;
        double size = is_kept ? 0 : above->passed.sizes[i];
        here->dropped_sizes += size;
        here->dropped_squares += size * size;
        next += is_kept;
    }
}

static weir_status shed(flow *self, size_t index, const batch *tuples, const node_chunk *above,
                        node_chunk *here, weir_error *error)
{
    const network_node *node = &self->net->nodes[index];
    flow_node *running = &self->nodes[index];
    const tuple_list *input = &above->passed;
    size_t read =
        self->shedder->reads_values ? self->net->sources[node->source].shed_column : NO_INDEX;
    double values[FLOW_CHUNK];
    gather_values(tuples, read, input, values);
    weir_kept kept = WEIR_KEPT_INIT;
    weir_status status = weir_shedder_offer(running->shedder, running->shedder_rate, values,
                                            read != NO_INDEX, input->count, &kept, error);
    if (status)
        return status;
    uint64_t first = running->offered;
    running->offered += input->count;

    bool is_first = node->parent == NO_INDEX;
    tuple_list *output = &here->passed;
    output->count = kept.count;
    for (size_t i = 0; i < kept.count; i++)
        output->places[i] = input->places[kept.numbers[i] - first];
    for (size_t i = 0; self->shedder->own_chances && i < kept.count; i++) {
        size_t from = kept.numbers[i] - first;
        output->chances[i] = kept.chances[i] * (is_first ? 1 : input->chances[from]);
        output->sizes[i] = !is_first ? input->sizes[from] : kept.sizes ? kept.sizes[i] : 1;
    }
    if (is_first) {
        here->dropped = kept.dropped;
        here->dropped_sizes = kept.dropped_sizes;
        here->dropped_squares = kept.dropped_squares;
    } else if (self->counts) {
        count_dropped(self, above, &kept, first, here);
    }
    return WEIR_OK;
}

static void select_tuples(const flow *self, const uint8_t *holds, node_chunk *here)
{
    tuple_list *list = &here->passed;
    if (self->counts)
        copy_tuples(self, list, holds, false, &here->failed);
    copy_tuples(self, list, holds, true, list);
}

/* `values` may be anything for tuples that do not pass. */
static weir_kept kept_of(const flow *self, size_t index, const tuple_list *list,
                         const double *values)
{
    weir_kept kept = WEIR_KEPT_INIT;
    kept.count = list->count;
    kept.columns = 1;
    kept.tuples = values;
    kept.chances = self->shedder->own_chances ? list->chances : NULL;
    kept.rate = self->nodes[index].rate;
    kept.dropped = kept.dropped_sizes = kept.dropped_squares = 0;
    return kept;
}

static weir_status add_counted(flow *self, size_t query, const node_chunk *chunks,
                               const double *values, weir_error *error)
{
    static const bool none[FLOW_CHUNK];
    weir_window *window = self->nodes[query].counted;
    weir_status status = WEIR_OK;
    for (size_t up = query; up != NO_INDEX && !status; up = self->net->nodes[up].parent) {
        if (up != query && !self->net->nodes[up].where)
            continue;
        const tuple_list *list = up == query ? &chunks[up].passed : &chunks[up].failed;
        weir_kept kept = kept_of(self, up, list, values);
        kept.sizes = self->shedder->own_chances && self->shedder->own_sizes ? list->sizes : NULL;
        if (up == query) {
            kept.dropped = chunks[up].dropped;
            kept.dropped_sizes = chunks[up].dropped_sizes;
            kept.dropped_squares = chunks[up].dropped_squares;
        } else {
            kept.passes = none;
        }
        status = weir_window_add_kept(window, &kept, error);
    }
    return status;
}

static weir_status aggregate(flow *self, size_t query, const batch *tuples,
                             const node_chunk *chunks, weir_error *error)
{
    const flow_node *running = &self->nodes[query];
    double values[FLOW_CHUNK];
    gather_values(tuples, self->net->nodes[query].query->column, &chunks[query].passed, values);
    weir_kept kept = kept_of(self, query, &chunks[query].passed, values);
    kept.dropped = NAN;
    weir_status status =
        kept.chances ? weir_window_add_kept(running->window, &kept, error)
                     : weir_window_add(running->window, kept.rate, values, kept.count, error);
    return status || !self->counts ? status : add_counted(self, query, chunks, values, error);
}

static weir_status pass_chunk(flow *self, size_t source_index, const batch *tuples,
                              const node_chunk *whole, node_chunk *chunks, weir_error *error)
{
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < self->net->node_count && !status; i++) {
        const network_node *node = &self->net->nodes[i];
        if (node->source != source_index)
            continue;
        flow_node *running = &self->nodes[i];
        node_chunk *here = &chunks[i];
        if ((status = shed(self, i, tuples,
                           node->parent == NO_INDEX ? whole : &chunks[node->parent], here, error)))
            break;
        running->seen += (double)here->passed.count;
        here->failed.count = 0;
        if (node->where && here->passed.count > 0)
            select_tuples(self, tuples->conditions[node->condition], here);
        running->passed += (double)here->passed.count;
        if (node->query)
            status = aggregate(self, i, tuples, chunks, error);
    }
    return status;
}

weir_status flow_pass(flow *self, size_t source_index, const batch *tuples, node_chunk *chunks,
                      weir_error *error)
{
    node_chunk *whole = &chunks[self->net->node_count];
    size_t done = 0;
    weir_status status;
    do {
        whole->passed.count = tuples->count - done < FLOW_CHUNK ? tuples->count - done : FLOW_CHUNK;
        WEIR_EACH_LANE(i, whole->passed.count)
            whole->passed.places[i] = done + i;
        done += whole->passed.count;
        status = pass_chunk(self, source_index, tuples, whole, chunks, error);
    } while (!status && done < tuples->count);
    return status;
}
