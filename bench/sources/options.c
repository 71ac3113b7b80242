#include "sources/options.h"

#define NODE(field, text)                                                                          \
    {                                                                                              \
        .name = #field, .type = WEIR_PARAM_NODE, .offset = offsetof(source_options, field),        \
        .help = (text)                                                                             \
    }
#define CHOICE(field, text, ...)                                                                   \
    {                                                                                              \
        .name = #field, .type = WEIR_PARAM_CHOICE, .offset = offsetof(source_options, field),      \
        .choices = (const char *const[]){"auto", __VA_ARGS__, NULL}, .help = (text)                \
    }

static const weir_param params[] = {
    NODE(file, "a file, or a list of files read as one stream; - is standard input"),
    NODE(generate, "a synthetic stream; beside `file`, new values for the file's arrivals"),
    NODE(stand_in, "keys of `generate` that apply only without `file`; figures then say so"),
    NODE(dataset, "a built-in data set"),
    NODE(format, "the files' format; by default it follows each name, less .gz"),
    NODE(time, "the column of times or dates; by default the one called time"),
    NODE(value, "the column of values; by default the one called value"),
    NODE(key, "the column of keys, or a list of columns that make one key"),
    NODE(weight, "the column of weights; without it every tuple weighs 1"),
    NODE(features, "a classifier's columns of categories"),
    NODE(label, "a classifier's column of classes"),
    NODE(where, "comparisons of a column with a literal, joined by `and`, that a row must pass"),
    CHOICE(time_unit,
           "the unit of times that are numbers, by default seconds; spreadsheet is days since 30 "
           "December 1899",
           "ns", "us", "ms", "s", "m", "h", "d", "spreadsheet"),
    CHOICE(delimiter, "what separates a table's columns", "comma", "semicolon", "tab", "pipe",
           "space"),
    CHOICE(header, "whether a table's first row names its columns", "true", "false"),
    CHOICE(decimal, "the decimal mark; the other mark may group digits", "point", "comma"),
    CHOICE(date_order, "how to read a date such as 03/04/20", "dmy", "mdy", "ymd"),
    {.name = "skip_malformed",
     .type = WEIR_PARAM_BOOL,
     .offset = offsetof(source_options, skip_malformed),
     .help = "skip and count rows that cannot be read, where the default is to stop"},
    {0},
};

const weir_descriptor source_descriptor = {
    .name = "source",
    .help = "where the tuples come from",
    .params = params,
    .options_size = sizeof(source_options),
};
