#include "run/released.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Less the axes. A star marks a metric. */
static const struct {
    const char *kinds, *table, *columns;
} released[] = {
    {"shedding", "summary",
     " output method bound moments guarantee since_change metric mean ci_low ci_high n_trials "},
    {"shedding", "errors",
     " output method trial *mre *mae *rmse *bias *error_ratio *improvement *exceed "
     "*detection_delay *missed_changes *false_alarms *n_windows *n_undefined *n_zero *n_missing "},
    {"shedding", "bounds",
     " output method bound moments guarantee trial *coverage *miss_low *miss_high *half_width "
     "*rate_needed *n_infinite "},
    {"shedding", "recovery", " output method since_change trial *recovery_mre *recovery_mae "},
    {"shedding", "costs", " method *ns_per_tuple *bytes *bytes_peak *bytes_jemalloc "},
    {"shedding", "answers",
     " output method trial window_index start tuples sampled exact estimate sd alarm "},
    {"shedding", "changes", " trial time type target "},
    {"shedding", "normality", " output trial *ks_distance *ks_p *lilliefors_p *n_tested "},
    {"classifier", "summary", " output method bound moments metric mean ci_low ci_high n_trials "},
    {"classifier", "errors",
     " method trial *accuracy *accuracy_gain *accuracy_unshed *accuracy_majority "},
    {"classifier", "answers", " method trial window_index tuples sampled exact estimate "},
    {"classifier", "costs", " method *ns_per_tuple *bytes *bytes_peak *bytes_jemalloc "},
    {"correlated deletions", "summary",
     " output method bound moments guarantee metric mean ci_low ci_high n_trials "},
    {"correlated deletions", "errors",
     " method trial *mre *max_error *mae *rmse *bias *exceed *doubtful promise "},
    {"correlated deletions", "bounds",
     " method bound guarantee moments trial *coverage *miss_low *miss_high *half_width "
     "rate_needed "},
    {"correlated deletions", "costs",
     " method *ns_per_tuple *bytes *bytes_peak *bytes_jemalloc *ns_per_query "},
    {"correlated deletions", "answers", " method trial threshold tuples exact estimate low high "},
    {"formula", "summary",
     " output method bound moments guarantee metric mean ci_low ci_high n_trials "},
    {"formula", "bounds", " bound moments guarantee *factor *half_width *rate_needed "},
    {"network", "summary",
     " output method bound moments planner guarantee metric mean ci_low ci_high n_trials "},
    {"network", "networks",
     " planner method trial *worst_nrmse *worst_ratio *worst_mre *overload *utilisation "
     "*planned_peak "},
    {"network", "errors",
     " planner method output trial *nrmse *mre *mae *rmse *bias *exceed *n_missing *n_zero "},
    {"network", "bounds",
     " planner method output bound moments guarantee trial *coverage *miss_low *miss_high "
     "*half_width *n_infinite "},
    {"network", "nodes", " planner node parent label trial shedder_rate rate selectivity load "},
    {"network", "plans", " planner trial start offered_load planned_load load "},
    {"network", "answers",
     " planner method output trial window_index start tuples sampled rate exact estimate sd "},
    {"network", "changes", " trial time type target "},
};

bool is_of_first_release(const result *self)
{
    return !result_has(self, "work");
}

static bool lists(const char *words, const char *mark, const char *name)
{
    char *word = string_printf(" %s%s ", mark, name);
    bool found = strstr(words, word);
    free(word);
    return found;
}

bool first_release_had(const char *kind_name, const char *table_name, const char *column_name)
{
    for (size_t i = 0; i < LENGTH(released); i++)
        if (strstr(released[i].kinds, kind_name) && string_equal(released[i].table, table_name))
            return !column_name || lists(released[i].columns, "", column_name) ||
                   lists(released[i].columns, "*", column_name);
    return false;
}

bool first_release_had_metric(const char *kind_name, const char *metric)
{
    for (size_t i = 0; i < LENGTH(released); i++)
        if (strstr(released[i].kinds, kind_name) && lists(released[i].columns, "*", metric))
            return true;
    return false;
}

const correction *correction_of(const char *method_type)
{
    static const correction guards = {"adaptive", "guard", "false"};
    return string_equal(method_type, guards.method) ? &guards : NULL;
}
