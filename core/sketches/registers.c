#include "sketches/registers.h"

#include "correlated/distinct/common.h"
#include "sketches/bits.h"

/* 3 ln 2 - 1. */
#define VARIANCE_TIMES_REGISTERS 1.0794

enum {
    LEAST_REGISTERS = 16,
    RANK_BITS = 6, /* a located cell is its register, then its rank */
    MAX_RANK = 33  /* from the low half of the hash */
};

static size_t count_of(const weir_sketch_family *family)
{
    return ((const weir_register_family *)family)->registers;
}

static void locate(const weir_sketch_family *family, const uint64_t *keys, size_t count,
                   uint64_t *cells)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = weir_mix(keys[i] ^ ((const weir_register_family *)family)->salt);
        uint64_t rank = 1 + (uint64_t)__builtin_ctzll(hash | UINT64_C(1) << (MAX_RANK - 1));
        cells[i] = ((hash >> 32) * count_of(family) >> 32) << RANK_BITS | rank;
    }
}

static bool make_roomy(const weir_sketch_family *family, weir_sketch *sketch)
{
    if (!sketch->data)
        sketch->data = weir_heap_new(family->heap, count_of(family), 1);
    return sketch->data;
}

static bool add(const weir_sketch_family *family, weir_sketch *sketch, uint64_t cell, double weight)
{
    (void)weight;
    if (!make_roomy(family, sketch))
        return false;
    uint8_t *held = (uint8_t *)sketch->data + (cell >> RANK_BITS), rank = cell % (1 << RANK_BITS);
    *held = rank > *held ? rank : *held;
    return true;
}

/* Ertl's sigma, which stands in for the empty registers: x + the sum of x^(2^k) 2^(k-1). */
static double sigma(double share)
{
    double sum = share, before = -1, factor = 1;
    while (sum != before) {
        share *= share;
        before = sum;
        sum += share * factor;
        factor *= 2;
    }
    return sum;
}

static double estimate_of(const size_t *by_rank, double registers)
{
    if ((double)by_rank[0] == registers)
        return 0;
    double sum = 0;
    for (size_t rank = MAX_RANK; rank; rank--)
        sum = (sum + (double)by_rank[rank]) / 2;
    sum += registers * sigma((double)by_rank[0] / registers);
    return round(registers * registers / (2 * log(2) * sum));
}

static bool merge(const weir_sketch_family *family, weir_sketch *into, const weir_sketch *from)
{
    if (!from->data)
        return true;
    if (!make_roomy(family, into))
        return false;
    uint8_t *mine = into->data;
    const uint8_t *theirs = from->data;
    size_t by_rank[MAX_RANK + 1] = {0};
    for (size_t i = 0, count = count_of(family); i < count; i++)
        by_rank[mine[i] = theirs[i] > mine[i] ? theirs[i] : mine[i]]++;
    into->estimate = estimate_of(by_rank, (double)count_of(family));
    return true;
}

static void release(const weir_sketch_family *family, weir_sketch *sketch)
{
    weir_heap_free(family->heap, sketch->data, count_of(family), 1);
    *sketch = (weir_sketch){0};
}

/* Only sketches that hold something are saved. */
static void save(const weir_sketch_family *family, const weir_sketch *sketch, weir_writer *writer)
{
    weir_bit_writer bits = {.bytes = writer};
    for (size_t i = 0; i < count_of(family); i++)
        weir_write_bits(&bits, ((const uint8_t *)sketch->data)[i], RANK_BITS);
    weir_end_bits(&bits);
}

static bool load(const weir_sketch_family *family, weir_sketch *sketch, weir_reader *reader)
{
    if (!weir_read_require(reader, count_of(family) / 2 <= reader->left))
        return true;
    if (!make_roomy(family, sketch))
        return false;
    weir_bit_reader bits = {.bytes = reader};
    for (size_t i = 0; i < count_of(family); i++) {
        uint64_t rank = weir_read_bits(&bits, RANK_BITS);
        weir_read_require(reader, rank <= MAX_RANK);
        ((uint8_t *)sketch->data)[i] = (uint8_t)rank;
    }
    return true;
}

double weir_registers_for(const weir_correlated_setup *setup)
{
    return fmax(ceil(WEIR_SIZE_MARGIN * VARIANCE_TIMES_REGISTERS / weir_allowed_variance(setup)),
                LEAST_REGISTERS);
}

weir_register_family weir_register_family_for(const weir_correlated_setup *setup)
{
    return (weir_register_family){{setup->heap, 0, setup->options.epsilon, locate, add, merge,
                                   make_roomy, release, save, load},
                                  weir_salt(setup),
                                  (size_t)weir_registers_for(setup)};
}
