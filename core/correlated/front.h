/* The handle behind weir/correlated.h, shared by the front*.c files. */
#ifndef WEIR_CORRELATED_FRONT_H
#define WEIR_CORRELATED_FRONT_H

#include "internal/correlated.h"

enum {
    WEIR_MAX_COPIES = 63
};

/* One of the independent states whose answers are joined by a median. Most sketches have one. */
typedef struct {
    weir_correlated_setup setup;
    void *state;
} weir_correlated_copy;

struct weir_correlated {
    weir_heap heap;
    const weir_correlated_method *method;
    const weir_correlated_engine *engine;
    weir_correlated_options options;
    void *method_options;
    weir_correlated_copy *copies;
    size_t copy_count;
    uint64_t tuples, skipped;
    double weight;
    bool broken;
};

/* The fields of weir_correlated_options that are saved and compared. */
extern const weir_descriptor weir_correlated_descriptor;

/* A checked handle whose states are still zeroed, for `init` or `load` to fill. */
WEIR_MUST_USE weir_status weir_correlated_prepare(const weir_correlated_method *method,
                                                  const weir_correlated_options *options,
                                                  const void *method_options,
                                                  weir_correlated **sketch, weir_error *error);

WEIR_MUST_USE weir_status weir_correlated_check_usable(const weir_correlated *sketch,
                                                       weir_error *error);
WEIR_MUST_USE weir_status weir_correlated_check_type(const weir_correlated *sketch,
                                                     weir_value_type type, weir_error *error);
/* Whether the counters can hold a stream of this total weight. */
WEIR_MUST_USE weir_status weir_correlated_check_total(const weir_correlated *sketch, double weight,
                                                      weir_error *error);

/* Refuses two sketches that differ in method or options. */
WEIR_MUST_USE weir_status weir_correlated_check_alike(const weir_correlated *one,
                                                      const weir_correlated *other,
                                                      weir_error *error);

/* Loads a sketch of a method that is not in the table. `expected` supplies the options that are not
 * parameters, and the required parameters must equal its own. */
WEIR_MUST_USE weir_status weir_correlated_load_as(const weir_correlated_method *method,
                                                  const void *expected, const void *saved,
                                                  size_t length, const weir_allocator *allocator,
                                                  weir_correlated **sketch, weir_error *error);

/* XORed into a value's code, it turns the predicate into `at most`. */
static inline uint64_t weir_predicate_mask(weir_predicate predicate)
{
    return predicate == WEIR_AT_LEAST ? UINT64_MAX : 0;
}

#endif
