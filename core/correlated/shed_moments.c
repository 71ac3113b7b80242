/* A key of frequency f keeps a binomial number g of its tuples, whose falling factorials
 * g (g - 1) ... (g - j + 1) have mean rate^j times those of f. The estimators and their variances
 * follow from that. */
#include "base/error.h"
#include "internal/correlated.h"
#include "internal/normal.h"

#include <math.h>
#include <weir/shed_moments.h>

static weir_status check_input(const weir_correlated_answer *given, const char *name,
                               weir_error *error)
{
    weir_status status = weir_correlated_check_answer(given, name, error);
    return status ? status : weir_tail_check(given, sizeof *given, name, error);
}

/* `scaled` comes with the sketches' error alone in its interval. */
static weir_status finish(weir_correlated_answer scaled, double variance, double rate, double delta,
                          weir_correlated_answer *whole, weir_error *error)
{
    weir_status status = weir_correlated_check_answer(whole, "whole", error);
    if (status)
        return status;
    if (!(rate > 0 && rate <= 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "shed stream: rate is %g; it must be above 0 and at most 1", rate);
    if (!(delta > 0 && delta < 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "shed stream: delta is %g; it must be above 0 and below 1", delta);
    double margin = weir_normal_upper(delta / 2) * sqrt(fmax(0, variance));
    scaled.estimate = fmax(0, scaled.estimate);
    scaled.low = fmax(0, scaled.low - margin);
    scaled.high = fmax(0, scaled.high + margin);
    weir_result_store(&scaled, sizeof scaled, whole);
    return WEIR_OK;
}

weir_status weir_shed_sum(const weir_correlated_answer *sum, const weir_correlated_answer *squares,
                          double rate, double delta, weir_correlated_answer *whole,
                          weir_error *error)
{
    weir_status status;
    if ((status = check_input(sum, "sum", error)) ||
        (status = check_input(squares, "squares", error)))
        return status;
    weir_correlated_answer scaled = {.estimate = sum->estimate / rate,
                                     .low = sum->low / rate,
                                     .high = sum->high / rate,
                                     .sample_size = sum->sample_size,
                                     .doubtful = sum->doubtful};
    return finish(scaled, (1 - rate) * squares->estimate / (rate * rate), rate, delta, whole,
                  error);
}

weir_status weir_shed_count(const weir_correlated_answer *count, double rate, double delta,
                            weir_correlated_answer *whole, weir_error *error)
{
    weir_status status = check_input(count, "count", error);
    return status ? status : weir_shed_sum(count, count, rate, delta, whole, error);
}

weir_status weir_shed_f2(const weir_correlated_answer *f2, const weir_correlated_answer *count,
                         const weir_correlated_answer *f3, double rate, double delta,
                         weir_correlated_answer *whole, weir_error *error)
{
    weir_status status;
    if ((status = check_input(f2, "f2", error)) || (status = check_input(count, "count", error)) ||
        (f3 && (status = check_input(f3, "f3", error))))
        return status;
    double lost = 1 - rate, square = rate * rate, first = count->estimate, second = f2->estimate;
    bool is_exact = f2->low == f2->high && count->low == count->high;
    weir_correlated_answer scaled = {.estimate = (second - lost * first) / square,
                                     .low = (f2->low - lost * count->high) / square,
                                     .high = (f2->high - lost * count->low) / square,
                                     .sample_size = f2->sample_size,
                                     .doubtful = f2->doubtful || count->doubtful ||
                                                 (!is_exact && 2 * lost * first > second)};

    /* F2^1.5 is the most that F3 can be. */
    double third = f3 ? f3->estimate : second * sqrt(second);
    double singles = first / rate, pairs = fmax(0, second - first) / square;
    double triples = fmax(0, third - 3 * second + 2 * first) / (square * rate);
    double variance = lost / rate * (4 * triples + (6 + 2 / rate) * pairs + singles);
    return finish(scaled, variance, rate, delta, whole, error);
}
