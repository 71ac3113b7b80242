/* A shedder decides which tuples are kept, in many trials at once. A *lane* is one trial.
 *
 * To add one, write a file in core/shedders that exports `const weir_shedder_type
 * weir_NAME_shedder` and a typed constructor that calls weir_shedder_create_lanes, and add a row to
 * table.def. It only picks tuples by their numbers: checking, counting and copying them is the
 * handle's job. */
#ifndef WEIR_INTERNAL_SHEDDER_H
#define WEIR_INTERNAL_SHEDDER_H

#include "internal/descriptor.h"
#include "internal/heap.h"
#include "internal/kernel.h"

#include <weir/shedder.h>

/* What the proof of a bound may assume of one pane's sample. The first two then hold for a window
 * of several panes too. */
enum {
    /* Tuples are kept independently. */
    WEIR_PROOF_INDEPENDENT = 1,
    /* A set of tuples is no likelier to be all kept, or all dropped, than if they were independent.
     * Chernoff's and Chebyshev's bounds on a total then hold, if its values have one sign. */
    WEIR_PROOF_NEGATIVE = 2,
    /* Given its size, every sample is as likely as any other. Bounds on means and quantiles need
     * this. It holds for a window of several panes only if they are independent at one rate. */
    WEIR_PROOF_UNIFORM = 4
};

typedef enum {
    /* It decides on each tuple in the call that offers it. */
    WEIR_DECIDES_AT_ONCE,
    /* It holds tuples in numbered places. Until the pane closes, its picks are the offered tuples
     * that it takes in, each with its place. At the close they are its sample, likewise. */
    WEIR_DECIDES_IN_PLACES,
    /* It is offered each pane whole, in one call. The handle holds the pane until then. */
    WEIR_DECIDES_BY_PANE
} weir_decides;

/* Consecutive tuples of one pane. There may be none. */
typedef struct {
    double rate;
    uint64_t first; /* the number of the first in the stream */
    size_t count;
    const double *values; /* of tuple i at values[i * stride]; NULL unless it `reads_values` */
    size_t stride;
    bool closes; /* the pane ends after them */
} weir_offer;

/* How many of its tuples are left after `done`, but no more than `most`. */
static inline size_t weir_offer_left(const weir_offer *offer, size_t done, size_t most)
{
    return offer->count - done < most ? offer->count - done : most;
}

/* One lane's answer to an offer. On entry it has no picks, the offer's rate, and totals of 0. */
typedef struct {
    size_t count, capacity;
    uint64_t *numbers; /* rising */
    double *chances;   /* only if it has `own_chances` */
    double *sizes;     /* only if it has `own_sizes` */
    size_t *places;    /* only if it decides in places */
    double rate;       /* without `own_chances`, every tuple's chance */
    /* As in weir_kept, and only if it has `own_sizes`. */
    double dropped_sizes, dropped_squares, threshold;
} weir_picks;

/* Makes room for `count` picks in all, and keeps those that it has. */
WEIR_MUST_USE bool weir_picks_reserve(weir_picks *picks, size_t count, weir_heap *heap);

typedef struct weir_shedder_type weir_shedder_type;

/* What a state is for. It lasts as long as the state does. */
typedef struct {
    const weir_shedder_type *type; /* one made at run time may be the head of a larger struct */
    const void *options;           /* their `trial` is that of lane 0 */
    size_t lanes;
    weir_kernel kernel;
    weir_heap *heap;
} weir_shedder_setting;

struct weir_shedder_type {
    /* Its options begin as weir_shedder_options does. */
    weir_descriptor descriptor;
    weir_decides decides;
    bool reads_values, own_chances, own_sizes;

    /* Its error model: see weir_kept. */
    bool paced;
    double count_variance;
    unsigned proofs; /* WEIR_PROOF_... */

    /* Optional: whether a tuple whose value is 0 has no chance, which suits only SUM. */
    bool (*ignores_zeros)(const void *options);

    /* For a sample of fixed size: where its options hold the tuples in a mean pane, or 0 if they do
     * not say. The harness knows them. */
    double *(*pane_tuples)(void *options);

    /* `destroy` is called even if `create` fails, unless it has left *state NULL. */
    weir_status (*create)(const weir_shedder_setting *setting, void **state, weir_error *error);
    void (*destroy)(const weir_shedder_setting *setting, void *state);

    /* Fills `picks`, by lane. */
    weir_status (*shed)(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error);
};

/* Whether values from `min` to `max` may hold a 0 that it never keeps. That biases all but SUM. */
static inline bool weir_shedder_may_miss_zeros(const weir_shedder_type *type, const void *options,
                                               double min, double max)
{
    return min <= 0 && max >= 0 && type->ignores_zeros && type->ignores_zeros(options);
}

extern const weir_registry weir_shedder_registry;
extern const weir_shedder_type weir_bernoulli_shedder, weir_skips_shedder;

/* A shedder for `lanes` consecutive trials. The public calls need one of one lane. */
WEIR_MUST_USE weir_status weir_shedder_create_lanes(const weir_shedder_type *type,
                                                    const void *options, size_t lanes,
                                                    weir_shedder **shedder, weir_error *error);

/* weir_shedder_offer for every lane and, if `closes`, weir_shedder_close too. Sets *kept to an
 * array by lane, good until the next call. */
WEIR_MUST_USE weir_status weir_shedder_offer_lanes(weir_shedder *shedder, double rate,
                                                   const double *tuples, size_t columns,
                                                   size_t count, bool closes,
                                                   const weir_kept **kept, weir_error *error);

#endif
