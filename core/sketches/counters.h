/* The storage of a moment sketch's counters. Nothing here touches the estimate, and a call that
 * returns false ran out of memory. */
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

#endif
