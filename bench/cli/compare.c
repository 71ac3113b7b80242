#include "cli/results.h"
#include "report/analysis/contest.h"
#include "report/select/stored.h"
#include "report/tables/comparison.h"

typedef struct {
    const char *metric;
    const config_node *baseline, *where;
    sheet_format format;
} compare_options;

static const weir_param params[] = {
    {"metric", WEIR_PARAM_TEXT, offsetof(compare_options, metric),
     .help = "what to compare; by default the kind's headline metric, such as mre"},
    {"baseline", WEIR_PARAM_NODE, offsetof(compare_options, baseline), .required = true,
     .help = "KEY=VALUE: compare each row with the one that has this; repeat it for more keys"},
    WHERE_OPTION(compare_options),
    FORMAT_OPTION(compare_options),
    {0},
};

static bool read_request(const invocation *call, const subject *topic, spec *wanted, failure *why)
{
    const compare_options *options = call->options;
    const char *metric = options->metric ? options->metric : schema_headline(&topic->meaning);
    *wanted = spec_of_metrics(topic, names_of(call->memory, metric), NULL);
    const config_node *baseline;
    if (!pairs_read(call->memory, "--where", options->where, &wanted->where, why) ||
        !pairs_read(call->memory, "--baseline", options->baseline, &baseline, why))
        return false;
    for (size_t i = 0; i < baseline->count; i++) {
        const config_node *values = baseline->items[i];
        if (values->count > 1 || !*values->items[0]->text)
            return fail(why, "--baseline takes one value of %s", values->key);
        wanted->relative_to =
            config_with(call->memory, wanted->relative_to, values->key, values->items[0]);
    }
    name_list metrics = schema_values(&topic->meaning, call->memory, SUMMARY);
    suggestion mend = names_suggest(metrics, metric ? metric : "");
    if (!names_have(metrics, mend.wrong))
        return fail(why, "there is no metric '%s'; %s", mend.wrong, suggestion_text(&mend));
    return stored_check_values(topic, SUMMARY, wanted->relative_to, why) &&
           stored_check_values(topic, SUMMARY, wanted->where, why);
}

static outcome compare(const invocation *call, failure *why)
{
    const compare_options *options = call->options;
    name_list files = {(const char **)call->operands, call->operand_count};
    subject topic;
    spec wanted;
    sheet made;
    bool compared = subject_open_files(&topic, files, why) && subject_present(&topic, NULL, why) &&
                    read_request(call, &topic, &wanted, why) &&
                    comparison_make(call->memory, &topic, wanted, options->format, &made, why);
    if (compared) {
        sheet_write(&made, options->format, stdout);
        fflush(stdout);
        if (subject_has_one_stream(&topic) &&
            !schema_is_measured(&topic.meaning, wanted.values.items[0]))
            say_warning(ONE_STREAM_WARNING);
    }
    subject_close(&topic);
    return outcome_of(compared);
}

const command compare_command = {
    .descriptor = {"compare", "test how each row of one or more results differs from a baseline",
                   params, sizeof(compare_options), NULL},
    .usage = "FILE.h5... --baseline KEY=VALUE [OPTION]...",
    .details = "Prints each row's difference from its baseline with a 95% interval, their ratio, "
               "and a p-value, before and after Holm's correction for all the rows. The test is "
               "paired if the two share their seed, and else Welch's. Several results join as one, "
               "with the dimension `run`.",
    .example = "weir compare results/first.h5 --metric mae --baseline method=raw\n"
               "weir compare old.h5 new.h5 --baseline run=old --where method=adaptive",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = compare,
};
