/* Every method, on every query, over windows that formulas tend to forget. */
#include "internal/detector.h"
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/feeding.h"

enum {
    MOST = 24, /* tuples in a window */
    COLUMNS = 2,
    STRETCH = 15, /* windows of one kind */
    MAX_METHODS = 32
};

typedef enum {
    EMPTY,
    ONE,
    CONSTANT,
    TIED,
    ZERO,
    SIGNED,
    CANCELLING,
    LARGEST,
    SMALLEST,
    ORDINARY,
    KINDS
} window_kind;

static double value_of(window_kind kind, size_t index, uint64_t *random)
{
    double unit = weir_random_unit(random);
    switch (kind) {
    case CONSTANT:
        return 0.1;
    case TIED:
        return unit < 0.8 ? 40 : 1500;
    case ZERO:
        return 0;
    case SIGNED:
        return unit - 0.6;
    case CANCELLING:
        return index % 2 ? 3 : -3;
    case LARGEST:
        return WEIR_VALUE_MAX * unit;
    case SMALLEST:
        return 1e-310 * unit;
    default:
        return 100 + 10 * unit;
    }
}

/* The listed ones, then the other settings. */
static size_t create_methods(weir_method **methods)
{
    size_t count = 0;
    for (; weir_method_registry.entries[count]; count++)
        methods[count] = method_named(weir_method_registry.entries[count]->name);
    const size_t size = sizeof(weir_adaptive_options);
    const weir_adaptive_options settings[] = {
        {.size = size, .min = 0},
        {.size = size, .min = 0, .unguarded = true},
        {.size = size, .min = NAN, .counted = true, .period = 3, .loss = WEIR_LOSS_RELATIVE}};
    for (size_t i = 0; i < LENGTH(settings); i++)
        assert_ok(weir_method_create_adaptive(&settings[i], &methods[count++], NULL));
    weir_law_zaniolo_options options = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
    for (options.detector = 0; weir_detector_names[options.detector]; options.detector++) {
        options.prior = options.detector % 2 ? WEIR_PRIOR_NORMAL : WEIR_PRIOR_KERNEL;
        assert_ok(weir_method_create_law_zaniolo(&options, &methods[count++], NULL));
    }
    return count;
}

/* Likewise. */
static weir_query *create_query(size_t index)
{
    const weir_descriptor *const *listed = weir_aggregate_registry.entries;
    for (; *listed && index > 0; index--)
        listed++;
    weir_query *query;
    weir_quantile_options ends = {sizeof ends, NULL, 3, {0, 0.9, 1}};
    weir_kmeans_options plane = {sizeof plane, NULL, 3, COLUMNS};
    if (*listed)
        assert_ok(weir_query_create((const weir_aggregate *)*listed, NULL, &query, NULL));
    else if (index == 0)
        assert_ok(weir_query_create_quantile(&ends, &query, NULL));
    else
        assert_ok(weir_query_create_kmeans(&plane, &query, NULL));
    return query;
}

/* An answer is missing only where the raw one is, and at rate 1 it is the raw one. */
static bool is_defined(weir_answer answer, weir_answer raw, double rate)
{
    if (isnan(answer.sd))
        return false;
    if (isnan(answer.estimate))
        return isnan(raw.estimate);
    return isfinite(answer.estimate) && (rate < 1 || answer.estimate == raw.estimate);
}

static void run_stretch(const weir_query *query, weir_method **methods, size_t method_count,
                        window_kind kind, uint64_t *random)
{
    for (int window = 0; window < STRETCH; window++) {
        double values[MOST * COLUMNS], rate = (double[]){0.1, 0.1, 1e-9, 0.999, 1}[window % 5];
        size_t count = kind <= ONE ? kind : MOST;
        for (size_t i = 0; i < LENGTH(values); i++)
            values[i] = value_of(kind, i, random);
        for (size_t method = 0; method < method_count; method++) {
            feed_sample(methods[method], query, rate, values, count);
            for (size_t output = 0; output < weir_query_outputs(query); output++) {
                weir_answer answer = answer_of(methods[method], output);
                weir_answer raw = answer_of(methods[0], output);
                bool should_know = kind == ORDINARY && window > 2 && isfinite(raw.sd);
                if (!is_defined(answer, raw, rate) || (should_know && !isfinite(answer.sd)))
                    ck_abort_msg("method %zu answers %g, sd %g, in window %d of kind %d", method,
                                 answer.estimate, answer.sd, window, kind);
            }
        }
    }
}

START_TEST(any_window_may_come_first_or_follow_any_other)
{
    weir_method *methods[MAX_METHODS];
    size_t count = create_methods(methods);
    weir_query *query = create_query(_i);
    uint64_t random = 1;
    for (window_kind first = 0; first < KINDS; first++)
        for (window_kind second = 0; second < ORDINARY; second++) {
            for (size_t method = 0; method < count; method++)
                weir_method_reset(methods[method]);
            run_stretch(query, methods, count, first, &random);
            run_stretch(query, methods, count, second, &random);
            run_stretch(query, methods, count, ORDINARY, &random);
        }
    for (size_t method = 0; method < count; method++)
        weir_method_destroy(methods[method]);
    weir_query_destroy(query);
}
END_TEST

void add_tests(void)
{
    size_t queries = 0;
    while (weir_aggregate_registry.entries[queries])
        queries++;
    ADD_LOOP_TEST(any_window_may_come_first_or_follow_any_other, queries + 2);
}
