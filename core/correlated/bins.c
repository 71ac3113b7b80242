/* The baseline: an ordinary sketch for each of a few equal ranges of the values.
 *
 * The bins are 2^level wide and start at multiples of that. Only those that hold a tuple exist, and
 * when they are too many the level rises and neighbours merge. So the range of the values need not
 * be known, a far outlier costs one bin, and the bins depend only on the set of values.
 *
 * A query adds up the bins that are wholly selected, then those that its ends cut, and
 * interpolates. Nothing bounds the share of the latter, so there is no promise; but the two sums
 * enclose the truth. Space is one sketch for each bin, and an update is a search among them and one
 * add. */
#include <weir/bins.h>

#include "base/error.h"
#include "correlated/front.h"
#include "internal/order.h"
#include "sketches/moment.h"
#include "sketches/registers.h"

enum {
    FINEST_REAL_LEVEL = -1074, /* every double is a multiple of 2 to this */
    COARSEST_REAL_LEVEL = 1024,
    COARSEST_WHOLE_LEVEL = 63,
    LEAST_BINS = 4, /* the two infinities and the two signs never share a bin */
    LEAST_BIN_BYTES = 9
};

typedef struct {
    uint64_t least, largest;
    weir_sketch sketch;
} bin;

typedef struct {
    union {
        weir_sketch_family base;
        weir_moment_family moments;
        weir_register_family registers;
    } family;
    const weir_correlated_options *options;
    int level;
    bin *bins; /* rising */
    size_t count, capacity, most;
} bins_state;

static size_t most_bins(const weir_correlated_setup *setup)
{
    return (size_t)((const weir_bins_options *)setup->method_options)->bins;
}

static double footprint(const weir_correlated_setup *setup)
{
    bool distinct = setup->options.aggregate == WEIR_CORRELATED_F0;
    return (double)most_bins(setup) *
           (distinct ? weir_registers_for(setup) : weir_moment_counters(&setup->options, 1, 0));
}

static bool is_real(const bins_state *self)
{
    return self->options->value_type == WEIR_VALUE_REAL;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    bins_state *self = state;
    if (setup->options.aggregate == WEIR_CORRELATED_F0)
        self->family.registers = weir_register_family_for(setup);
    else
        self->family.moments = weir_moment_family_for(setup, 1, 0);
    self->options = &setup->options;
    self->level = is_real(self) ? FINEST_REAL_LEVEL : 0;
    self->most = most_bins(setup);
    return WEIR_OK;
}

static void release(void *state)
{
    bins_state *self = state;
    for (size_t i = 0; i < self->count; i++)
        self->family.base.release(&self->family.base, &self->bins[i].sketch);
    weir_heap_free(self->family.base.heap, self->bins, self->capacity, sizeof *self->bins);
}

static double real_of(const bins_state *self, uint64_t code)
{
    return weir_real_of_order(code ^ weir_predicate_mask(self->options->predicate));
}

/* Infinite for a value too large to have a neighbour in its bin. */
static double real_bin_number(const bins_state *self, uint64_t code)
{
    double value = real_of(self, code), number = floor(ldexp(value, -self->level));
    return value < 0 ? fmin(number, -1) : number; /* in case it fell to -0 */
}

static bool share_a_bin(const bins_state *self, uint64_t one, uint64_t other)
{
    if (!is_real(self))
        return one >> self->level == other >> self->level;
    double number = real_bin_number(self, one);
    return one == other || (isfinite(number) && number == real_bin_number(self, other));
}

static int coarsest_level(const bins_state *self)
{
    return is_real(self) ? COARSEST_REAL_LEVEL : COARSEST_WHOLE_LEVEL;
}

static bool absorb(const bins_state *self, bin *into, const bin *from)
{
    into->least = from->least < into->least ? from->least : into->least;
    into->largest = from->largest > into->largest ? from->largest : into->largest;
    return self->family.base.merge(&self->family.base, &into->sketch, &from->sketch);
}

/* Merges the neighbours that share a bin at this level. */
static bool rise_to(bins_state *self, int level)
{
    self->level = level;
    size_t kept = 0;
    bool done = true;
    for (size_t i = 0; i < self->count; i++)
        if (kept && share_a_bin(self, self->bins[kept - 1].least, self->bins[i].least)) {
            done = done && absorb(self, &self->bins[kept - 1], &self->bins[i]);
            self->family.base.release(&self->family.base, &self->bins[i].sketch);
        } else
            self->bins[kept++] = self->bins[i];
    self->count = kept;
    return done;
}

static bool thin_out(bins_state *self)
{
    while (self->count > self->most && self->level < coarsest_level(self))
        if (!rise_to(self, self->level + 1))
            return false;
    return true;
}

/* The value's bin, which is made if it is new. NULL without memory. */
static bin *bin_for(bins_state *self, uint64_t value)
{
    size_t after = 0;
    for (size_t left = self->count + 1; left > 1; left -= left / 2)
        after += self->bins[after + left / 2 - 1].least <= value ? left / 2 : 0;
    if (after && (value <= self->bins[after - 1].largest ||
                  share_a_bin(self, self->bins[after - 1].least, value)))
        return &self->bins[after - 1];
    if (after < self->count && share_a_bin(self, self->bins[after].least, value))
        return &self->bins[after];
    if (self->count == self->capacity) {
        size_t capacity = self->count < self->most / 2
                              ? 2 * self->count + 1
                              : (self->count > self->most ? self->count : self->most) + 1;
        bin *bins = weir_heap_resize(self->family.base.heap, self->bins, self->capacity, capacity,
                                     sizeof *bins);
        if (!bins)
            return NULL;
        self->bins = bins;
        self->capacity = capacity;
    }
    memmove(self->bins + after + 1, self->bins + after,
            (self->count++ - after) * sizeof *self->bins);
    self->bins[after] = (bin){.least = value, .largest = value};
    return &self->bins[after];
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    bins_state *self = state;
    const weir_sketch_family *family = &self->family.base;
    uint64_t cells[WEIR_CORRELATED_BATCH];
    family->locate(family, batch->keys, batch->count, cells);
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t value = batch->values[i];
        bin *own = bin_for(self, value);
        if (!own ||
            !family->add(family, &own->sketch, cells[i], batch->weights ? batch->weights[i] : 1))
            return WEIR_FAIL_MEMORY(error);
        own->least = value < own->least ? value : own->least;
        own->largest = value > own->largest ? value : own->largest;
        if (!thin_out(self))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

/* The share of a bin's span that lies in the range. */
static double share_selected(const bins_state *self, const bin *cut, weir_code_range range)
{
    uint64_t from = range.from > cut->least ? range.from : cut->least;
    uint64_t to = range.to < cut->largest ? range.to : cut->largest;
    if (is_real(self))
        return (real_of(self, to) - real_of(self, from)) /
               (real_of(self, cut->largest) - real_of(self, cut->least));
    return ((double)(to - from) + 1) / ((double)(cut->largest - cut->least) + 1);
}

static weir_status query_range(void *state, weir_code_range range, weir_correlated_answer *answer,
                               weir_error *error)
{
    const bins_state *self = state;
    const weir_sketch_family *family = &self->family.base;
    const bin *end = self->bins + self->count;
    weir_sketch sum = {0};
    if (!family->make_roomy(family, &sum))
        return WEIR_FAIL_MEMORY(error);
    for (const bin *next = self->bins; next < end; next++)
        if (weir_range_holds(range, next->least, next->largest))
            family->merge(family, &sum, &next->sketch);
    double least = sum.estimate, most = least, estimate = least;
    for (const bin *next = self->bins; next < end; next++)
        if (weir_range_cuts(range, next->least, next->largest)) {
            family->merge(family, &sum, &next->sketch);
            estimate += share_selected(self, next, range) * fmax(0, sum.estimate - most);
            most = fmax(most, sum.estimate);
        }
    family->release(family, &sum);
    answer->estimate = estimate;
    answer->doubtful = most > (1 + self->options->epsilon) * least;
    /* Two of a few keys may share a register, which no relative error covers. */
    bool may_hide_key = self->options->aggregate == WEIR_CORRELATED_F0 && most > 0;
    weir_sketch_bracket(family, least, most + may_hide_key, answer);
    return WEIR_OK;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    bins_state *self = state;
    const bins_state *other = other_state;
    bool done = other->level <= self->level || rise_to(self, other->level);
    for (size_t i = 0; done && i < other->count; i++) {
        bin *own = bin_for(self, other->bins[i].least);
        done = own && absorb(self, own, &other->bins[i]) && thin_out(self);
    }
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    const bins_state *self = state;
    weir_write_varint(writer, (uint64_t)(coarsest_level(self) - self->level));
    weir_write_varint(writer, self->count);
    for (const bin *next = self->bins; next < self->bins + self->count; next++) {
        weir_write_u64(writer, next->least);
        weir_write_varint(writer, next->largest - next->least);
        self->family.base.save(&self->family.base, &next->sketch, writer);
    }
    return WEIR_OK;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    bins_state *self = state;
    weir_status status = init(self, setup, error);
    uint64_t halvings = weir_read_varint(reader);
    size_t count = weir_read_count(reader, LEAST_BIN_BYTES);
    if (!weir_read_require(reader, halvings <= (uint64_t)(coarsest_level(self) - self->level) &&
                                       count <= self->most))
        return status;
    self->level = coarsest_level(self) - (int)halvings;
    if (!(self->bins = weir_heap_new(setup->heap, count, sizeof *self->bins)))
        return WEIR_FAIL_MEMORY(error);
    self->count = self->capacity = count;
    for (bin *next = self->bins; next < self->bins + count && !reader->failed; next++) {
        next->least = weir_read_u64(reader);
        next->largest = next->least + weir_read_varint(reader);
        weir_read_require(reader, next->least <= next->largest &&
                                      share_a_bin(self, next->least, next->largest));
        weir_read_require(reader,
                          next == self->bins || (next[-1].largest < next->least &&
                                                 !share_a_bin(self, next[-1].least, next->least)));
        if (!self->family.base.load(&self->family.base, &next->sketch, reader))
            return WEIR_FAIL_MEMORY(error);
    }
    return status;
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_NONE,
    .state_size = sizeof(bins_state),
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .query_range = query_range,
    .merge = merge,
    .save = save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    return options->aggregate <= WEIR_CORRELATED_F2 ? &engine : NULL;
}

static const weir_param params[] = {
    {.name = "bins",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_bins_options, bins),
     .min = LEAST_BINS,
     .max = 65536,
     .help =
         "the most ranges that hold a tuple; their width is the least power of two that allows it"},
    {0}};

static const weir_bins_options defaults = WEIR_BINS_OPTIONS_INIT;

const weir_correlated_method weir_bins_correlated = {
    .descriptor =
        {"bins",
         "an ordinary sketch for each equal range of values; best effort, the obvious baseline",
         params, sizeof defaults, &defaults},
    .aggregates = "count, sum, f0 and f2",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_bins(const weir_correlated_options *options,
                                        const weir_bins_options *bins, weir_correlated **sketch,
                                        weir_error *error)
{
    return weir_correlated_create(&weir_bins_correlated, options, bins, sketch, error);
}
