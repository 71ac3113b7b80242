/* What the advice says of bounds: the rate that each demands, what happens at that rate, and which
 * to report errors with. */
#include "experiments/shedding/advice_runs.h"

#include <math.h>

/* A guarantee is worth an interval up to this many times as wide as one that only happened to
 * cover. It admits gaffke from about 20 kept tuples of light values, and never a loose range. */
static const double price_of_a_guarantee = 1.5;

/* An interval is of use if its half-width is at most this many times epsilon. One round the raw
 * answer, at the rate that history makes do with, can be twenty times. */
static const double useful_width = 2;

/* And if it misses at most this many times delta, as the CLT does on a few dozen light values. */
static const double useful_misses = 1.5;

/* The text in that column, of the first row of `bounds` that matches; NULL if none does. */
static const char *bound_text(arena *memory, const result *from, selection wanted, const char *name)
{
    const table *rows = result_table(from, "bounds");
    for (size_t row = 0; rows && row < rows->rows; row++)
        if (row_has_text(rows, "bound", row, wanted.bound) &&
            row_has_text(rows, "method", row, wanted.method) &&
            row_has_text(rows, "moments", row, wanted.moments))
            return arena_printf(memory, "%s", column_text(table_find(rows, name), row));
    return NULL;
}

/* Of the answers that the bound surrounds; NaN unless the config lists their method, raw. */
static double raw_misses(arena *memory, const result *from, const char *bound, double rate)
{
    const char *raw = bound_text(memory, from, (selection){.bound = bound}, "method");
    return summary_extreme(from, (selection){"exceed", raw, .rate = rate}, fmax);
}

void advice_read_bound_rates(adviser *self, const result *probe)
{
    advice *found = self->found;
    size_t listed;
    found->bounds = advice_names(self->memory, probe, "bounds", "bound", &listed);
    for (size_t i = 0; i < listed; i++) {
        selection wanted = {"rate_needed", .bound = found->bounds[i].name, .moments = "exact"};
        double rate = summary_extreme(probe, wanted, fmax);
        wanted.moments = NULL;
        rate = isnan(rate) ? summary_extreme(probe, wanted, fmax) : rate;
        /* A method's own interval has no inverse, nor has the bootstrap. */
        if (!isnan(rate))
            found->bounds[found->bound_count++] =
                (advised_rate){wanted.bound, advice_round_up(rate), ""};
    }
    self->lists_raw =
        found->bound_count > 0 && !isnan(raw_misses(self->memory, probe, found->bounds[0].name, 0));
}

static const char *describe_bound(const adviser *self, const result *from,
                                  const advised_rate *bound)
{
    static const char *const forms[] = {"exact", "sample"};
    static const char *const metrics[] = {"coverage", "miss_low", "miss_high", "half_width"};
    arena *memory = self->memory;
    if (bound->rate == 1)
        return "it allows no rate up to 0.99";
    double misses = raw_misses(memory, from, bound->name, bound->rate);
    const char *words =
        arena_printf(memory, "%.3g%% of the raw answers miss at its rate%s", 100 * misses,
                     misses > self->delta ? ", which is more than delta" : "");
    for (size_t form = 0; form < LENGTH(forms); form++) {
        selection wanted = {.bound = bound->name, .moments = forms[form], .rate = bound->rate};
        const char *guarantee = bound_text(memory, from, wanted, "guarantee");
        if (!guarantee)
            continue;
        words = arena_printf(memory, "%s; from %s moments (%s)", words, forms[form], guarantee);
        for (size_t i = 0; i < LENGTH(metrics); i++) {
            wanted.metric = metrics[i];
            words = arena_printf(memory, "%s%s %s %.3f", words, i ? "," : "", metrics[i],
                                 summary_extreme(from, wanted, i == 0 ? fmin : fmax));
        }
    }
    return words;
}

static const config_node *with_item(arena *memory, const config_node *root, const char *key,
                                    const char *name)
{
    const config_node *before = config_find(root, key), *list = NULL;
    for (size_t i = 0; i < config_length(before); i++)
        list = config_with_item(memory, list, config_item(before, i));
    return config_with(memory, root, key,
                       config_with_item(memory, list, config_scalar(memory, "advise", name)));
}

bool advice_observe_bounds(adviser *self, failure *why)
{
    advice *found = self->found;
    if (found->bound_count == 0)
        return true;
    double *rates = arena_new(self->memory, found->bound_count, sizeof *rates);
    for (size_t i = 0; i < found->bound_count; i++)
        rates[i] = found->bounds[i].rate;
    adviser observer = *self;
    if (!self->lists_raw)
        observer.root = with_item(self->memory, self->root, "methods", "raw");
    result made = {0};
    bool ok = advice_sweep(&observer, rates, found->bound_count, &made, why);
    for (size_t i = 0; ok && i < found->bound_count; i++)
        found->bounds[i].evidence = describe_bound(self, &made, &found->bounds[i]);
    result_free(&made);
    return ok;
}

typedef struct {
    const char *name;
    double coverage, half_width;
    bool guaranteed;
} interval_choice;

static bool covers(interval_choice choice, double delta)
{
    return choice.guaranteed || choice.coverage >= 1 - delta;
}

static double price_of(interval_choice choice)
{
    return choice.half_width / (choice.guaranteed ? price_of_a_guarantee : 1);
}

static bool is_useful(const adviser *self, interval_choice choice)
{
    return covers(choice, useful_misses * self->delta) &&
           price_of(choice) <= useful_width * self->epsilon;
}

static bool is_better(const adviser *self, interval_choice one, interval_choice other)
{
    if (is_useful(self, one) != is_useful(self, other))
        return is_useful(self, one);
    if (covers(one, self->delta) != covers(other, self->delta))
        return covers(one, self->delta);
    return covers(one, self->delta) ? price_of(one) < price_of(other)
                                    : one.coverage > other.coverage;
}

/* Only what a running system can compute takes part, and only if it was seldom infinite. */
static void choose_among(const adviser *self, const result *from, const char *method,
                         interval_choice *best)
{
    size_t count;
    const advised_rate *names = advice_names(self->memory, from, "bounds", "bound", &count);
    double windows = summary_extreme(from, (selection){.metric = "n_windows"}, fmin);
    for (size_t i = 0; i < count; i++) {
        selection wanted = {"n_infinite", string_equal(names[i].name, "posterior") ? method : NULL,
                            names[i].name, .moments = "sample"};
        if (!(summary_extreme(from, wanted, fmax) <= self->delta * windows))
            continue;
        interval_choice found = {.name = wanted.bound};
        found.guaranteed =
            string_equal(bound_text(self->memory, from, wanted, "guarantee"), "guaranteed");
        wanted.metric = "coverage_nonempty";
        found.coverage = summary_extreme(from, wanted, fmin);
        wanted.metric = "half_width";
        found.half_width = summary_extreme(from, wanted, fmax);
        if (!best->name || is_better(self, found, *best))
            *best = found;
    }
}

bool advice_give_verdict(const adviser *self, const advised_rate *method, verdict *given,
                         failure *why)
{
    /* NULL stands for the config's own. The others are tried too, and passed over if the query or
     * the shedder refuses them. */
    static char *const tried[] = {NULL, "bounds=gaffke", "bounds=binomial", "bounds=skew"};
    interval_choice best = {0};
    for (size_t i = 0; i < LENGTH(tried); i++) {
        adviser trial = *self;
        result made = {0};
        bool ran = (!tried[i] || advice_set(&trial, tried[i], why)) &&
                   advice_sweep(&trial, &method->rate, 1, &made, why);
        if (ran)
            choose_among(self, &made, method->name, &best);
        result_free(&made);
        if (!ran && !tried[i])
            return false;
    }
    given->choice =
        arena_printf(self->memory, "shedder %s, method %s, bound %s, rate %s", self->shedder,
                     method->name, best.name ? best.name : "none", spell_number(method->rate).text);
    const char *interval = "every interval is too often infinite";
    bool is_own = best.name && string_equal(best.name, "posterior");
    if (best.name)
        interval = arena_printf(
            self->memory, "%s%s (%s) covers %.1f%%%s, with a relative half-width of %.3g",
            is_own ? "the method's own interval" : best.name, is_own ? "" : " round the raw answer",
            best.guaranteed ? "guaranteed" : "approximate", 100 * best.coverage,
            best.coverage < 1 - self->delta ? ", which is short of 1 - delta" : "",
            best.half_width);
    given->is_useful = best.name && is_useful(self, best);
    given->evidence = arena_printf(self->memory, "%s; %s", method->evidence, interval);
    return true;
}
