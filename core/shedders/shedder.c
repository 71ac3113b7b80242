#include <weir/shedder.h>

#include "aggregates/summary.h"
#include "base/error.h"
#include "sampling/draws.h"

#include <string.h>

struct weir_shedder {
    weir_heap heap;
    uint64_t key;
    uint64_t next;
    uint32_t state[4];
};

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;
static const weir_descriptor descriptor = {
    .name = "shedder", .options_size = sizeof defaults, .defaults = &defaults};

weir_status weir_shedder_create(const weir_shedder_options *options, weir_shedder **shedder,
                                weir_error *error)
{
    WEIR_REQUIRE(shedder);
    *shedder = NULL;
    weir_shedder_options chosen;
    weir_status status = weir_options_load(&descriptor, options, &chosen, error);
    if (status)
        return status;
    weir_heap heap = weir_heap_on(chosen.allocator);
    weir_shedder *self = weir_heap_new(&heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    self->heap = heap;
    self->key = draw_key(chosen.seed, chosen.stream, chosen.trial);
    *shedder = self;
    return WEIR_OK;
}

void weir_shedder_destroy(weir_shedder *shedder)
{
    if (shedder)
        weir_heap_free(&shedder->heap, shedder, 1, sizeof *shedder);
}

void weir_shedder_seek(weir_shedder *shedder, uint64_t index)
{
    if (!shedder)
        return;
    shedder->next = index;
    draw_seed(shedder->state, 1, shedder->key, index);
    for (uint64_t skipped = 0; skipped < index % DRAW_BLOCK; skipped++)
        draw_next(shedder->state, 1);
}

/* Writes every tuple and advances only past those it keeps: a branch would be unpredictable. */
WEIR_INLINE size_t shed(weir_shedder *self, double rate, size_t count, bool copies,
                        const double *values, double *kept_values, size_t *kept_positions)
{
    uint32_t limit = weir_draw_limit(rate), state[4];
    memcpy(state, self->state, sizeof state);
    size_t kept = 0;
    for (size_t tuple = 0; tuple < count;) {
        if (self->next % DRAW_BLOCK == 0)
            draw_seed(state, 1, self->key, self->next);
        size_t span = draw_span(self->next, count - tuple);
        self->next += span;
        for (size_t end = tuple + span; tuple < end; tuple++) {
            if (copies)
                kept_values[kept] = values[tuple];
            else
                kept_positions[kept] = tuple;
            kept += draw_next(state, 1) <= limit;
        }
    }
    memcpy(self->state, state, sizeof state);
    return kept;
}

weir_status weir_shedder_select(weir_shedder *shedder, double rate, size_t count, size_t *kept,
                                size_t *kept_count, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    WEIR_REQUIRE(kept_count);
    if (count > 0)
        WEIR_REQUIRE(kept);
    weir_status status = weir_rate_check(rate, error);
    *kept_count = status ? 0 : shed(shedder, rate, count, false, NULL, NULL, kept);
    return status;
}

weir_status weir_shedder_filter(weir_shedder *shedder, double rate, const double *values,
                                size_t count, double *kept, size_t *kept_count, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    WEIR_REQUIRE(kept_count);
    if (count > 0) {
        WEIR_REQUIRE(values);
        WEIR_REQUIRE(kept);
    }
    weir_status status = weir_rate_check(rate, error);
    *kept_count = status ? 0 : shed(shedder, rate, count, true, values, kept, NULL);
    return status;
}
