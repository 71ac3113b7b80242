#include "experiments/correlated/question.h"

#include "internal/hash.h"
#include "util/dates.h"
#include "util/exact.h"

#include <string.h>

/* Keeps the sketches' seeds apart from those that generate the stream: "sketch" in ASCII. */
#define SKETCH_BRANCH UINT64_C(0x736b65746368)

typedef struct {
    weir_descriptor descriptor;
    weir_correlated_aggregate aggregate;
} query_type;

static const weir_param fk_params[] = {{.name = "k",
                                        .type = WEIR_PARAM_REAL,
                                        .max = 16,
                                        .above_min = true,
                                        .required = true,
                                        .help = "the power"},
                                       {0}};

static const weir_param hitters_params[] = {
    {.name = "share",
     .type = WEIR_PARAM_REAL,
     .max = 1,
     .above_min = true,
     .below_max = true,
     .help = "the least share of the selected weight that a listed key holds"},
    {0}};
static const double default_share = 0.01;

static const query_type queries[] = {
    {{.name = "count", .help = "the number of selected tuples"}, WEIR_CORRELATED_COUNT},
    {{.name = "sum", .help = "their total weight"}, WEIR_CORRELATED_SUM},
    {{.name = "f0", .help = "the number of distinct keys among them"}, WEIR_CORRELATED_F0},
    {{.name = "f2", .help = "the sum of their keys' squared frequencies"}, WEIR_CORRELATED_F2},
    {{.name = "fk",
      .help = "the sum of their keys' frequencies to the power k",
      .params = fk_params,
      .options_size = sizeof(double)},
     WEIR_CORRELATED_FK},
    {{.name = "rarity", .help = "the share of their distinct keys that occur once"},
     WEIR_CORRELATED_RARITY},
    {{"heavy_hitters", "the keys that hold a large share of their weight", hitters_params,
      sizeof default_share, &default_share},
     WEIR_CORRELATED_HEAVY_HITTERS},
};

const weir_registry correlated_query_registry = {
    "correlated query", "aggregates over the tuples that a threshold selects",
    (const weir_descriptor *const[]){&queries[0].descriptor, &queries[1].descriptor,
                                     &queries[2].descriptor, &queries[3].descriptor,
                                     &queries[4].descriptor, &queries[5].descriptor,
                                     &queries[6].descriptor, NULL}};

bool question_read_query(question *self, arena *memory, const config_node *query, failure *why)
{
    component found;
    if (!config_component(memory, query, &correlated_query_registry, &found, why))
        return false;
    self->aggregate = ((const query_type *)found.descriptor)->aggregate;
    self->k = self->aggregate == WEIR_CORRELATED_FK ? *(const double *)found.options : 2;
    if (self->aggregate == WEIR_CORRELATED_HEAVY_HITTERS)
        self->share = *(const double *)found.options;
    if (self->aggregate == WEIR_CORRELATED_FK && self->k == 2)
        self->aggregate = WEIR_CORRELATED_F2;
    return true;
}

static bool read_end(const question *self, const config_node *node, const char *spelled,
                     long double *end, failure *why)
{
    double value, remainder = 0;
    int64_t date;
    if (!parse_exact(spelled, &value, &remainder)) {
        if (!date_parse(spelled, source_describe(self->tuples)->zone, &date, why))
            return config_fail(
                why, node, "a threshold must be a finite number or a date, not '%.60s'", spelled);
        value = time_in_seconds(date);
    }
    *end = (long double)value + remainder;
    return true;
}

static bool read_selection(const question *self, arena *memory, const config_node *node,
                           selection *found, failure *why)
{
    *found = (selection){-INFINITY, INFINITY, node};
    const char *dots = strstr(node->text, "..");
    if (!dots != (self->predicate != WEIR_BETWEEN))
        return config_fail(why, node,
                           dots ? "a range needs `predicate: between`"
                                : "with `predicate: between` a threshold is a range, LOW..HIGH");
    if (!dots)
        return read_end(self, node, node->text,
                        self->predicate == WEIR_AT_MOST ? &found->high : &found->low, why);
    return read_end(self, node, arena_printf(memory, "%.*s", (int)(dots - node->text), node->text),
                    &found->low, why) &&
           read_end(self, node, dots + 2, &found->high, why) &&
           (found->low <= found->high ||
            config_fail(why, node, "the range's low end is above its high end"));
}

static bool read_thresholds(question *self, arena *memory, const config_node *list, failure *why)
{
    if (!list ||
        (self->all_thresholds = self->predicate != WEIR_BETWEEN && string_equal(list->text, "all")))
        return true;
    if (!(self->threshold_count = config_length(list)))
        return config_fail(why, list, "thresholds is empty; list some, or leave the key out");
    self->thresholds = arena_new(memory, self->threshold_count, sizeof *self->thresholds);
    for (size_t i = 0; i < self->threshold_count; i++)
        if (!read_selection(self, memory, config_item(list, i), &self->thresholds[i], why))
            return false;
    return true;
}

bool question_has_keys(const question *self)
{
    return self->aggregate != WEIR_CORRELATED_COUNT && self->aggregate != WEIR_CORRELATED_SUM;
}

bool question_read(question *self, const setup *config, failure *why)
{
    const question_options *options = config->options;
    source_request request = {.value = ROLE_REQUIRED,
                              .key = question_has_keys(self) ? ROLE_REQUIRED : ROLE_UNUSED,
                              .weight = ROLE_OPTIONAL,
                              .exact_value = true,
                              .seed = config->seed};
    self->node = options->source;
    self->predicate = options->predicate;
    if (!(self->tuples =
              source_open(config->files, options->source, config->drift, &request, why)) ||
        !read_thresholds(self, config->memory, options->thresholds, why))
        return false;
    const source_facts *facts = source_describe(self->tuples);
    if (!self->thresholds && config_find(options->source, "file") && facts->integer &&
        may_be_rounded(fmax(facts->max, -facts->min)))
        catalog_warn(config->files, "whole numbers above 2^53 are rounded to doubles, and the "
                                    "thresholds select among the rounded values");
    if (source_describe(self->tuples)->has_rate_drift)
        return config_fail(why, config->drift,
                           "the rate cannot drift here: an answer covers the whole stream, and "
                           "needs one rate for all of it");
    return true;
}

uint64_t sketch_seed(const setup *config, int64_t trial)
{
    return weir_seed_branch(weir_seed_branch(config->seed, SKETCH_BRANCH), (uint64_t)trial);
}
