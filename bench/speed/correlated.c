/* Times one correlated sketch on a stream that lies in memory, for correlated.py.
 *
 *     correlated METHOD QUERY KEYS ORDER TYPE TUPLES EPSILON DELTA CALL
 *
 * METHOD is a method's name, `strict` for that profile of the tree, or `read` to time one read of
 * the stream. CALL is the tuples of one update. It prints the CPU seconds of all updates and 20
 * queries, the bytes held, the peak bytes, the saved bytes, and the 20 estimates. */
#include "internal/correlated.h"
#include "internal/hash.h"
#include "measure/cost.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/moments.h>

enum {
    KEYS = 500000,
    VALUES = 1000000,
    THRESHOLDS = 20
};

typedef struct {
    size_t count;
    uint64_t *keys;
    int64_t *integers;
    double *reals; /* in place of the integers */
} stream;

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "correlated: %s\n", message);
    exit(EXIT_FAILURE);
}

static void *allocate_column(size_t count)
{
    void *column = malloc(count * sizeof(uint64_t));
    require(column, "out of memory");
    return column;
}

static uint64_t *draw_keys(size_t count, bool zipf)
{
    uint64_t *keys = allocate_column(count);
    if (!zipf) {
        for (size_t i = 0; i < count; i++)
            keys[i] = weir_seed_branch(0, i) % KEYS;
        return keys;
    }
    double *shares = allocate_column(KEYS);
    for (size_t i = 0; i < KEYS; i++)
        shares[i] = 1 / (double)(i + 1);
    gsl_ran_discrete_t *table = gsl_ran_discrete_preproc(KEYS, shares);
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_taus2);
    for (size_t i = 0; i < count; i++)
        keys[i] = gsl_ran_discrete(generator, table);
    gsl_rng_free(generator);
    gsl_ran_discrete_free(table);
    free(shares);
    return keys;
}

static stream draw_stream(size_t count, const char *keys, const char *order, bool real)
{
    stream drawn = {.count = count, .keys = draw_keys(count, is(keys, "zipf"))};
    if (real)
        drawn.reals = allocate_column(count);
    else
        drawn.integers = allocate_column(count);
    bool sorted = !is(order, "random"), falling = is(order, "descending");
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        double unit = weir_random_unit(&random);
        if (sorted)
            unit = ((double)(falling ? count - 1 - i : i) + unit) / (double)count;
        if (real)
            drawn.reals[i] = unit * VALUES;
        else
            drawn.integers[i] = (int64_t)(unit * VALUES);
    }
    return drawn;
}

static void time_reading(const stream *tuples)
{
    enum {
        LINE = 8 /* one word of each cache line fetches all of it */
    };
    require(tuples->integers, "read takes integers");
    double start = cpu_seconds();
    uint64_t sum = 0;
    for (size_t i = 0; i < tuples->count; i += LINE)
        sum += tuples->keys[i] + (uint64_t)tuples->integers[i];
    printf("%.6f 0 0 0 %g\n", cpu_seconds() - start, (double)sum);
}

static weir_correlated *create(const char *name, const weir_correlated_options *options)
{
    weir_tree_options strict = WEIR_TREE_OPTIONS_INIT;
    strict.profile = WEIR_TREE_STRICT;
    weir_multilevel_options ranged = WEIR_MULTILEVEL_OPTIONS_INIT;
    ranged.min = 0;
    ranged.max = VALUES;
    const void *method_options = is(name, "multilevel") ? (void *)&ranged
                                 : is(name, "strict")   ? &strict
                                                        : NULL;
    const weir_descriptor *method =
        weir_registry_find(&weir_correlated_methods, is(name, "strict") ? "tree" : name);
    require(method, "no such method");
    weir_correlated *sketch;
    weir_error error;
    require(!weir_correlated_create((const weir_correlated_method *)method, options, method_options,
                                    &sketch, &error),
            error.message);
    return sketch;
}

static void time_sketch(const char *name, weir_correlated_options options, const stream *tuples,
                        size_t call)
{
    weir_counting_allocator memory;
    weir_counting_allocator_init(&memory);
    options.allocator = &memory.allocator;
    weir_error error;
    weir_status status = WEIR_OK;
    double start = cpu_seconds(), estimates[THRESHOLDS];
    weir_correlated *sketch = create(name, &options);
    for (size_t at = 0; at < tuples->count && !status; at += call) {
        size_t count = tuples->count - at < call ? tuples->count - at : call;
        status = tuples->reals
                     ? weir_correlated_update_real(sketch, tuples->keys + at, tuples->reals + at,
                                                   NULL, count, &error)
                     : weir_correlated_update_int(sketch, tuples->keys + at, tuples->integers + at,
                                                  NULL, count, &error);
    }
    size_t held = memory.live;
    for (int i = 0; i < THRESHOLDS && !status; i++) {
        weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
        int threshold = (i + 1) * (VALUES / THRESHOLDS) - 1;
        status = tuples->reals ? weir_correlated_query_real(sketch, threshold, &answer, &error)
                               : weir_correlated_query_int(sketch, threshold, &answer, &error);
        estimates[i] = answer.estimate;
    }
    double seconds = cpu_seconds() - start;
    size_t peak = memory.peak, saved = 0;
    require(!status && !weir_correlated_save(sketch, NULL, 0, &saved, &error), error.message);
    printf("%.6f %zu %zu %zu", seconds, held, peak, saved);
    for (int i = 0; i < THRESHOLDS; i++)
        printf(" %.10g", estimates[i]);
    printf("\n");
    weir_correlated_destroy(sketch);
}

int main(int count, char **words)
{
    require(count == 10, "usage: METHOD f0|f2|f3|f4|count uniform|zipf random|ascending|descending "
                         "int|real TUPLES EPSILON DELTA CALL");
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.k = strtod(words[2] + 1, NULL);
    options.aggregate = is(words[2], "count") ? WEIR_CORRELATED_COUNT
                        : options.k == 0      ? WEIR_CORRELATED_F0
                                              : WEIR_CORRELATED_FK;
    options.value_type = is(words[5], "real") ? WEIR_VALUE_REAL : WEIR_VALUE_INT;
    options.epsilon = strtod(words[7], NULL);
    options.delta = strtod(words[8], NULL);
    stream tuples =
        draw_stream((size_t)strtod(words[6], NULL), words[3], words[4], is(words[5], "real"));
    if (is(words[1], "read"))
        time_reading(&tuples);
    else
        time_sketch(words[1], options, &tuples, (size_t)strtod(words[9], NULL));
    free(tuples.keys);
    free(tuples.integers);
    free(tuples.reals);
    return EXIT_SUCCESS;
}
