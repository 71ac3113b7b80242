/* Prints the CPU seconds that a million intervals take, by a public call, from a sample of about
 * 100 packet sizes. Arguments: the value of a weir_bound, and sum, avg or count. */
#include "internal/hash.h"
#include "measure/cost.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/bound.h>

enum {
    SAMPLES = 200,
    MOST_KEPT = 120
};

static weir_bound_values draw_sample(uint64_t *random, bool counts, double *values)
{
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    sample.min = counts ? 1 : 40;
    sample.max = counts ? 1 : 1500;
    size_t count = MOST_KEPT - weir_random_next(random) % 41;
    for (size_t i = 0; i < count; i++) {
        double draw = weir_random_unit(random);
        values[i] = counts ? 1 : draw < 0.5 ? 40 : draw < 0.8 ? 576 : 1500;
    }
    if (weir_bound_values_add(&sample, values, count, NULL))
        abort();
    return sample;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    weir_bound bound = (weir_bound)strtol(argv[1], NULL, 10);
    static double values[SAMPLES][MOST_KEPT];
    static weir_bound_values samples[SAMPLES];
    uint64_t random = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        samples[i] = draw_sample(&random, strcmp(argv[2], "count") == 0, values[i]);
        samples[i].values = bound == WEIR_BOUND_BOOTSTRAP ? values[i] : NULL;
    }
    bool mean = strcmp(argv[2], "avg") == 0;
    double start = cpu_seconds(), intervals = 0;
    do {
        weir_bound_interval found;
        for (size_t i = 0; i < SAMPLES; i++)
            if ((mean ? weir_bound_avg : weir_bound_sum)(bound, &samples[i], NULL, 0.04, 0.05,
                                                         &found, NULL))
                return 1;
        intervals += SAMPLES;
    } while (cpu_seconds() - start < 0.05);
    printf("%.6f\n", 1e6 * (cpu_seconds() - start) / intervals);
    return 0;
}
