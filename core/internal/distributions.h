/* Tails of the distributions that tests of change need. The normal one is in normal.h. */
#ifndef WEIR_INTERNAL_DISTRIBUTIONS_H
#define WEIR_INTERNAL_DISTRIBUTIONS_H

/* The regularised incomplete beta function I_x(a, b), for a, b > 0 and 0 <= x <= 1. */
double weir_beta_below(double x, double a, double b);

/* 1 less that, with all its digits however small it is. */
double weir_beta_above(double x, double a, double b);

/* The probability that Student's t, with `freedom` degrees, exceeds t. */
double weir_student_tail(double t, double freedom);

/* The probability that a ratio of variances, with these degrees of freedom, exceeds `ratio`. */
double weir_fisher_tail(double ratio, double top_freedom, double bottom_freedom);

#endif
