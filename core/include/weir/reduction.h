/* The general reduction of Tirthapura and Woodruff (ICDE 2012): supply a sketch of an aggregate f
 * over a whole stream, and get a sketch of the correlated f, with all the calls of correlated.h.
 *
 * For multisets A, B and R1 ... Rj of keys, f must meet five conditions:
 * 1. f(A) is bounded by a polynomial in the size of A.
 * 2. f(A + B) >= f(A) + f(B). Distinct counts, and moments with k < 1, fail this.
 * 3. There is a function c1 such that f(Ri) <= a for every i implies f(R1 + ... + Rj) <= c1(j) a.
 * 4. There is a function c2 such that, for B within A and any e < 1, f(B) <= c2(e) f(A) implies
 *    f(A - B) >= (1 - e) f(A).
 * 5. f can be estimated in one pass, by a sketch that merges.
 * The library cannot check them. The k-th moment has c1(j) = j^k and c2(e) = (e / 9k)^k.
 *
 * The buckets that the paper's proof needs are too many to hold. The default number was measured to
 * keep the promise for F1 to F4; check it on your own f, and raise `buckets` if many answers come
 * back doubtful. The interval of an answer needs only condition 2, at any number of buckets. */
#ifndef WEIR_REDUCTION_H
#define WEIR_REDUCTION_H

#include <weir/moments.h>

WEIR_BEGIN_DECLS

/* A sketch's state is `words` 64-bit words, which are all zero when it is empty. Use each as one
 * int64_t, uint64_t or double, and saved sketches will be portable. All states of one correlated
 * sketch must hash alike, so keep any seed in `context`. */
typedef struct weir_whole_sketch {
    size_t size;
    const char *name; /* sketches merge and load only under the same name */
    size_t words;
    double degree; /* from 1 to 8, such that c1(j) = j^degree will do */
    double noise;  /* the relative error of `estimate` at level 1 - delta; 0 if it is exact */
    void *context; /* must outlive the handle */
    /* A tuple may be added in parts whose weights sum to its own; those of a whole weight are
     * whole. One key of weight `min_weight` should have an f of at least min_weight^degree, or else
     * 0. */
    void (*add)(void *context, void *state, uint64_t key, double weight);
    void (*merge)(void *context, void *into, const void *from);
    /* Called after every add, so keep a running value. */
    double (*estimate)(void *context, const void *state);
} weir_whole_sketch;

#define WEIR_WHOLE_SKETCH_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_whole_sketch), NULL, 0, 1, 0, NULL, NULL, NULL, NULL                           \
    }

/* The aggregate in `options` is ignored, and so are `max_keys` and `width` in `multilevel`. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_reduction(
    const weir_correlated_options *options, const weir_multilevel_options *multilevel,
    const weir_whole_sketch *whole, weir_correlated **sketch, weir_error *error);

/* weir_correlated_load for such a sketch. The checksum guards the states against damage, but not
 * against forgery: your functions get whatever words were saved. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_load_reduction(const void *saved, size_t length,
                                                                  const weir_whole_sketch *whole,
                                                                  const weir_allocator *allocator,
                                                                  weir_correlated **sketch,
                                                                  weir_error *error);

WEIR_END_DECLS

#endif
