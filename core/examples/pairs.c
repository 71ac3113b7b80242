/* An aggregate of one's own, made correlated by the general reduction.
 *
 * Flows have a port and a size. How many pairs of flows share a port, among those of at least c
 * bytes? Counting a flow as paired with itself, that is the sum of f (f + 1) / 2 over the ports'
 * frequencies f. It meets the conditions in weir/reduction.h with degree 2, and over a few ports a
 * whole stream can be counted exactly. */
#include <stdio.h>
#include <weir/weir.h>

enum {
    PORTS = 16,
    FLOWS = 200000,
    LARGEST_FLOW = 100000
};

typedef struct {
    double pairs;
    double flows[PORTS];
} pair_count;

static void add(void *context, void *state, uint64_t port, double flows)
{
    (void)context;
    pair_count *count = state;
    count->pairs += flows * count->flows[port] + flows * (flows + 1) / 2;
    count->flows[port] += flows;
}

static void merge(void *context, void *into, const void *from)
{
    for (uint64_t port = 0; port < PORTS; port++)
        add(context, into, port, ((const pair_count *)from)->flows[port]);
}

static double estimate(void *context, const void *state)
{
    (void)context;
    return ((const pair_count *)state)->pairs;
}

static weir_status create(weir_correlated **sketch, weir_error *error)
{
    weir_whole_sketch whole = WEIR_WHOLE_SKETCH_INIT;
    whole.name = "pairs on a port";
    whole.words = sizeof(pair_count) / sizeof(uint64_t);
    whole.degree = 2;
    whole.add = add;
    whole.merge = merge;
    whole.estimate = estimate;

    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.predicate = WEIR_AT_LEAST;
    options.value_type = WEIR_VALUE_INT;
    options.epsilon = 0.2;

    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    multilevel.min = 0;
    multilevel.max = LARGEST_FLOW;
    return weir_correlated_create_reduction(&options, &multilevel, &whole, sketch, error);
}

int main(void)
{
    static uint64_t ports[FLOWS];
    static int64_t sizes[FLOWS];
    for (uint64_t i = 0, random = 1; i < FLOWS; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        sizes[i] = (int64_t)(random >> 33) % LARGEST_FLOW;
        ports[i] = (random >> 20) % (uint64_t)(PORTS - sizes[i] * PORTS / LARGEST_FLOW);
    }

    weir_correlated *sketch;
    weir_error error;
    weir_status status = create(&sketch, &error);
    if (!status)
        status = weir_correlated_update_int(sketch, ports, sizes, NULL, FLOWS, &error);
    for (int64_t threshold = 5000; !status && threshold < LARGEST_FLOW; threshold += 30000) {
        pair_count exact = {0};
        for (size_t i = 0; i < FLOWS; i++)
            add(NULL, &exact, ports[i], sizes[i] >= threshold);
        weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
        status = weir_correlated_query_int(sketch, threshold, &answer, &error);
        if (!status)
            printf("at least %5d bytes: %.4g pairs, from %.4g to %.4g; exactly %.4g\n",
                   (int)threshold, answer.estimate, answer.low, answer.high, exact.pairs);
    }
    if (status)
        fprintf(stderr, "%s\n", error.message);
    weir_correlated_destroy(sketch);
    return status != WEIR_OK;
}
