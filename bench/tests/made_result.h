/* A result written by hand, so that figures and tables can be checked against known numbers. */
#ifndef BENCH_TESTS_MADE_RESULT_H
#define BENCH_TESTS_MADE_RESULT_H

/* Saves r.h5 with this config. Its axes are rate (0.1, 0.2, 0.4), delta (0.05, 0.1) and drift
 * (none, step); its methods are raw and `other`.
 *   mre       0.1 / rate for raw, half of it for the other, and doubled under step; ± 0.0123
 *   bytes     1000 / rate for raw and 5000 / rate for the other; it ignores drift
 *   coverage  clt, approximate: 1 - delta, less 0.12 at rate 0.1; hoeffding, guaranteed: 1
 *   answers   10 trials of 5 windows, from 100 s: exact is 200, and the estimate 200 + 2 (trial +
 * 1) changes   under step, at 102 s in trial 0 and at 103 s in trial 1 nodes     source > filter >
 * sum and count, whose `share` is the rate */
void save_made_result(const char *config, const char *other);

#endif
