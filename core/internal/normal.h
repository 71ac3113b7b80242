#ifndef WEIR_INTERNAL_NORMAL_H
#define WEIR_INTERNAL_NORMAL_H

/* The probability that a standard normal variable exceeds z. */
double weir_normal_tail(double z);

/* Its inverse, for 0 < tail < 1. A two-sided interval at level 1 - delta takes delta / 2. */
double weir_normal_upper(double tail);

#endif
