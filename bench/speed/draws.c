/* The floor under the reference sweep: prints the CPU seconds that its random draws take alone. */
#include "internal/sampling.h"
#include "measure/cost.h"

#include <stdio.h>

enum {
    TUPLES = 1000000,
    TRIALS = 200,
    TUPLES_AT_ONCE = 500
};

int main(void)
{
    _Alignas(64) uint32_t draws[TUPLES_AT_ONCE * WEIR_TRIAL_GROUP];
    double start = cpu_seconds();
    for (uint64_t trial = 0; trial < TRIALS; trial += WEIR_TRIAL_GROUP) {
        weir_trials trials;
        weir_trials_init(&trials, 1, 0, trial, weir_kernel_select());
        for (size_t done = 0; done < TUPLES; done += TUPLES_AT_ONCE)
            weir_trials_draw(&trials, TUPLES_AT_ONCE, draws);
    }
    printf("%.6f\n", cpu_seconds() - start);
    return 0;
}
