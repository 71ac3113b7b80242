/* What later releases say in a result, supplied for one of release 1.0. That release spelled its
 * schema in one way only, so it is completed as text. */
#include "store/result.h"
#include "store/uses.h"

#include <stdlib.h>
#include <string.h>

static const char lower_is_better[] =
    " mre mae rmse max_error exceed n_missing error_ratio detection_delay missed_changes"
    " false_alarms recovery_mre recovery_mae ks_distance doubtful factor miss_low miss_high"
    " half_width rate_needed n_infinite nrmse worst_nrmse worst_ratio worst_mre ns_per_tuple"
    " ns_per_query bytes bytes_peak bytes_jemalloc ";
static const char higher_is_better[] = " improvement coverage accuracy accuracy_gain ";

/* A kind is known by a metric that no other has. */
static const char *ranking_of(const char *schema)
{
    if (strstr(schema, " worst_nrmse: {role: metric"))
        return "[worst_nrmse]";
    if (strstr(schema, " accuracy: {role: metric"))
        return "[accuracy, bytes, ns_per_tuple]";
    if (strstr(schema, " factor: {role: metric"))
        return "[half_width]";
    return "[mre, bytes, ns_per_tuple]";
}

static void add_meaning(text *schema, const char *name, bool is_metric)
{
    char *word = string_printf(" %s ", name);
    if (is_metric && strstr(lower_is_better, word))
        text_add(schema, "better: lower, ");
    if (is_metric && strstr(higher_is_better, word))
        text_add(schema, "better: higher, ");
    if (column_use(name))
        text_printf(schema, "use: %s, ", column_use(name));
    free(word);
}

void result_upgrade(result *self)
{
    const char *schema = result_get(self, "schema"), *rest = schema;
    if (!string_starts_with(schema, "axes: ") || strstr(schema, "\nranked_by: "))
        return;
    text completed = {0};
    for (const char *end; (end = strstr(rest, ": {role: ")); rest = end + strlen(": {")) {
        const char *start = end;
        while (start > rest && start[-1] != ' ' && start[-1] != '{')
            start--;
        char *name = string_printf("%.*s", (int)(end - start), start);
        text_add_bytes(&completed, rest, (size_t)(end - rest) + strlen(": {"));
        add_meaning(&completed, name, string_starts_with(end, ": {role: metric"));
        free(name);
    }
    text_printf(&completed, "%s\nranked_by: %s\n", rest, ranking_of(schema));
    result_set(self, "schema", completed.bytes);
    free(completed.bytes);
}
