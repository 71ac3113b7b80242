#include "experiments/correlated/survivors.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <weir/exact.h>

typedef struct {
    double value, weight;
    uint64_t key;
    uint64_t position; /* in the stream, from 1 */
} change;

typedef struct {
    change *items;
    size_t count, capacity;
} change_list;

static bool check_whole(const question *asked, const char *what, double number, uint64_t position,
                        failure *why)
{
    return (number == floor(number) && fabs(number) <= 0x1p53) ||
           config_fail(why, asked->node,
                       "tuple %" PRIu64 " has %s %s; with deletions it must be a whole number, "
                       "of at most 2^53 in size",
                       position, what, spell_number(number).text);
}

static bool read_changes(const question *asked, int64_t trial, change_list *all, failure *why)
{
    source_reader *reader = source_read(asked->tuples, trial, why);
    batch next;
    bool ok = reader;
    while (ok && (ok = source_next(reader, &next, why)) && next.count) {
        all->items =
            memory_reserve(all->items, &all->capacity, all->count + next.count, sizeof(change));
        for (size_t i = 0; ok && i < next.count; i++) {
            change item = {next.values[0][i], next.weight ? next.weight[i] : 1, next.key[i],
                           next.first + i + 1};
            ok = check_whole(asked, "value", item.value, item.position, why) &&
                 check_whole(asked, "weight", item.weight, item.position, why);
            all->items[all->count++] = item;
        }
    }
    source_close(reader);
    return ok;
}

static int compare_changes(const void *left, const void *right)
{
    const change *one = left, *other = right;
    if (one->value != other->value)
        return one->value < other->value ? -1 : 1;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return one->position < other->position ? -1 : one->position > other->position;
}

static bool net_out(const question *asked, change_list *all, failure *why)
{
    if (all->count)
        qsort(all->items, all->count, sizeof(change), compare_changes);
    size_t kept = 0;
    for (size_t i = 0; i < all->count;) {
        change pair = all->items[i++];
        for (; i < all->count && all->items[i].value == pair.value && all->items[i].key == pair.key;
             i++) {
            pair.weight += all->items[i].weight;
            pair.position = all->items[i].position;
        }
        if (pair.weight < 0)
            return config_fail(why, asked->node,
                               "the key and value (%s) of tuple %" PRIu64 " end with weight %s; a "
                               "deletion must have the key and value of an insertion",
                               spell_number(pair.value).text, pair.position,
                               spell_number(pair.weight).text);
        if (pair.weight > 0)
            all->items[kept++] = pair;
    }
    all->count = kept;
    return true;
}

static weir_status store(const change_list *pairs, weir_correlated *storage, weir_error *error)
{
    uint64_t keys[WEIR_CORRELATED_BATCH];
    double values[WEIR_CORRELATED_BATCH], weights[WEIR_CORRELATED_BATCH];
    weir_status status = WEIR_OK;
    for (size_t done = 0; !status && done < pairs->count;) {
        size_t count = 0;
        for (; count < WEIR_CORRELATED_BATCH && done < pairs->count; count++, done++) {
            keys[count] = pairs->items[done].key;
            values[count] = pairs->items[done].value;
            weights[count] = pairs->items[done].weight;
        }
        status = weir_correlated_update_real(storage, keys, values, weights, count, error);
    }
    return status;
}

bool survivors_store(const scoring *where, const void *job, method_run *result, failure *why)
{
    (void)job;
    const question *asked = where->asked;
    const threshold_list *thresholds = where->thresholds;
    *result = method_run_make("exact", thresholds->count);
    result->promise = WEIR_PROMISE_EXACT;
    change_list pairs = {0};
    if (!read_changes(asked, where->trial, &pairs, why) || !net_out(asked, &pairs, why)) {
        free(pairs.items);
        return false;
    }
    cost_meter meter;
    cost_meter_init(&meter);
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.allocator = &meter.memory.allocator;
    options.predicate = asked->predicate;
    weir_correlated *storage;
    weir_error error;
    cost_meter_resume(&meter);
    weir_status status = weir_correlated_create_exact(&options, &storage, &error);
    if (!status)
        status = store(&pairs, storage, &error);
    cost_meter_pause(&meter);
    free(pairs.items);
    result->cost = cost_meter_read(&meter, "exact", 1);
    cost_row_set_times(&result->cost, &(double){NAN}, 1);
    result->ns_per_query = NAN;
    for (size_t i = 0; !status && i < thresholds->count; i++)
        status =
            weir_correlated_query_real(storage, thresholds->values[i], &result->answers[i], &error);
    weir_correlated_destroy(storage);
    return !status || config_fail(why, asked->node, "%s", error.message);
}
