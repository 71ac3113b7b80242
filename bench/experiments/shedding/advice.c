/* Rates lie on a ladder whose rungs are 2% apart. Three sweeps, each finer than the last, find the
 * lowest rung that a method passes. Picking the lowest favours lucky trials, so a last sweep scores
 * only trials that the search has not seen, and climbs until one passes with 95% confidence. */
#include "experiments/shedding/advice.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum {
    RUNGS = 704, /* rung 0 is rate 1, rung 1 is 0.99, and the last is about 10^-6 */
    MISSES_WANTED = 200,
    MISSES_NEEDED = 10,
    FEWEST_TRIALS = 10,
    MOST_TRIALS = 2000
};

typedef struct {
    arena *memory;
    const advised_sweep *sweep;
    double delta;
    int64_t trials;
    advice *found;
    int *passed; /* by method: the lowest rung that it is known to pass */
} adviser;

static double round_up(double rate)
{
    if (!(rate <= 0.99))
        return 1;
    rate = fmax(rate, 1e-9);
    double scale = pow(10, 2 - floor(log10(rate)));
    return ceil(rate * scale - 1e-9) / scale;
}

static double rung_rate(int rung)
{
    return rung == 0 ? 1 : round_up(0.99 * pow(1.02, 1 - rung));
}

static bool set(adviser *self, char *override, failure *why)
{
    return self->sweep->override(self->sweep->context, override, why);
}

/* `rates` may repeat. */
static bool sweep_rates(adviser *self, const double *rates, size_t count, result *made,
                        failure *why)
{
    text list = {0};
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0;
        while (earlier < i && rates[earlier] != rates[i])
            earlier++;
        if (earlier == i)
            text_printf(&list, "%s%s", i ? ", " : "", spell_number(rates[i]).text);
    }
    char *override = arena_printf(self->memory, "sweep.rate=[%s]", text_string(&list));
    free(list.bytes);
    return set(self, override, why) && self->sweep->compute(self->sweep->context, made, why);
}

static bool has_text(const table *rows, const char *name, size_t row, const char *word)
{
    return !word || string_equal(column_text(table_find(rows, name), row), word);
}

/* Rows of `summary`. NULL and 0 match all. */
typedef struct {
    const char *metric, *method, *bound, *moments;
    double rate;
} selection;

/* `pick` is fmax or fmin. NaN if no row has a number. */
static double extreme(const result *from, selection wanted, double (*pick)(double, double))
{
    const table *rows = result_table(from, "summary");
    const column *rates = table_find(rows, "rate"), *means = table_find(rows, "mean");
    double found = NAN;
    for (size_t row = 0; row < rows->rows; row++)
        if ((wanted.rate == 0 || column_number(rates, row) == wanted.rate) &&
            has_text(rows, "metric", row, wanted.metric) &&
            has_text(rows, "method", row, wanted.method) &&
            has_text(rows, "bound", row, wanted.bound) &&
            has_text(rows, "moments", row, wanted.moments))
            found = pick(found, column_number(means, row));
    return found;
}

/* The distinct texts of a column, in order. */
static advised_rate *names_in(arena *memory, const result *from, const char *table_name,
                              const char *column_name, size_t *count)
{
    const table *rows = result_table(from, table_name);
    const dictionary *names = rows ? &table_find(rows, column_name)->words : &(dictionary){0};
    advised_rate *list = arena_new(memory, names->count, sizeof *list);
    *count = 0;
    for (size_t i = 1; i < names->count; i++)
        list[(*count)++] = (advised_rate){arena_printf(memory, "%s", names->words[i]), 1, ""};
    return list;
}

static void read_bound_rates(adviser *self, const result *probe)
{
    advice *found = self->found;
    size_t listed;
    found->bounds = names_in(self->memory, probe, "bounds", "bound", &listed);
    for (size_t i = 0; i < listed; i++) {
        selection wanted = {"rate_needed", .bound = found->bounds[i].name, .moments = "exact"};
        double rate = extreme(probe, wanted, fmax);
        wanted.moments = NULL;
        rate = isnan(rate) ? extreme(probe, wanted, fmax) : rate;
        /* A method's own interval has no inverse. */
        if (!isnan(rate))
            found->bounds[found->bound_count++] = (advised_rate){wanted.bound, round_up(rate), ""};
    }
}

/* Enough trials that a share of delta is many misses. */
static bool choose_trials(adviser *self, const result *probe, failure *why)
{
    double windows = extreme(probe, (selection){.metric = "n_windows"}, fmin);
    if (isnan(extreme(probe, (selection){.metric = "exceed"}, fmax)))
        return config_fail(
            why, self->sweep->root,
            "no window has an exact answer other than 0, so none has a relative error");
    if (windows * MOST_TRIALS * self->delta < MISSES_NEEDED)
        return fail(why,
                    "--delta is %g; %d trials of these %.0f windows can confirm no less than %.2g",
                    self->delta, MOST_TRIALS, windows, MISSES_NEEDED / windows / MOST_TRIALS);
    const table *errors = result_table(probe, "errors");
    double configured = column_number(table_find(errors, "trial"), errors->rows - 1) + 1;
    double wanted = fmin(ceil(MISSES_WANTED / (windows * self->delta)), MOST_TRIALS);
    self->trials = (int64_t)fmax(fmax(configured, FEWEST_TRIALS), wanted);
    return true;
}

static bool probe(adviser *self, failure *why)
{
    result made = {0};
    bool ok = sweep_rates(self, (double[]){1}, 1, &made, why) && choose_trials(self, &made, why);
    if (ok) {
        advice *found = self->found;
        read_bound_rates(self, &made);
        found->methods = names_in(self->memory, &made, "errors", "method", &found->method_count);
        self->passed = arena_new(self->memory, found->method_count, sizeof *self->passed);
    }
    result_free(&made);
    return ok;
}

static const char *guarantee_of(const result *from, selection wanted)
{
    const table *rows = result_table(from, "bounds");
    for (size_t row = 0; row < rows->rows; row++)
        if (has_text(rows, "bound", row, wanted.bound) &&
            has_text(rows, "moments", row, wanted.moments))
            return column_text(table_find(rows, "guarantee"), row);
    return NULL;
}

static const char *describe_bound(arena *memory, const result *from, const advised_rate *bound)
{
    static const char *const forms[] = {"exact", "sample"};
    static const char *const metrics[] = {"coverage", "miss_low", "miss_high", "half_width"};
    if (bound->rate == 1)
        return "it allows no rate up to 0.99";
    const char *words = "";
    for (size_t form = 0; form < LENGTH(forms); form++) {
        selection wanted = {.bound = bound->name, .moments = forms[form], .rate = bound->rate};
        const char *guarantee = guarantee_of(from, wanted);
        if (!guarantee)
            continue;
        words = arena_printf(memory, "%s%sfrom %s moments (%s)", words, *words ? "; " : "",
                             forms[form], guarantee);
        for (size_t i = 0; i < LENGTH(metrics); i++) {
            wanted.metric = metrics[i];
            words = arena_printf(memory, "%s%s %s %.3f", words, i ? "," : "", metrics[i],
                                 extreme(from, wanted, i == 0 ? fmin : fmax));
        }
    }
    return words;
}

static bool observe_bounds(adviser *self, failure *why)
{
    advice *found = self->found;
    if (found->bound_count == 0)
        return true;
    double *rates = arena_new(self->memory, found->bound_count, sizeof *rates);
    for (size_t i = 0; i < found->bound_count; i++)
        rates[i] = found->bounds[i].rate;
    result made = {0};
    bool ok = sweep_rates(self, rates, found->bound_count, &made, why);
    for (size_t i = 0; ok && i < found->bound_count; i++)
        found->bounds[i].evidence = describe_bound(self->memory, &made, &found->bounds[i]);
    result_free(&made);
    return ok;
}

/* Sweeps the rungs at these offsets from each method's own. */
static bool sweep_around(adviser *self, const int *offsets, size_t count, result *made,
                         failure *why)
{
    size_t total = self->found->method_count * count;
    double *rates = arena_new(self->memory, total, sizeof *rates);
    for (size_t i = 0; i < total; i++) {
        int rung = self->passed[i / count] + offsets[i % count];
        rates[i] = rung_rate(rung < 0 ? 0 : rung);
    }
    return sweep_rates(self, rates, total, made, why);
}

/* Steps down by `stride` rungs, short of `span`, for as long as a method passes. */
static bool descend(adviser *self, int span, int stride, failure *why)
{
    int offsets[RUNGS];
    size_t count = 0;
    for (int offset = stride; offset < span; offset += stride)
        offsets[count++] = offset;
    result made = {0};
    bool ok = sweep_around(self, offsets, count, &made, why);
    for (size_t method = 0; ok && method < self->found->method_count; method++) {
        selection wanted = {"exceed", .method = self->found->methods[method].name};
        for (size_t step = 0; step < count; step++) {
            wanted.rate = rung_rate(self->passed[method] + stride);
            if (!(extreme(&made, wanted, fmax) <= self->delta))
                break;
            self->passed[method] += stride;
        }
    }
    result_free(&made);
    return ok;
}

typedef struct {
    double mean, limit; /* the share of misses, and its upper 95% confidence limit */
} miss_share;

typedef struct {
    double count, sum, squares;
} moments;

static void keep_worse(moments *trials, miss_share *worst)
{
    if (trials->count >= 2) {
        double mean = trials->sum / trials->count, degrees = trials->count - 1;
        double variance = fmax(trials->squares - mean * trials->sum, 0) / degrees;
        double limit = mean + gsl_cdf_tdist_Qinv(0.05, degrees) * sqrt(variance / trials->count);
        if (!(limit <= worst->limit))
            *worst = (miss_share){mean, limit};
    }
    *trials = (moments){0};
}

/* A cell's rows for one method are adjacent and end with its last trial; its outputs alternate. */
static miss_share fresh_misses(const adviser *self, const result *from, const char *method,
                               double rate)
{
    const table *rows = result_table(from, "errors");
    const column *rates = table_find(rows, "rate"), *trials = table_find(rows, "trial");
    const column *outputs = table_find(rows, "output"), *shares = table_find(rows, "exceed");
    moments *by_output = memory_new(outputs->words.count + 1, sizeof *by_output);
    miss_share worst = {NAN, NAN};
    for (size_t row = 0; row < rows->rows; row++) {
        if (column_number(rates, row) != rate || !has_text(rows, "method", row, method))
            continue;
        moments *seen = &by_output[column_code(outputs, row)];
        double share = shares->reals[row];
        if (trials->integers[row] >= self->trials && !isnan(share))
            *seen = (moments){seen->count + 1, seen->sum + share, seen->squares + share * share};
        if (trials->integers[row] == 2 * self->trials - 1)
            keep_worse(seen, &worst);
    }
    free(by_output);
    return worst;
}

static bool confirm(adviser *self, failure *why)
{
    static const int offsets[] = {-128, -64, -32, -16, -12, -8, -6, -4, -3, -2, -1, 0};
    result made = {0};
    bool ok =
        set(self, arena_printf(self->memory, "trials=%lld", 2 * (long long)self->trials), why) &&
        sweep_around(self, offsets, LENGTH(offsets), &made, why);
    for (size_t method = 0; ok && method < self->found->method_count; method++) {
        advised_rate *advised = &self->found->methods[method];
        advised->evidence = "no rate up to 0.99 will do";
        for (size_t i = 0; i < LENGTH(offsets); i++) {
            int rung = self->passed[method] + offsets[i];
            if (rung <= 0)
                continue;
            miss_share misses = fresh_misses(self, &made, advised->name, rung_rate(rung));
            if (!(misses.limit <= self->delta))
                break;
            advised->rate = rung_rate(rung);
            advised->evidence =
                arena_printf(self->memory, "%.3g%% of the answers miss, in %lld fresh trials",
                             100 * misses.mean, (long long)self->trials);
        }
    }
    result_free(&made);
    return ok;
}

bool advice_compute(arena *memory, const advised_sweep *sweep, double epsilon, double delta,
                    advice *found, failure *why)
{
    const config_node *kind = config_find(sweep->root, "kind");
    if (kind && !string_equal(kind->text, "shedding"))
        return config_fail(why, kind, "advise needs a config of kind shedding");
    const config_node *file = config_find_path(sweep->root, "source.file");
    if (file && string_equal(file->text, "-"))
        return config_fail(why, file, "advise reads the stream several times; save it to a file");
    *found = (advice){0};
    adviser self = {memory, sweep, delta, .found = found};
    return set(&self, arena_printf(memory, "sweep.epsilon=%s", spell_number(epsilon).text), why) &&
           set(&self, arena_printf(memory, "sweep.delta=%s", spell_number(delta).text), why) &&
           set(&self, "costs=false", why) && set(&self, "answers=none", why) && probe(&self, why) &&
           set(&self, arena_printf(memory, "trials=%lld", (long long)self.trials), why) &&
           observe_bounds(&self, why) && set(&self, "bounds=[]", why) &&
           descend(&self, RUNGS, 64, why) && descend(&self, 64, 8, why) &&
           descend(&self, 8, 1, why) && confirm(&self, why);
}
