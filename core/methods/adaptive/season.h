/* The pattern that repeats in one series. The idea is in season.c. */
#ifndef WEIR_METHODS_ADAPTIVE_SEASON_H
#define WEIR_METHODS_ADAPTIVE_SEASON_H

#include <stddef.h>
#include <stdint.h>

/* The longest period that WEIR_PERIOD_AUTO tries: more than a week of hours. */
#define WEIR_LONGEST_AUTO_PERIOD 200

/* Of a state, which starts as zeros. The period is at least 2, or WEIR_PERIOD_AUTO. */
size_t weir_season_doubles(int64_t period);

/* What was expected of a window before it was seen. */
typedef struct {
    double mean;     /* over the last period */
    double offset;   /* from that, at this phase; 0 if no season is known */
    double exposure; /* behind the offset; 0 likewise */
} weir_phase;

/* Returns that for the next window, and then learns from its value, unless the exposure is 0. */
weir_phase weir_season_update(void *state, int64_t period, double value, double exposure);

#endif
