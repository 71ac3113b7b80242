/* Rates lie on a ladder whose rungs are 2% apart. Three sweeps, each finer than the last, find the
 * lowest rung that a method passes. Picking the lowest favours lucky trials, so a last sweep scores
 * only trials that the search has not seen, and climbs until one passes with 95% confidence. */
#include "experiments/shedding/advice_runs.h"

#include "config/yaml.h"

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

static double rung_rate(int rung)
{
    return rung == 0 ? 1 : advice_round_up(0.99 * pow(1.02, 1 - rung));
}

/* Enough trials that a share of delta is many misses. */
static bool choose_trials(adviser *self, const result *probe, failure *why)
{
    double windows = summary_extreme(probe, (selection){.metric = "n_windows"}, fmin);
    if (isnan(summary_extreme(probe, (selection){.metric = "exceed"}, fmax)))
        return config_fail(
            why, self->root,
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
    bool ok = advice_sweep(self, (double[]){1}, 1, &made, why) && choose_trials(self, &made, why);
    if (ok) {
        advice *found = self->found;
        advice_read_bound_rates(self, &made);
        found->methods =
            advice_names(self->memory, &made, "errors", "method", &found->method_count);
        self->passed = arena_new(self->memory, found->method_count, sizeof *self->passed);
    }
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
    return advice_sweep(self, rates, total, made, why);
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
            if (!(summary_extreme(&made, wanted, fmax) <= self->delta))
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
        if (column_number(rates, row) != rate || !row_has_text(rows, "method", row, method))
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
        advice_set(self, arena_printf(self->memory, "trials=%lld", 2 * (long long)self->trials),
                   why) &&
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

/* For the one shedder of `self->root`. */
static bool advise_on_shedder(adviser *self, failure *why)
{
    if (!probe(self, why) ||
        !advice_set(self, arena_printf(self->memory, "trials=%lld", (long long)self->trials),
                    why) ||
        !advice_observe_bounds(self, why))
        return false;
    const config_node *with_bounds = self->root;
    bool ok = advice_set(self, "bounds=[]", why) && descend(self, RUNGS, 64, why) &&
              descend(self, 64, 8, why) && descend(self, 8, 1, why) && confirm(self, why);
    self->root = with_bounds;
    return ok;
}

/* Keeps the greater rate of each name. */
static void merge_rates(arena *memory, advised_rate **all, size_t *count, const advised_rate *more,
                        size_t more_count)
{
    advised_rate *merged = arena_new(memory, *count + more_count, sizeof *merged);
    for (size_t i = 0; i < *count; i++)
        merged[i] = (*all)[i];
    for (const advised_rate *each = more; each < more + more_count; each++) {
        size_t at = 0;
        while (at < *count && !string_equal(merged[at].name, each->name))
            at++;
        *count += at == *count;
        if (each->rate > merged[at].rate)
            merged[at] = *each;
    }
    *all = merged;
}

static const char *name_shedder(arena *memory, const config_node *shedder)
{
    const config_node *label = config_find(shedder, "label");
    return !shedder ? "bernoulli" : label ? label->text : config_spell(memory, shedder);
}

/* The config with that value of the axis `shedder` alone. A map names its values. */
static const config_node *with_one_shedder(arena *memory, const config_node *root,
                                           const config_node *axis, size_t index, const char **name)
{
    bool named = axis->shape == CONFIG_MAP;
    const config_node *value = named ? axis->items[index] : config_item(axis, index);
    *name = named ? value->key : name_shedder(memory, value);
    const config_node *one =
        named ? config_with(memory, NULL, *name, value) : config_with_item(memory, NULL, value);
    return config_with(memory, root, "sweep",
                       config_with(memory, config_find(root, "sweep"), "shedder", one));
}

/* NULL if every method needs rate 1. */
static advised_rate *cheapest(const adviser *shedders, size_t count, const adviser **owner)
{
    advised_rate *least = NULL;
    for (const adviser *shedder = shedders; shedder < shedders + count; shedder++)
        for (size_t i = 0; i < shedder->found->method_count; i++) {
            advised_rate *method = &shedder->found->methods[i];
            if (method->rate < (least ? least->rate : 1)) {
                least = method;
                *owner = shedder;
            }
        }
    return least;
}

/* The least rate whose answers come with a useful interval, or failing that the least of all. It
 * uses up the shedders' own lists of methods. */
static bool recommend(const adviser *shedders, advice *found, failure *why)
{
    verdict given = {0};
    const adviser *owner;
    advised_rate *method;
    while (!given.is_useful && (method = cheapest(shedders, found->shedder_count, &owner))) {
        if (!advice_give_verdict(owner, method, &given, why))
            return false;
        if (given.is_useful && found->verdict)
            given.evidence = arena_printf(
                owner->memory, "%s. Lower rates have no interval that covers and is narrow enough",
                given.evidence);
        if (given.is_useful || !found->verdict) {
            found->verdict = given.choice;
            found->verdict_evidence = given.evidence;
        }
        method->rate = 1;
    }
    return true;
}

static bool compare_shedders(const adviser *start, advice *found, failure *why)
{
    arena *memory = start->memory;
    const config_node *axis = config_find(config_find(start->root, "sweep"), "shedder");
    bool is_swept = axis && axis->count > 1 && !config_find(axis, "type");
    found->shedder_count = is_swept ? axis->count : 1;
    adviser *shedders = arena_new(memory, found->shedder_count, sizeof *shedders);
    for (size_t i = 0; i < found->shedder_count; i++) {
        adviser self = *start;
        advice *own = self.found = arena_new(memory, 1, sizeof *own);
        self.shedder =
            name_shedder(memory, axis ? config_item(axis, 0) : config_find(self.root, "shedder"));
        if (is_swept)
            self.root = with_one_shedder(memory, self.root, axis, i, &self.shedder);
        if (!advise_on_shedder(&self, why))
            return false;
        shedders[i] = self;
        merge_rates(memory, &found->bounds, &found->bound_count, own->bounds, own->bound_count);
        merge_rates(memory, &found->methods, &found->method_count, own->methods, own->method_count);
    }
    return recommend(shedders, found, why);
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
    adviser self = {memory, sweep, sweep->root, .epsilon = epsilon, .delta = delta};
    return advice_set(&self, arena_printf(memory, "sweep.epsilon=%s", spell_number(epsilon).text),
                      why) &&
           advice_set(&self, arena_printf(memory, "sweep.delta=%s", spell_number(delta).text),
                      why) &&
           advice_set(&self, "costs=false", why) && advice_set(&self, "answers=none", why) &&
           compare_shedders(&self, found, why);
}
