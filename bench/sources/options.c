#include "sources/options.h"

#define NODE(member, text) SOURCE_NODE(0, member, text)

static const weir_param params[] = {
    NODE(file, "a file or a pattern, or a list of them read as one stream; - is standard input"),
    NODE(generate, "a synthetic stream; beside `file`, new values for the file's arrivals"),
    NODE(stand_in, "keys of `generate` that apply only without `file`; figures then say so"),
    NODE(dataset, "a built-in data set"),
    NODE(time, "the column of times or dates; by default the one called time"),
    NODE(value, "the column of values; by default the one called value"),
    NODE(key, "the column of keys, or a list of columns that make one key"),
    NODE(weight, "the column of weights; without it every tuple weighs 1"),
    NODE(features, "a classifier's columns of categories"),
    NODE(label, "a classifier's column of classes"),
    SOURCE_FLOW_PARAMS(0),
    SOURCE_READING_PARAMS(0),
    {0},
};

const weir_descriptor source_descriptor = {
    .name = "source",
    .help = "where the tuples come from",
    .params = params,
    .options_size = sizeof(source_options),
    .defaults = &(const source_options)SOURCE_DEFAULTS,
};

bool source_zone(const source_options *options, const time_zone **zone, failure *why)
{
    *zone = options->zone ? zone_find(options->zone->text, why) : NULL;
    return *zone || !options->zone || config_fail(why, options->zone, "%s", why->message);
}
