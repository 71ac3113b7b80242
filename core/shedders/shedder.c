/* What all shedders share: their memory, the checks of an offer, and turning picks into tuples. */
#include "shedders/handle.h"

#include "aggregates/summary.h"
#include "base/error.h"

#include <math.h>
#include <string.h>

#define SHEDDER(name) extern const weir_shedder_type weir_##name##_shedder;
#include "shedders/table.def"
#undef SHEDDER

static const weir_descriptor *const shedders[] = {
#define SHEDDER(name) &weir_##name##_shedder.descriptor,
#include "shedders/table.def"
#undef SHEDDER
    NULL};

const weir_registry weir_shedder_registry = {"shedder", "ways to choose the tuples that are kept",
                                             shedders};

/* The arrays of picks are one block, which begins at `numbers`. */
static const size_t pick_bytes = sizeof(uint64_t) + 2 * sizeof(double) + sizeof(size_t);

bool weir_picks_reserve(weir_picks *picks, size_t count, weir_heap *heap)
{
    if (count <= picks->capacity)
        return true;
    size_t capacity = count + picks->capacity / 2;
    uint64_t *numbers = weir_heap_take(heap, capacity, pick_bytes);
    if (!numbers)
        return false;
    weir_picks old = *picks;
    picks->capacity = capacity;
    picks->numbers = numbers;
    picks->chances = (double *)(numbers + capacity);
    picks->sizes = picks->chances + capacity;
    picks->places = (size_t *)(picks->sizes + capacity);
    if (old.count > 0) {
        memcpy(picks->numbers, old.numbers, old.count * sizeof *old.numbers);
        memcpy(picks->chances, old.chances, old.count * sizeof *old.chances);
        memcpy(picks->sizes, old.sizes, old.count * sizeof *old.sizes);
        memcpy(picks->places, old.places, old.count * sizeof *old.places);
    }
    weir_heap_free(heap, old.numbers, old.capacity, pick_bytes);
    return true;
}

static bool store_reserve(tuple_store *store, size_t doubles, weir_heap *heap)
{
    if (doubles <= store->capacity)
        return true;
    size_t capacity = doubles + store->capacity / 2;
    double *cells = weir_heap_resize(heap, store->cells, store->capacity, capacity, sizeof *cells);
    if (cells)
        *store = (tuple_store){cells, capacity};
    return cells != NULL;
}

static void store_free(tuple_store store, weir_heap *heap)
{
    weir_heap_free(heap, store.cells, store.capacity, sizeof(double));
}

weir_status weir_shedder_create_lanes(const weir_shedder_type *type, const void *options,
                                      size_t lanes, weir_shedder **shedder, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    *shedder = NULL;
    weir_heap heap = weir_heap_on(weir_options_allocator(options));
    weir_shedder *self = weir_heap_new(&heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    *self = (weir_shedder){.heap = heap, .rate = 1};
    self->options = weir_heap_take(&self->heap, 1, type->descriptor.options_size);
    self->setting =
        (weir_shedder_setting){type, self->options, lanes, weir_kernel_select(), &self->heap};
    if (!self->options) {
        weir_shedder_destroy(self);
        return WEIR_FAIL_MEMORY(error);
    }
    weir_status status = weir_options_load(&type->descriptor, options, self->options, error);
    if (!status)
        status = type->create(&self->setting, &self->state, error);
    if (status)
        weir_shedder_destroy(self);
    else
        *shedder = self;
    return status;
}

void weir_shedder_destroy(weir_shedder *shedder)
{
    if (!shedder)
        return;
    weir_heap *heap = &shedder->heap;
    const weir_shedder_type *type = shedder->setting.type;
    size_t lanes = shedder->setting.lanes;
    if (shedder->state)
        type->destroy(&shedder->setting, shedder->state);
    for (size_t lane = 0; shedder->picks && lane < lanes; lane++)
        weir_heap_free(heap, shedder->picks[lane].numbers, shedder->picks[lane].capacity,
                       pick_bytes);
    for (size_t lane = 0; shedder->stores && lane < lanes; lane++) {
        store_free(shedder->stores[lane].kept, heap);
        store_free(shedder->stores[lane].places, heap);
    }
    store_free(shedder->pane, heap);
    weir_heap_free(heap, shedder->picks, lanes, sizeof *shedder->picks);
    weir_heap_free(heap, shedder->kept, lanes, sizeof *shedder->kept);
    weir_heap_free(heap, shedder->stores, lanes, sizeof *shedder->stores);
    weir_heap_free(heap, shedder->options, 1, type->descriptor.options_size);
    weir_heap_free(heap, shedder, 1, sizeof *shedder);
}

/* Makes an array by lane, unless it is there. */
static void *lane_array(weir_shedder *self, void *array, size_t item_size)
{
    return array ? array : weir_heap_new(&self->heap, self->setting.lanes, item_size);
}

static weir_status pick(weir_shedder *self, const weir_offer *offer, weir_error *error)
{
    for (weir_picks *picks = self->picks; picks < self->picks + self->setting.lanes; picks++) {
        picks->count = 0;
        picks->rate = offer->rate;
        picks->dropped_sizes = picks->dropped_squares = picks->threshold = 0;
    }
    const weir_shedder_type *type = self->setting.type;
    if (type->decides == WEIR_DECIDES_BY_PANE && !offer->closes)
        return WEIR_OK;
    return type->shed(&self->setting, self->state, offer, self->picks, error);
}

static weir_status check_offer(const weir_shedder *self, double rate, const double *tuples,
                               size_t columns, size_t count, weir_error *error)
{
    const weir_shedder_type *type = self->setting.type;
    if (count > 0 && columns > 0)
        WEIR_REQUIRE(tuples);
    if (self->next > self->pane_first && self->kept && columns != self->columns)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "the tuples have %zu columns, but the pane's earlier ones had %zu",
                         columns, self->columns);
    if (type->reads_values && count > 0 && columns == 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: the tuples have no value to read",
                         type->descriptor.name);
    for (size_t i = 0; type->reads_values && i < count; i++)
        if (!(fabs(tuples[i * columns]) <= WEIR_VALUE_MAX))
            return WEIR_FAIL(
                error, WEIR_ERROR_ARGUMENT, "%s: a value is %.10g; it must be from %g to %g",
                type->descriptor.name, tuples[i * columns], -WEIR_VALUE_MAX, WEIR_VALUE_MAX);
    return weir_rate_check(rate, error);
}

static inline void copy_tuple(double *to, const double *from, size_t columns)
{
    /* Most tuples have up to three columns, which a call of memcpy would take far longer to copy.
     */
    /* NOLINTNEXTLINE(clang-analyzer-core.*): tuples with columns are not NULL. */
    memcpy(to, from, sizeof *to);
    if (columns == 2 || columns == 3) {
        memcpy(to + columns - 2, from + columns - 2, 2 * sizeof *to);
    } else if (columns > 3) {
        memcpy(to, from, columns * sizeof *to);
    }
}

/* Copies the tuples that a lane has taken in to their places. */
static bool hold(weir_shedder *self, size_t lane, const double *tuples, uint64_t first)
{
    const weir_picks *picks = &self->picks[lane];
    tuple_store *places = &self->stores[lane].places;
    size_t columns = self->columns;
    for (size_t i = 0; i < picks->count; i++) {
        if (!store_reserve(places, (picks->places[i] + 1) * columns, &self->heap))
            return false;
        copy_tuple(places->cells + picks->places[i] * columns,
                   tuples + (picks->numbers[i] - first) * columns, columns);
    }
    return true;
}

/* Copies the tuples that a lane keeps: from `tuples`, or from their places if they came before. */
static bool gather(weir_shedder *self, size_t lane, const double *tuples, uint64_t first)
{
    const weir_picks *picks = &self->picks[lane];
    lane_stores *stores = &self->stores[lane];
    size_t columns = self->columns;
    if (!store_reserve(&stores->kept, picks->count * columns, &self->heap))
        return false;
    for (size_t i = 0; i < picks->count; i++)
        copy_tuple(stores->kept.cells + i * columns,
                   picks->numbers[i] >= first ? tuples + (picks->numbers[i] - first) * columns
                                              : stores->places.cells + picks->places[i] * columns,
                   columns);
    return true;
}

/* A lane's picks, from among `decided` tuples. */
static weir_kept describe(const weir_shedder *self, size_t lane, uint64_t decided)
{
    const weir_shedder_type *type = self->setting.type;
    const weir_picks *picks = &self->picks[lane];
    size_t count = decided > 0 ? picks->count : 0;
    double dropped = (double)(decided - count);
    return (weir_kept){.size = sizeof(weir_kept),
                       .count = count,
                       .columns = self->columns,
                       .tuples = self->stores[lane].kept.cells,
                       .numbers = picks->numbers,
                       .chances = type->own_chances ? picks->chances : NULL,
                       .sizes = type->own_sizes ? picks->sizes : NULL,
                       .rate = picks->rate,
                       .dropped = dropped,
                       .dropped_sizes = type->own_sizes ? picks->dropped_sizes : dropped,
                       .dropped_squares = type->own_sizes ? picks->dropped_squares : dropped,
                       .threshold = type->own_chances ? picks->threshold : 1 / picks->rate,
                       .paced = type->paced,
                       .count_variance = type->count_variance};
}

/* Adds the offered tuples to the pane that the handle holds, and makes the offer that of it all. */
static bool extend_pane(weir_shedder *self, weir_offer *offer, const double **tuples)
{
    size_t held = (size_t)(offer->first - self->pane_first), columns = self->columns;
    if (!store_reserve(&self->pane, (held + offer->count) * columns, &self->heap))
        return false;
    if (offer->count * columns > 0)
        memcpy(self->pane.cells + held * columns, *tuples, offer->count * columns * sizeof(double));
    *tuples = self->pane.cells;
    offer->first = self->pane_first;
    offer->count += held;
    return true;
}

weir_status weir_shedder_offer_lanes(weir_shedder *shedder, double rate, const double *tuples,
                                     size_t columns, size_t count, bool closes,
                                     const weir_kept **kept, weir_error *error)
{
    const weir_shedder_type *type = shedder->setting.type;
    weir_status status = check_offer(shedder, rate, tuples, columns, count, error);
    if (status)
        return status;
    shedder->rate = rate;
    shedder->columns = columns;
    shedder->picks = lane_array(shedder, shedder->picks, sizeof *shedder->picks);
    shedder->kept = lane_array(shedder, shedder->kept, sizeof *shedder->kept);
    shedder->stores = lane_array(shedder, shedder->stores, sizeof *shedder->stores);
    weir_offer offer = {rate, shedder->next, count, NULL, columns, closes};
    if (!shedder->picks || !shedder->kept || !shedder->stores ||
        (type->decides == WEIR_DECIDES_BY_PANE && !extend_pane(shedder, &offer, &tuples)))
        return WEIR_FAIL_MEMORY(error);
    offer.values = type->reads_values ? tuples : NULL;
    status = pick(shedder, &offer, error);
    if (status)
        return status;

    shedder->next += count;
    bool at_once = type->decides == WEIR_DECIDES_AT_ONCE;
    uint64_t decided = at_once ? count : closes ? shedder->next - shedder->pane_first : 0;
    for (size_t lane = 0; lane < shedder->setting.lanes; lane++) {
        if (columns > 0 && !(at_once || closes ? gather : hold)(shedder, lane, tuples, offer.first))
            return WEIR_FAIL_MEMORY(error);
        shedder->kept[lane] = describe(shedder, lane, decided);
    }
    if (closes)
        shedder->pane_first = shedder->next;
    *kept = shedder->kept;
    return WEIR_OK;
}

static weir_status offer_one_lane(weir_shedder *self, double rate, const double *tuples,
                                  size_t columns, size_t count, bool closes, weir_kept *kept,
                                  weir_error *error)
{
    const weir_kept *found = NULL;
    weir_status status =
        weir_struct_check(kept, WEIR_SIZE_THROUGH(weir_kept, units), "kept", error);
    if (!status)
        status =
            weir_shedder_offer_lanes(self, rate, tuples, columns, count, closes, &found, error);
    if (!status)
        weir_result_store(found, sizeof *found, kept);
    return status;
}

weir_status weir_shedder_offer(weir_shedder *shedder, double rate, const double *tuples,
                               size_t columns, size_t count, weir_kept *kept, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    return offer_one_lane(shedder, rate, tuples, columns, count, false, kept, error);
}

weir_status weir_shedder_close(weir_shedder *shedder, weir_kept *kept, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    return offer_one_lane(shedder, shedder->rate, NULL, shedder->columns, 0, true, kept, error);
}
