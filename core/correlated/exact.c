/* Exact correlated aggregates, by keeping the stream.
 *
 * Each batch is stored as it comes, in as few columns as it needs: values, keys (of 4 bytes when
 * they all fit) and weights (unless all are 1). The first query after a change sorts a copy by
 * value, and walks it once to list the answer at each distinct value. Any other question takes one
 * pass over the tuples. F0 with one threshold needs far less, and has an engine of its own. */
#include <weir/exact.h>

#include "correlated/distinct/common.h"

#include "base/error.h"
#include "base/records.h"

#include <string.h>

enum {
    LOOKAHEAD = 16 /* tuples; the table of keys outgrows the caches */
};

typedef struct chunk {
    struct chunk *next;
    uint16_t count;
    uint8_t key_bytes, weight_bytes; /* for each tuple; either may be 0 */
    _Alignas(uint64_t) unsigned char columns[];
} chunk;

typedef struct {
    uint64_t value, key;
    double weight; /* after the walk, the answer up to here */
} tuple;

typedef struct {
    const weir_correlated_setup *setup;
    chunk *first, *last;
    size_t tuples;
    tuple *answers; /* one for each distinct value; NULL after a change */
    size_t answer_count;
} exact_state;

/* Open addressing; a slot is free while its weight is 0. */
typedef weir_weighed_key tally;

typedef struct {
    tally *slots;
    size_t count, slot_count;
} tallies;

static size_t chunk_bytes(const chunk *part)
{
    return sizeof *part + part->count * (sizeof(uint64_t) + part->key_bytes + part->weight_bytes);
}

static tuple tuple_at(const chunk *part, size_t index)
{
    const unsigned char *keys = part->columns + part->count * sizeof(uint64_t);
    const unsigned char *weights = keys + (size_t)part->count * part->key_bytes;
    tuple found = {.weight = 1};
    uint32_t short_key;
    memcpy(&found.value, part->columns + index * sizeof found.value, sizeof found.value);
    if (part->key_bytes == sizeof short_key) {
        memcpy(&short_key, keys + index * sizeof short_key, sizeof short_key);
        found.key = short_key;
    } else if (part->key_bytes) {
        memcpy(&found.key, keys + index * sizeof found.key, sizeof found.key);
    }
    if (part->weight_bytes)
        memcpy(&found.weight, weights + index * sizeof found.weight, sizeof found.weight);
    return found;
}

static double footprint(const weir_correlated_setup *setup)
{
    (void)setup;
    return 0;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    ((exact_state *)state)->setup = setup;
    return WEIR_OK;
}

static void forget_answers(exact_state *self)
{
    if (self->answers)
        weir_heap_free(self->setup->heap, self->answers, self->answer_count, sizeof(tuple));
    self->answers = NULL;
}

static void release(void *state)
{
    exact_state *self = state;
    forget_answers(self);
    for (chunk *part = self->first, *next; part; part = next) {
        next = part->next;
        weir_heap_free(self->setup->heap, part, chunk_bytes(part), 1);
    }
}

/* A new last chunk of this shape, or NULL. */
static chunk *append(exact_state *self, const chunk *shape)
{
    forget_answers(self);
    chunk *part = weir_heap_take(self->setup->heap, chunk_bytes(shape), 1);
    if (!part)
        return NULL;
    *part = *shape;
    part->next = NULL;
    *(self->last ? &self->last->next : &self->first) = part;
    self->tuples += part->count;
    return self->last = part;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    size_t count = batch->count;
    uint64_t key_bits = 0;
    bool weighted = false;
    for (size_t i = 0; batch->keys && i < count; i++)
        key_bits |= batch->keys[i];
    for (size_t i = 0; batch->weights && i < count; i++)
        weighted |= batch->weights[i] != 1;
    uint8_t key_bytes = key_bits > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    chunk *part = append(state, &(chunk){.count = (uint16_t)count,
                                         .key_bytes = key_bits ? key_bytes : 0,
                                         .weight_bytes = weighted ? sizeof(double) : 0});
    if (!part)
        return WEIR_FAIL_MEMORY(error);

    unsigned char *keys = part->columns + count * sizeof(uint64_t);
    memcpy(part->columns, batch->values, count * sizeof(uint64_t));
    if (key_bits > UINT32_MAX)
        memcpy(keys, batch->keys, count * sizeof(uint64_t));
    else
        for (size_t i = 0; key_bits && i < count; i++)
            memcpy(keys + i * sizeof(uint32_t), &(uint32_t){(uint32_t)batch->keys[i]},
                   sizeof(uint32_t));
    if (weighted)
        memcpy(keys + count * part->key_bytes, batch->weights, count * sizeof(double));
    return WEIR_OK;
}

static size_t home_of(const tallies *table, uint64_t key)
{
    return (size_t)weir_mix(key) & (table->slot_count - 1);
}

static tally *tally_of(const tallies *table, uint64_t key)
{
    size_t mask = table->slot_count - 1, slot = home_of(table, key);
    while (table->slots[slot].weight != 0 && table->slots[slot].key != key)
        slot = (slot + 1) & mask;
    return &table->slots[slot];
}

static bool make_room_for_key(tallies *table, weir_heap *heap)
{
    if (2 * table->count < table->slot_count)
        return true;
    tallies larger = {.count = table->count, .slot_count = table->count ? 4 * table->count : 64};
    if (!(larger.slots = weir_heap_new(heap, larger.slot_count, sizeof(tally))))
        return false;
    for (size_t slot = 0; slot < table->slot_count; slot++)
        if (table->slots[slot].weight != 0)
            *tally_of(&larger, table->slots[slot].key) = table->slots[slot];
    weir_heap_free(heap, table->slots, table->slot_count, sizeof(tally));
    *table = larger;
    return true;
}

/* Replaces each weight by what its tuple adds to Fk. */
static bool weigh_by_moment(tuple *sorted, size_t count, double k, weir_heap *heap)
{
    tallies table = {0};
    size_t done = 0;
    for (; done < count && make_room_for_key(&table, heap); done++) {
        if (done + LOOKAHEAD < count)
            __builtin_prefetch(&table.slots[home_of(&table, sorted[done + LOOKAHEAD].key)]);
        tally *held = tally_of(&table, sorted[done].key);
        double before = held->weight, after = before + sorted[done].weight;
        table.count += before == 0;
        *held = (tally){sorted[done].key, after};
        sorted[done].weight *= before + after;
        if (k != 2) {
            double power = pow(after, k);
            sorted[done].weight = isinf(power) ? power : power - pow(before, k);
        }
    }
    weir_heap_free(heap, table.slots, table.slot_count, sizeof(tally));
    return done == count;
}

/* Turns weights into running sums, one for each distinct value, and returns their number. The sum
 * carries its rounding error along (Neumaier, 1974), or small terms would vanish past 2^53. */
static size_t accumulate(tuple *sorted, size_t count)
{
    size_t distinct = 0;
    double sum = 0, lost = 0;
    for (size_t i = 0; i < count; i++) {
        double term = sorted[i].weight, next = sum + term;
        if (isfinite(next))
            lost += sum >= term ? (sum - next) + term : (term - next) + sum;
        sum = next;
        if (i + 1 == count || sorted[i + 1].value != sorted[i].value)
            sorted[distinct++] = (tuple){.value = sorted[i].value, .weight = sum + lost};
    }
    return distinct;
}

static bool list_answers(exact_state *self)
{
    weir_heap *heap = self->setup->heap;
    double k = self->setup->options.k;
    tuple *sorted = weir_heap_take(heap, self->tuples, sizeof *sorted);
    if (!sorted)
        return false;
    size_t count = 0;
    for (const chunk *part = self->first; part; part = part->next)
        for (size_t i = 0; i < part->count; i++)
            sorted[count++] = tuple_at(part, i);
    weir_sort_records(sorted, count, sizeof *sorted);
    if (k == 1 || weigh_by_moment(sorted, count, k, heap)) {
        self->answer_count = accumulate(sorted, count);
        self->answers = weir_heap_resize(heap, sorted, count, self->answer_count, sizeof *sorted);
    }
    if (!self->answers)
        weir_heap_free(heap, sorted, count, sizeof *sorted);
    return self->answers;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    exact_state *self = state;
    if (!self->answers && !list_answers(self))
        return WEIR_FAIL_MEMORY(error);
    size_t count =
        weir_count_records_to(self->answers, self->answer_count, sizeof(tuple), threshold);
    weir_answer_within(answer, count ? self->answers[count - 1].weight : 0, 0);
    return WEIR_OK;
}

static bool has_keys(const weir_correlated_setup *setup)
{
    return setup->options.aggregate != WEIR_CORRELATED_COUNT &&
           setup->options.aggregate != WEIR_CORRELATED_SUM;
}

/* Without keys, all of the weight goes to key 0. */
static weir_status weigh_range(const exact_state *self, weir_code_range range,
                               weir_key_weights *found, weir_error *error)
{
    tallies table = {0};
    bool done = true;
    for (const chunk *part = self->first; done && part; part = part->next)
        for (size_t i = 0; done && i < part->count; i++) {
            tuple next = tuple_at(part, i);
            if (!weir_range_holds(range, next.value, next.value) ||
                !(done = make_room_for_key(&table, self->setup->heap)))
                continue;
            tally *held = tally_of(&table, next.key);
            table.count += held->weight == 0;
            *held = (tally){next.key, held->weight + next.weight};
        }
    *found = (weir_key_weights){.items = table.slots, .capacity = table.slot_count};
    for (size_t slot = 0; done && slot < table.slot_count; slot++)
        if (table.slots[slot].weight != 0)
            found->items[found->count++] = table.slots[slot];
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status weigh_keys(void *state, uint64_t threshold, weir_key_weights *found,
                              weir_error *error)
{
    return weigh_range(state, (weir_code_range){0, threshold}, found, error);
}

static weir_status query_range(void *state, weir_code_range range, weir_correlated_answer *answer,
                               weir_error *error)
{
    const exact_state *self = state;
    const weir_correlated_options *asked = &self->setup->options;
    bool is_rarity = asked->aggregate == WEIR_CORRELATED_RARITY;
    weir_key_weights found;
    weir_status status = weigh_range(self, range, &found, error);
    long double sum = 0;
    for (size_t i = 0; i < found.count; i++)
        sum += is_rarity ? found.items[i].weight == 1 : pow(found.items[i].weight, asked->k);
    weir_answer_within(answer, (double)sum / (is_rarity && found.count ? (double)found.count : 1),
                       0);
    weir_heap_free(self->setup->heap, found.items, found.capacity, sizeof *found.items);
    return status;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    for (const chunk *part = ((const exact_state *)other_state)->first; part; part = part->next) {
        chunk *copy = append(state, part);
        if (!copy)
            return WEIR_FAIL_MEMORY(error);
        memcpy(copy->columns, part->columns, chunk_bytes(part) - sizeof *part);
    }
    return WEIR_OK;
}

/* The tuples in order of arrival: a value, a key if the aggregate has keys, and a weight unless all
 * are 1. */
static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    const exact_state *self = state;
    bool weighted = false;
    for (const chunk *part = self->first; part; part = part->next)
        weighted |= part->weight_bytes != 0;
    weir_write_varint(writer, weighted);
    weir_write_varint(writer, self->tuples);
    for (const chunk *part = self->first; part; part = part->next)
        for (size_t i = 0; i < part->count; i++) {
            tuple next = tuple_at(part, i);
            weir_write_u64(writer, next.value);
            if (has_keys(self->setup))
                weir_write_varint(writer, next.key);
            if (weighted)
                weir_write_real(writer, next.weight);
        }
    return WEIR_OK;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    uint64_t keys[WEIR_CORRELATED_BATCH], values[WEIR_CORRELATED_BATCH];
    double weights[WEIR_CORRELATED_BATCH];
    weir_status status = init(state, setup, error);
    uint64_t weighted = weir_read_varint(reader);
    weir_read_require(reader, weighted <= 1);
    size_t left = weir_read_count(reader, sizeof *values);
    while (left && !status && !reader->failed) {
        size_t count = left < WEIR_CORRELATED_BATCH ? left : WEIR_CORRELATED_BATCH;
        for (size_t i = 0; i < count; i++) {
            values[i] = weir_read_u64(reader);
            keys[i] = has_keys(setup) ? weir_read_varint(reader) : 0;
            weights[i] = weighted ? weir_read_real(reader) : 1;
            weir_read_require(reader, weights[i] > 0 && isfinite(weights[i]));
        }
        status = update(state, &(weir_correlated_batch){keys, values, weights, count, {0}}, error);
        left -= count;
    }
    return status;
}

#define OPERATIONS                                                                                 \
    .promise = WEIR_PROMISE_EXACT, .state_size = sizeof(exact_state), .footprint = footprint,      \
    .init = init, .release = release, .update = update, .merge = merge, .save = save, .load = load

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    static const weir_correlated_engine moments = {OPERATIONS, .query = query,
                                                   .query_range = query_range};
    static const weir_correlated_engine keys = {OPERATIONS, .query_range = query_range};
    static const weir_correlated_engine hitters = {OPERATIONS, .weigh_keys = weigh_keys};
    (void)asked;
    switch (options->aggregate) {
    case WEIR_CORRELATED_F0:
        return options->predicate == WEIR_BETWEEN ? &keys : &weir_exact_distinct_engine;
    case WEIR_CORRELATED_RARITY:
        return &keys;
    case WEIR_CORRELATED_HEAVY_HITTERS:
        return &hitters;
    case WEIR_CORRELATED_CUSTOM:
        return NULL;
    default:
        return &moments;
    }
}

const weir_correlated_method weir_exact_correlated = {
    .descriptor = {.name = "exact",
                   .help = "exact storage: every tuple, or for f0 each key's least value"},
    .aggregates = "count, sum, f0, f2, fk, rarity and heavy_hitters",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_exact(const weir_correlated_options *options,
                                         weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_create(&weir_exact_correlated, options, NULL, sketch, error);
}
