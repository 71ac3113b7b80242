/* Whole-stream sketches, the parts that correlated sketches are made of. The sketches of one family
 * share a hash function, so they add. A zeroed weir_sketch is empty. */
#ifndef WEIR_SKETCHES_SKETCH_H
#define WEIR_SKETCHES_SKETCH_H

#include "internal/bytes.h"
#include "internal/heap.h"

#include <math.h>
#include <weir/correlated.h>

typedef struct {
    double estimate; /* kept up to date; noise can make F3 and F4 negative */
    void *data;
    uint32_t used;     /* entries of a sparse table */
    uint8_t slot_bits; /* log2 of a sparse table's size */
    uint8_t width;     /* bytes of a dense counter; 0 if there are none */
    uint8_t offset;    /* of dense counters in their block */
} weir_sketch;

/* A tuple whose key a family of sketches has located. */
typedef struct {
    uint64_t value;
    uint64_t cell;
    double weight;
} weir_located_tuple;

typedef struct weir_sketch_family weir_sketch_family;

/* It begins a larger struct. A call that returns false ran out of memory. */
struct weir_sketch_family {
    weir_heap *heap;
    double degree; /* a stream repeated j times has at most j^degree times the aggregate */
    double noise;  /* the relative error of an estimate, at level 1 - delta */
    /* Hashes keys, once for all the sketches that they will enter. */
    void (*locate)(const weir_sketch_family *family, const uint64_t *keys, size_t count,
                   uint64_t *cells);
    bool (*add)(const weir_sketch_family *family, weir_sketch *sketch, uint64_t cell,
                double weight);
    bool (*merge)(const weir_sketch_family *family, weir_sketch *into, const weir_sketch *from);
    /* Readies an empty sketch for many merges, trading space for speed. */
    bool (*make_roomy)(const weir_sketch_family *family, weir_sketch *sketch);
    /* Leaves it empty. */
    void (*release)(const weir_sketch_family *family, weir_sketch *sketch);
    void (*save)(const weir_sketch_family *family, const weir_sketch *sketch, weir_writer *writer);
    bool (*load)(const weir_sketch_family *family, weir_sketch *sketch, weir_reader *reader);
};

/* Sets the interval of an answer that, but for the noise, lies between two estimates. */
static inline void weir_sketch_bracket(const weir_sketch_family *family, double least, double most,
                                       weir_correlated_answer *answer)
{
    answer->low = least / (1 + family->noise);
    answer->high = family->noise < 1 ? most / (1 - family->noise) : INFINITY;
}

#endif
