/* The Kolmogorov-Smirnov distance to a fitted normal distribution, and two p-values for it. */
#include "measure/normality.h"

#include "internal/normal.h"
#include "util/failure.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Kolmogorov's limit law, at Stephens's correction for the sample's size. */
static double ks_p_value(double distance, double count)
{
    double scaled = distance * (sqrt(count) + 0.12 + 0.11 / sqrt(count)), sum = 0;
    if (scaled < 0.2)
        return 1; /* to 12 digits, and the series is slow here */
    for (int term = 25; term > 0; term--)
        sum = exp(-2 * term * term * scaled * scaled) - sum;
    return 2 * sum;
}

/* Dallal and Wilkinson's fit, which holds for p-values up to 0.1. */
static double lilliefors_tail(double distance, double count)
{
    if (count > 100) {
        distance *= pow(count / 100, 0.49);
        count = 100;
    }
    double scaled = distance * sqrt(count + 2.78019);
    return exp(-7.01256 * scaled * scaled + 2.99587 * scaled - 0.122119 + 0.974598 / sqrt(count) +
               1.67997 / count);
}

static double lilliefors_p_value(double distance, double count)
{
    /* Simulated points of `scaled` for normal samples. They hardly depend on the size. */
    static const struct {
        double scaled, p;
    } points[] = {{0, 1},       {0.335, 0.999}, {0.382, 0.99}, {0.433, 0.95}, {0.467, 0.9},
                  {0.514, 0.8}, {0.550, 0.7},   {0.585, 0.6},  {0.620, 0.5},  {0.658, 0.4},
                  {0.701, 0.3}, {0.755, 0.2},   {0.791, 0.15}, {0.837, 0.1}};
    double tail = lilliefors_tail(distance, count);
    double scaled = distance * sqrt(count) + 0.2 / sqrt(count);
    for (size_t i = 1; tail > 0.1 && i < LENGTH(points); i++) {
        double along = (scaled - points[i - 1].scaled) / (points[i].scaled - points[i - 1].scaled);
        if (along < 1)
            return points[i - 1].p + along * (points[i].p - points[i - 1].p);
    }
    return fmin(tail, 0.1);
}

normality normality_test(double *values, size_t count)
{
    gsl_sort(values, 1, count);
    if (count < 5 || values[0] == values[count - 1])
        return (normality){NAN, NAN, NAN};
    double mean = gsl_stats_mean(values, 1, count), sd = gsl_stats_sd_m(values, 1, count, mean);
    double size = (double)count, distance = 0;
    for (size_t i = 0; i < count; i++) {
        double gap = weir_normal_tail((mean - values[i]) / sd) - (double)i / size;
        distance = fmax(distance, fmax(gap, 1 / size - gap));
    }
    return (normality){distance, ks_p_value(distance, size), lilliefors_p_value(distance, size)};
}
