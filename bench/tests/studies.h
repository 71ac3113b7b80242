/* The targets that `adaptive` is held to on the shipped studies. */
#ifndef BENCH_TESTS_STUDIES_H
#define BENCH_TESTS_STUDIES_H

/* Each runs its config with these further arguments. */
void check_suite(const char *arguments);
void check_sliding_windows(const char *arguments);
void check_limits(const char *arguments);

void check_hostile_streams(void);

#endif
