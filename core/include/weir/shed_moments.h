/* Correlated COUNT, SUM and F2 of a stream that was load-shed before it was sketched.
 *
 * Each tuple survived independently with probability `rate`, above 0 and at most 1. These functions
 * turn the answers of the survivors' sketches, all for one threshold, into an answer about the
 * whole stream. From exact answers the estimate is unbiased. The interval is the survivors' own,
 * scaled, and widened by the normal approximation to the sampling error at level 1 - delta; so it
 * is approximate, and poor when few tuples survive. No (epsilon, delta) promise carries over.
 *
 * Start every answer from its _INIT macro. `whole` may be one of the inputs. */
#ifndef WEIR_SHED_MOMENTS_H
#define WEIR_SHED_MOMENTS_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

WEIR_API WEIR_MUST_USE weir_status weir_shed_count(const weir_correlated_answer *count, double rate,
                                                   double delta, weir_correlated_answer *whole,
                                                   weir_error *error);

/* `squares` is a SUM of the survivors' squared weights, and serves only the interval. */
WEIR_API WEIR_MUST_USE weir_status weir_shed_sum(const weir_correlated_answer *sum,
                                                 const weir_correlated_answer *squares, double rate,
                                                 double delta, weir_correlated_answer *whole,
                                                 weir_error *error);

/* For tuples of weight 1. `f3` serves only the interval, which is wider if it is NULL.
 *
 * The estimate is (F2 - (1 - rate) COUNT) / rate^2, or 0 if that is negative. A relative error in
 * the survivors' F2 is thus multiplied by 1 + (1 - rate) F1 / (rate F2), in terms of the whole
 * stream; divide epsilon by that when sizing. It is large when keys seldom repeat. The answer is
 * doubtful if this factor seems to be above 2 and the survivors' answers are not exact. */
WEIR_API WEIR_MUST_USE weir_status weir_shed_f2(const weir_correlated_answer *f2,
                                                const weir_correlated_answer *count,
                                                const weir_correlated_answer *f3, double rate,
                                                double delta, weir_correlated_answer *whole,
                                                weir_error *error);

WEIR_END_DECLS

#endif
