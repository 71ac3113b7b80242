#include "sketches/counters.h"

#include "internal/lanes.h"
#include "sketches/bits.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_SLOT_BITS = 2,
    SLOTS_AT_ONCE = 64,
    CACHE_LINE = 64
};

/* Far above what the limit on the total weight allows, and far below overflow in a fourth power. */
#define MAX_SAVED_COUNT 0x1p100

size_t weir_counters_width_for(double magnitude)
{
    if (magnitude <= INT16_MAX)
        return magnitude <= INT8_MAX ? sizeof(int8_t) : sizeof(int16_t);
    return magnitude <= INT32_MAX ? sizeof(int32_t) : sizeof(double);
}

/* Blocks need none, and with it half of them would lie across two cache lines. */
static size_t padding_of(const weir_moment_family *family)
{
    return family->in_blocks ? 0 : WEIR_MOMENT_PADDING;
}

/* Doubles start on a cache line, since vectors read and write them whole. */
static size_t dense_bytes(const weir_moment_family *family, size_t width)
{
    return family->counters * width +
           (width == sizeof(double) ? CACHE_LINE : 2 * padding_of(family));
}

bool weir_counters_make_dense(const weir_moment_family *family, weir_sketch *sketch, size_t width)
{
    unsigned char *block = weir_heap_new(family->base.heap, dense_bytes(family, width), 1);
    if (!block)
        return false;
    size_t offset = width == sizeof(double) ? -(uintptr_t)block % CACHE_LINE : padding_of(family);
    *sketch = (weir_sketch){sketch->estimate, block + offset, .width = (uint8_t)width,
                            .offset = (uint8_t)offset};
    return true;
}

static bool make_sparse(const weir_moment_family *family, weir_sketch *sketch, size_t slot_bits)
{
    sketch->slot_bits = (uint8_t)slot_bits;
    sketch->data =
        weir_heap_new(family->base.heap, (size_t)1 << slot_bits, sizeof(weir_counter_slot));
    return sketch->data != NULL;
}

void weir_counters_release(const weir_moment_family *family, weir_sketch *sketch)
{
    weir_heap *heap = family->base.heap;
    if (sketch->width)
        weir_heap_free(heap, (unsigned char *)sketch->data - sketch->offset,
                       dense_bytes(family, sketch->width), 1);
    else
        weir_heap_free(heap, sketch->data, weir_counters_slots(sketch), sizeof(weir_counter_slot));
    *sketch = (weir_sketch){.estimate = sketch->estimate};
}

double weir_counters_get(const weir_sketch *sketch, size_t index)
{
    if (sketch->width)
        return weir_dense_counter(sketch->data, sketch->width, index);
    return sketch->data ? weir_counters_find_slot(sketch, index)->count : 0;
}

/* There must be room for it. */
WEIR_INLINE void put(weir_sketch *sketch, size_t index, double count)
{
    if (!sketch->width) {
        weir_counter_slot *slot = weir_counters_find_slot(sketch, index);
        sketch->used += !slot->index_plus_one;
        *slot = (weir_counter_slot){(uint32_t)index + 1, (int32_t)count};
    } else if (sketch->width == sizeof(int8_t))
        ((int8_t *)sketch->data)[index] = (int8_t)count;
    else if (sketch->width == sizeof(int16_t))
        ((int16_t *)sketch->data)[index] = (int16_t)count;
    else if (sketch->width == sizeof(int32_t))
        ((int32_t *)sketch->data)[index] = (int32_t)count;
    else
        ((double *)sketch->data)[index] = count;
}

static void move_into(const weir_moment_family *family, weir_sketch *sketch, weir_sketch *larger)
{
    /* Slots are taken at random, so a branch on each would be mispredicted half the time. */
    const weir_counter_slot *slots = sketch->data;
    for (size_t at = 0, count = weir_counters_slots(sketch); at < count;) {
        weir_counter_slot taken[SLOTS_AT_ONCE];
        size_t taken_count = 0;
        for (; at < count && taken_count < SLOTS_AT_ONCE; at++) {
            taken[taken_count] = slots[at];
            taken_count += slots[at].index_plus_one != 0;
        }
        for (size_t i = 0; i < taken_count; i++)
            put(larger, taken[i].index_plus_one - 1, taken[i].count);
    }
    for (size_t i = 0; sketch->width && i < family->counters; i++)
        put(larger, i, weir_dense_counter(sketch->data, sketch->width, i));
    larger->estimate = sketch->estimate;
    weir_counters_release(family, sketch);
    *sketch = *larger;
}

bool weir_counters_widen(const weir_moment_family *family, weir_sketch *sketch, size_t width)
{
    weir_sketch larger = {0};
    if (!weir_counters_make_dense(family, &larger, width))
        return false;
    move_into(family, sketch, &larger);
    return true;
}

/* Doubles a sparse table, or leaves it for dense counters once they are no larger. */
static bool outgrow_table(const weir_moment_family *family, weir_sketch *sketch, double magnitude)
{
    const weir_counter_slot *slots = sketch->data;
    int64_t largest = 0;
    for (size_t i = 0, count = weir_counters_slots(sketch); i < count; i++)
        largest = llabs(slots[i].count) > largest ? llabs(slots[i].count) : largest;
    size_t width = weir_counters_width_for(weir_larger(magnitude, (double)largest));
    size_t slot_bits = sketch->data ? sketch->slot_bits + 1U : FIRST_SLOT_BITS;
    if (width == sizeof(double) || sizeof *slots << slot_bits >= family->counters * width)
        return weir_counters_widen(family, sketch, width);
    weir_sketch larger = {0};
    if (!make_sparse(family, &larger, slot_bits))
        return false;
    move_into(family, sketch, &larger);
    return true;
}

bool weir_counters_set(const weir_moment_family *family, weir_sketch *sketch, size_t index,
                       double count)
{
    size_t width = weir_counters_width_for(fabs(count));
    if (sketch->width) {
        if (width > sketch->width && !weir_counters_widen(family, sketch, width))
            return false;
    } else if (width == sizeof(double) || weir_counters_table_is_full(sketch)) {
        if (!outgrow_table(family, sketch, fabs(count)))
            return false;
    }
    put(sketch, index, count);
    return true;
}

static void write_count(weir_writer *writer, int64_t count)
{
    weir_write_varint(writer, weir_zigzag(count));
}

static double read_count(weir_reader *reader, size_t width)
{
    if (width == sizeof(double)) {
        double count = weir_read_real(reader);
        return weir_read_require(reader, fabs(count) <= MAX_SAVED_COUNT) ? count : 0;
    }
    uint64_t folded = weir_read_varint(reader);
    if (!weir_read_require(reader, folded >> 8 * width == 0))
        return 0;
    return (double)weir_unzigzag(folded);
}

/* A table is saved slot by slot, so that it comes back as it was. */
void weir_counters_save(const weir_moment_family *family, const weir_sketch *sketch,
                        weir_writer *writer)
{
    weir_write_varint(writer, sketch->width);
    for (size_t i = 0; sketch->width && i < family->counters; i++)
        if (sketch->width == sizeof(double))
            weir_write_real(writer, weir_counters_get(sketch, i));
        else
            write_count(writer, (int64_t)weir_counters_get(sketch, i));
    if (!sketch->width)
        weir_write_varint(writer, weir_counters_slots(sketch));
    const weir_counter_slot *slots = sketch->data;
    for (size_t i = 0; i < weir_counters_slots(sketch); i++) {
        weir_write_varint(writer, slots[i].index_plus_one);
        if (slots[i].index_plus_one)
            write_count(writer, slots[i].count);
    }
}

static bool load_table(const weir_moment_family *family, weir_sketch *sketch, weir_reader *reader)
{
    size_t count = weir_read_count(reader, 1);
    if (!count ||
        !weir_read_require(reader, (count & (count - 1)) == 0 && count >= 1 << FIRST_SLOT_BITS &&
                                       count <= family->counters))
        return true;
    if (!make_sparse(family, sketch, (size_t)__builtin_ctzll(count)))
        return false;
    weir_counter_slot *slots = sketch->data;
    for (size_t i = 0; i < count; i++) {
        uint64_t index_plus_one = weir_read_varint(reader);
        if (index_plus_one && weir_read_require(reader, index_plus_one <= family->counters)) {
            slots[i] = (weir_counter_slot){(uint32_t)index_plus_one,
                                           (int32_t)read_count(reader, sizeof(int32_t))};
            sketch->used++;
        }
    }
    weir_read_require(reader, 4 * (size_t)sketch->used <= 3 * count);
    return true;
}

bool weir_counters_load(const weir_moment_family *family, weir_sketch *sketch, weir_reader *reader)
{
    uint64_t width = weir_read_varint(reader);
    if (!width)
        return load_table(family, sketch, reader);
    if (!weir_read_require(reader, width <= sizeof(double) && (width & (width - 1)) == 0 &&
                                       family->counters <= reader->left))
        return true;
    if (!weir_counters_make_dense(family, sketch, (size_t)width))
        return false;
    for (size_t i = 0; i < family->counters; i++)
        put(sketch, i, read_count(reader, (size_t)width));
    return true;
}
