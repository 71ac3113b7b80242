#include "experiments/correlated/question.h"

#include "internal/hash.h"

#include <math.h>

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
};

const weir_registry correlated_query_registry = {
    "correlated query", "aggregates over the tuples that a threshold selects",
    (const weir_descriptor *const[]){&queries[0].descriptor, &queries[1].descriptor,
                                     &queries[2].descriptor, &queries[3].descriptor,
                                     &queries[4].descriptor, NULL}};

bool question_read_query(question *self, arena *memory, const config_node *query, failure *why)
{
    component found;
    if (!config_component(memory, query, &correlated_query_registry, &found, why))
        return false;
    self->aggregate = ((const query_type *)found.descriptor)->aggregate;
    self->k = self->aggregate == WEIR_CORRELATED_FK ? *(const double *)found.options : 2;
    if (self->aggregate == WEIR_CORRELATED_FK && self->k == 2)
        self->aggregate = WEIR_CORRELATED_F2;
    return true;
}

static bool read_thresholds(question *self, arena *memory, const config_node *list, failure *why)
{
    static const weir_param param = {.name = "a threshold", .type = WEIR_PARAM_REAL};
    if (!list || (self->all_thresholds = string_equal(list->text, "all")))
        return true;
    if (!(self->threshold_count = config_length(list)))
        return config_fail(why, list, "thresholds is empty; list some, or leave the key out");
    self->thresholds = arena_new(memory, self->threshold_count, sizeof *self->thresholds);
    for (size_t i = 0; i < self->threshold_count; i++)
        if (!config_read(config_item(list, i), &param, &self->thresholds[i], why))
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
                              .seed = config->seed};
    self->node = options->source;
    self->predicate = options->predicate;
    if (!read_thresholds(self, config->memory, options->thresholds, why) ||
        !(self->tuples = source_open(config->files, options->source, config->drift, &request, why)))
        return false;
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
