#include "sketches/blocks.h"

#include "internal/hash.h"
#include "sketches/bits.h"
#include "sketches/counters.h"

enum {
    BLOCK = WEIR_BLOCK_COUNTERS,
    TUPLES_BETWEEN_TESTS = 64, /* a test of the estimate costs as much as 16 tuples, or more */
    LEAST_ROOM = 8,            /* with less, scanning the counters would cost more than adding */
    RICE_PARAMETER_BITS = 5
};

double weir_blocks_counters(const weir_correlated_options *options)
{
    double wanted = 1 / (options->delta * options->epsilon * options->epsilon);
    double counters = WEIR_MOMENT_BLOCK * ceil(wanted / WEIR_MOMENT_BLOCK * (1 - 1e-9));
    return counters <= WEIR_MOMENT_MAX_WIDTH ? counters : INFINITY;
}

WEIR_INLINE void hash_keys(const weir_moment_family *family, const uint64_t *keys, size_t count,
                           uint64_t *cells)
{
    uint64_t salt = family->salt;
    uint32_t blocks = family->counters / BLOCK;
    WEIR_EACH_LANE(i, count) {
        uint64_t hash = weir_mix(keys[i] ^ salt);
        cells[i] = ((hash >> 32) * blocks >> 32) << BLOCK | (hash & UINT16_MAX);
    }
}
WEIR_KERNEL_CLONES(hash_keys,
                   (const weir_moment_family *family, const uint64_t *keys, size_t count,
                    uint64_t *cells),
                   (family, keys, count, cells))

static void locate(const weir_sketch_family *base, const uint64_t *keys, size_t count,
                   uint64_t *cells)
{
    const weir_moment_family *family = (const weir_moment_family *)base;
    hash_keys_on[family->kernel](family, keys, count, cells);
}

double weir_blocks_estimate(const weir_moment_family *family, const weir_sketch *sketch)
{
    double sum = 0;
    for (size_t i = 0; i < family->counters; i++) {
        double counter = weir_dense_counter(sketch->data, sketch->width, i);
        sum += counter * counter;
    }
    return sum / BLOCK;
}

WEIR_INLINE void subtract(double *difference, const double *whole, const double *part, size_t count)
{
    WEIR_EACH_LANE(i, count)
        difference[i] = whole[i] - part[i];
}
WEIR_KERNEL_CLONES(subtract,
                   (double *difference, const double *whole, const double *part, size_t count),
                   (difference, whole, part, count))

void weir_blocks_subtract(const weir_moment_family *family, weir_sketch *difference,
                          const weir_sketch *whole, const weir_sketch *part)
{
    subtract_on[family->kernel](difference->data, whole->data, part->data, family->counters);
}

WEIR_INLINE void accumulate(weir_sketch *roomy, size_t counters, const weir_located_tuple *tuples,
                            size_t count)
{
    double *sums = roomy->data, lanes[BLOCK] = {0};
    for (size_t i = 0; i < count; i++)
        weir_blocks_add_to_reals(sums, tuples[i].cell, tuples[i].weight);
    for (size_t at = 0; at < counters; at += BLOCK) {
#pragma GCC unroll 4
        for (size_t first = 0; first < BLOCK; first += 4)
            WEIR_EACH_LANE(i, 4)
                lanes[first + i] += sums[at + first + i] * sums[at + first + i];
    }
    WEIR_EACH_LANE(i, 4)
        lanes[i] = (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]);
    roomy->estimate = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) / BLOCK;
}
WEIR_KERNEL_CLONES(accumulate,
                   (weir_sketch * roomy, size_t counters, const weir_located_tuple *tuples,
                    size_t count),
                   (roomy, counters, tuples, count))

bool weir_blocks_accumulate_tuples(const weir_moment_family *family, weir_sketch *roomy,
                                   const weir_located_tuple *tuples, size_t count, double limit)
{
    size_t step = isinf(limit) ? count : TUPLES_BETWEEN_TESTS + family->counters / BLOCK;
    for (size_t done = 0; done < count && roomy->estimate <= limit; done += step)
        accumulate_on[family->kernel](roomy, family->counters, tuples + done,
                                      count - done < step ? count - done : step);
    return roomy->estimate <= limit;
}

/* In the counters' own type, so that a vector holds as many as it can. None is that type's least
 * value, since a sketch has the same room on both sides of 0. */
#define DEFINE_LARGEST_OF(type)                                                                    \
    WEIR_INLINE type largest_of_##type(const type *counters, size_t count)                         \
    {                                                                                              \
        type lanes[BLOCK] = {0}, largest = 0;                                                      \
        for (const type *block = counters; block < counters + count; block += BLOCK)               \
            WEIR_EACH_LANE(i, BLOCK) {                                                             \
                type size = (type)(block[i] < 0 ? -block[i] : block[i]);                           \
                lanes[i] = size > lanes[i] ? size : lanes[i];                                      \
            }                                                                                      \
        for (size_t i = 0; i < BLOCK; i++)                                                         \
            largest = lanes[i] > largest ? lanes[i] : largest;                                     \
        return largest;                                                                            \
    }
DEFINE_LARGEST_OF(int8_t)
DEFINE_LARGEST_OF(int16_t)
DEFINE_LARGEST_OF(int32_t)

/* The greatest magnitude of integer counters. */
WEIR_INLINE void find_largest(const weir_sketch *sketch, size_t count, int32_t *largest)
{
    *largest = sketch->width == sizeof(int8_t)    ? largest_of_int8_t(sketch->data, count)
               : sketch->width == sizeof(int16_t) ? largest_of_int16_t(sketch->data, count)
                                                  : largest_of_int32_t(sketch->data, count);
}
WEIR_KERNEL_CLONES(find_largest, (const weir_sketch *sketch, size_t count, int32_t *largest),
                   (sketch, count, largest))

bool weir_blocks_make_room(const weir_moment_family *family, weir_sketch *sketch, double weight,
                           double *room)
{
    int32_t largest = 0;
    if (sketch->width < sizeof(double))
        find_largest_on[family->kernel](sketch, family->counters, &largest);
    size_t width = weir_counters_width_for(largest + weight + LEAST_ROOM);
    if (width > sketch->width && !weir_counters_widen(family, sketch, width))
        return false;
    *room = sketch->width < sizeof(double)
                ? (double)((INT32_MAX >> (32 - 8 * sketch->width)) - largest)
                : INT32_MAX;
    return true;
}

/* Every tuple changes all of its block's counters by its weight, so they share their parity. That
 * is written once, and their halves by a Rice code: the high part in unary, then the low bits. */
static void write_block(const weir_sketch *sketch, size_t first, weir_bit_writer *bits)
{
    int64_t parity = (int64_t)weir_counters_get(sketch, first) & 1;
    uint64_t folded[BLOCK], total = 0;
    for (size_t i = 0; i < BLOCK; i++)
        total += folded[i] =
            weir_zigzag(((int64_t)weir_counters_get(sketch, first + i) - parity) / 2);
    int low_bits = weir_bit_length(total / BLOCK / 2);
    weir_write_bits(bits, (uint64_t)parity, 1);
    weir_write_bits(bits, (uint64_t)low_bits, RICE_PARAMETER_BITS);
    for (size_t i = 0; i < BLOCK; i++) {
        int high = (int)(folded[i] >> low_bits); /* under 2 * BLOCK */
        weir_write_bits(bits, (UINT64_C(1) << high) - 1, high + 1);
        weir_write_bits(bits, folded[i] & ((UINT64_C(1) << low_bits) - 1), low_bits);
    }
}

static void read_block(double *counters, weir_bit_reader *bits)
{
    double parity = (double)weir_read_bits(bits, 1);
    int low_bits = (int)weir_read_bits(bits, RICE_PARAMETER_BITS);
    for (size_t i = 0; i < BLOCK; i++) {
        uint64_t high = 0;
        while (weir_read_bits(bits, 1))
            weir_read_require(bits->bytes, ++high < 2 * BLOCK);
        counters[i] =
            2 * (double)weir_unzigzag(high << low_bits | weir_read_bits(bits, low_bits)) + parity;
    }
}

/* A flag, and then the packed blocks or, if a counter is past 32 bits, plain counters. */
static void save(const weir_sketch_family *base, const weir_sketch *sketch, weir_writer *writer)
{
    const weir_moment_family *family = (const weir_moment_family *)base;
    bool is_packed = true;
    for (size_t i = 0; i < family->counters; i++)
        is_packed &= fabs(weir_counters_get(sketch, i)) <= INT32_MAX;
    weir_bit_writer bits = {.bytes = writer};
    weir_write_bits(&bits, is_packed, 1);
    for (size_t first = 0; is_packed && first < family->counters; first += BLOCK)
        write_block(sketch, first, &bits);
    weir_end_bits(&bits);
    if (!is_packed)
        weir_counters_save(family, sketch, writer);
}

static bool load(const weir_sketch_family *base, weir_sketch *sketch, weir_reader *reader)
{
    const weir_moment_family *family = (const weir_moment_family *)base;
    weir_bit_reader bits = {.bytes = reader};
    if (!weir_read_require(reader, family->counters / 8 <= reader->left))
        return true;
    if (!weir_read_bits(&bits, 1)) {
        bool loaded = weir_counters_load(family, sketch, reader);
        weir_read_require(reader, !loaded || sketch->width == sizeof(double));
        return loaded;
    }
    weir_sketch roomy = {0};
    if (!base->make_roomy(base, &roomy))
        return false;
    for (size_t first = 0; first < family->counters; first += BLOCK)
        read_block((double *)roomy.data + first, &bits);
    bool packed = weir_moment_pack(family, sketch, &roomy);
    base->release(base, &roomy);
    return packed;
}

weir_moment_family weir_blocks_family_for(const weir_correlated_setup *setup)
{
    weir_moment_family family =
        weir_moment_family_for(setup, 1, (int64_t)weir_blocks_counters(&setup->options));
    family.in_blocks = true;
    family.base.noise = setup->options.epsilon;
    family.base.locate = locate;
    family.base.add = NULL;
    family.base.save = save;
    family.base.load = load;
    return family;
}
