/* The storage of a moment sketch's counters. Unless it says otherwise, a weir_counters call leaves
 * the estimate alone, and returns false if memory ran out. */
#ifndef WEIR_SKETCHES_COUNTERS_H
#define WEIR_SKETCHES_COUNTERS_H

#include "sketches/moment.h"

/* A slot of the sparse table, which is probed linearly. */
typedef struct {
    uint32_t index_plus_one; /* 0 if the slot is free */
    int32_t count;
} weir_counter_slot;

static inline size_t weir_counters_slots(const weir_sketch *sketch)
{
    return sketch->data && !sketch->width ? (size_t)1 << sketch->slot_bits : 0;
}

/* Also if it has no table. */
static inline bool weir_counters_table_is_full(const weir_sketch *sketch)
{
    return 4 * (size_t)sketch->used >= 3 * weir_counters_slots(sketch);
}

/* The counter's slot, or the free one that it would take. Indices are hashes already. */
static inline weir_counter_slot *weir_counters_find_slot(const weir_sketch *sketch, size_t index)
{
    weir_counter_slot *slots = sketch->data;
    size_t mask = ((size_t)1 << sketch->slot_bits) - 1, at = index & mask;
    while (slots[at].index_plus_one && slots[at].index_plus_one != index + 1)
        at = (at + 1) & mask;
    return &slots[at];
}

/* Adds one repeat of a key to a sparse sketch of F2, with its estimate. False if the table must
 * first change, or there is none. */
static inline bool weir_counters_add_to_table(weir_sketch *sketch, uint64_t cell)
{
    if (weir_counters_table_is_full(sketch))
        return false;
    size_t index = cell >> WEIR_MOMENT_ROOT_BITS;
    int32_t sign = 1 - 2 * (int32_t)(cell & 1);
    weir_counter_slot *slot = weir_counters_find_slot(sketch, index);
    if (slot->count <= -INT32_MAX || slot->count == INT32_MAX)
        return false;
    sketch->estimate += (double)(2 * (int64_t)slot->count * sign + 1);
    sketch->used += !slot->index_plus_one;
    *slot = (weir_counter_slot){(uint32_t)index + 1, slot->count + sign};
    return true;
}

/* Where an add to that counter will look first, to be fetched ahead of it. */
static inline const void *weir_counters_address(const weir_sketch *sketch, size_t index)
{
    size_t place = sketch->width ? index * sketch->width
                                 : (index & (((size_t)1 << sketch->slot_bits) - 1)) *
                                       sizeof(weir_counter_slot);
    return sketch->data ? (const char *)sketch->data + place : NULL;
}

static inline double weir_dense_counter(const void *counters, size_t width, size_t index)
{
    if (width == sizeof(int8_t))
        return ((const int8_t *)counters)[index];
    if (width == sizeof(int16_t))
        return ((const int16_t *)counters)[index];
    if (width == sizeof(int32_t))
        return ((const int32_t *)counters)[index];
    return ((const double *)counters)[index];
}

/* The bytes of the narrowest dense counter that holds this magnitude. */
size_t weir_counters_width_for(double magnitude);

/* Gives zeroed dense counters to a sketch that has none. */
bool weir_counters_make_dense(const weir_moment_family *family, weir_sketch *sketch, size_t width);
/* Moves the counters to dense ones of `width` bytes, which must hold them. */
bool weir_counters_widen(const weir_moment_family *family, weir_sketch *sketch, size_t width);
void weir_counters_release(const weir_moment_family *family, weir_sketch *sketch);

double weir_counters_get(const weir_sketch *sketch, size_t index);
bool weir_counters_set(const weir_moment_family *family, weir_sketch *sketch, size_t index,
                       double count);

void weir_counters_save(const weir_moment_family *family, const weir_sketch *sketch,
                        weir_writer *writer);
bool weir_counters_load(const weir_moment_family *family, weir_sketch *sketch, weir_reader *reader);

/* The vector parts of `locate` and of weir_moment_sum, for sketches that have counters. */
void weir_moment_locate(const weir_moment_family *family, const uint64_t *keys, size_t count,
                        uint64_t *located);
void weir_moment_sum_dense(const weir_moment_family *family, weir_sketch *roomy,
                           const weir_sketch *base, const weir_sketch *from);

#endif
