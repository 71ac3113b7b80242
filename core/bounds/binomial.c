/* Guarantees for COUNT and quantiles from exact binomial tails, as in Clopper and Pearson (1934).
 *
 * The number kept of N tuples is binomial, so the interval holds each N under which that number is
 * in neither tail. Given the sample's size n, the number below a q-quantile is hypergeometric, and
 * so a sum of independent coins. Its tails beyond n q +- 1 are at most a binomial's (Hoeffding,
 * 1956), which gives two ranks. Each end takes a few incomplete beta functions. */
#include "bounds/describe.h"
#include "internal/distributions.h"
#include "internal/normal.h"
#include "internal/parzen.h"

/* The beta function's relative error is about 10^-16 times the trials. Beyond so many, a count gets
 * the Chernoff interval, which contains the exact one. */
static const double most_trials = 1e12;

typedef struct {
    double count, chance; /* the number kept and the rate, or the sample's size and q */
    double tail;          /* delta / 2 */
} question;

/* P(X >= least) for X binomial. */
static double at_least(double least, double trials, double chance)
{
    return least <= 0 ? 1 : weir_beta_below(chance, least, trials - least + 1);
}

/* P(X < limit). 1 - at_least would be 0 for any tail below 10^-16. */
static double fewer_than(double limit, double trials, double chance)
{
    return limit <= 0 ? 0 : weir_beta_above(chance, limit, trials - limit + 1);
}

/* The least whole number from `first` to `last` at which `holds` does, or last + 1. It must hold
 * from there on. The search strides out from a guess, and then bisects. */
static double first_where(bool (*holds)(const question *, double), const question *asked,
                          double first, double last, double guess, double stride)
{
    double fails = first - 1, passes = last + 1, at = weir_clamp(floor(guess), first, last);
    stride = ceil(stride);
    while (at > fails && at < passes) {
        if (holds(asked, at)) {
            passes = at;
            at -= stride;
        } else {
            fails = at;
            at += stride;
        }
        stride *= 2;
        if (!(at > fails && at < passes))
            at = floor(fails / 2 + passes / 2);
    }
    return passes;
}

static bool could_keep_so_many(const question *asked, double tuples)
{
    return at_least(asked->count, tuples, asked->chance) > asked->tail;
}

static bool would_keep_more(const question *asked, double tuples)
{
    return fewer_than(asked->count + 1, tuples, asked->chance) <= asked->tail;
}

/* Every tuple has the value `max`, which is 1 but for a profile. */
static void count_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                        double *low, double *high)
{
    double rate = prepared->rate, z = prepared->constants[0];
    for (size_t i = 0; i < answers->count; i++) {
        /* With unequal chances this is no whole number, and the interval no guarantee. */
        double kept = answers->estimate[i] / answers->max * rate;
        kept = fabs(kept - answers->sampled[i]) < 1e-9 * kept ? answers->sampled[i] : kept;
        if ((kept + 1) / rate > most_trials) {
            weir_bound_ends found =
                weir_bound_chernoff(answers->estimate[i], answers->max, rate, prepared->log_term);
            low[i] = found.low;
            high[i] = found.high;
            continue;
        }
        question asked = {kept, rate, prepared->delta / 2};
        double reach = z * sqrt(kept * (1 - rate)), stride = (1 - rate) / rate;
        double fewest = first_where(could_keep_so_many, &asked, ceil(kept), 1e300,
                                    (kept - reach) / rate, stride);
        double too_many = first_where(would_keep_more, &asked, ceil(kept) + 1, 1e300,
                                      (kept + reach) / rate, stride);
        low[i] = answers->max * fewest;
        high[i] = answers->max * weir_larger(too_many - 1, fewest);
    }
}

static bool may_be_above(const question *asked, double rank)
{
    return fewer_than(rank, asked->count, asked->chance) > asked->tail;
}

static bool is_safely_above(const question *asked, double rank)
{
    return at_least(rank, asked->count, asked->chance) <= asked->tail;
}

static void find_ranks(const question *asked, double z, double *low, double *high)
{
    double middle = asked->count * asked->chance, reach = z * sqrt(middle * (1 - asked->chance));
    *low = first_where(may_be_above, asked, 1, floor(middle), middle - reach, 1) - 1;
    *high = first_where(is_safely_above, asked, ceil(middle) + 1, asked->count, middle + reach, 1);
}

static void quantile_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                           double *low, double *high)
{
    for (size_t i = 0; i < answers->count; i++) {
        question asked = {answers->sampled[i], answers->q, prepared->delta / 2};
        if (prepared->rate == 1 && asked.count > 0)
            low[i] = high[i] = (double)weir_quantile_index((size_t)asked.count, answers->q) + 1;
        else
            find_ranks(&asked, prepared->constants[0], &low[i], &high[i]);
    }
}

typedef struct {
    const weir_bound_profile *profile;
    double tolerated; /* as a share of the ranks */
    double tail, z;
} demand;

static bool are_ranks_close(const void *context, double rate)
{
    const demand *wanted = context;
    question asked = {round(rate * wanted->profile->tuples), wanted->profile->q, wanted->tail};
    double low, high, middle = asked.count * asked.chance + 0.5;
    find_ranks(&asked, wanted->z, &low, &high);
    return low >= 1 && high <= asked.count &&
           weir_larger(middle - low, high - middle) <= wanted->tolerated * asked.count;
}

static double quantile_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    demand wanted = {profile, weir_bound_rank_error(profile, epsilon), delta / 2,
                     weir_normal_upper(delta / 2)};
    return weir_bound_search_rate(are_ranks_close, &wanted);
}

const weir_bound_descriptor weir_binomial_bound = {
    WEIR_BOUND_DESCRIPTOR("binomial", weir_bound_range_params,
                          "by exact binomial tails, for count and quantiles; a guarantee from the "
                          "sample alone, and nearly as narrow as clt"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_GUARANTEED},
                              .counts_only = true,
                              .needs_floor = true,
                              .prepare = weir_bound_prepare_normal,
                              .apply = count_apply},
     [WEIR_BOUND_ON_QUANTILE] = {.promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_GUARANTEED},
                                 .tolerates = WEIR_BOUND_BY_UNIFORMITY,
                                 .needs_floor = true,
                                 .gives_ranks = true,
                                 .prepare = weir_bound_prepare_normal,
                                 .apply = quantile_apply,
                                 .least_rate = quantile_rate}},
};
