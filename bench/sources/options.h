/* The keys of a config's `source`. */
#ifndef BENCH_SOURCES_OPTIONS_H
#define BENCH_SOURCES_OPTIONS_H

#include "config/bind.h"
#include "util/dates.h"

typedef enum {
    TIME_UNIT_UNSTATED,
    TIME_UNIT_NS,
    TIME_UNIT_US,
    TIME_UNIT_MS,
    TIME_UNIT_S,
    TIME_UNIT_M,
    TIME_UNIT_H,
    TIME_UNIT_D,
    TIME_UNIT_SPREADSHEET
} time_unit;

typedef enum {
    DELIMITER_AUTO,
    DELIMITER_COMMA,
    DELIMITER_SEMICOLON,
    DELIMITER_TAB,
    DELIMITER_PIPE,
    DELIMITER_SPACE
} delimiter_choice;

typedef enum {
    HEADER_AUTO,
    HEADER_TRUE,
    HEADER_FALSE
} header_choice;

typedef enum {
    DECIMAL_AUTO,
    DECIMAL_POINT,
    DECIMAL_COMMA
} decimal_mark;

/* Nodes and texts that are not given are NULL. */
typedef struct {
    const config_node *file, *generate, *stand_in, *dataset;
    const config_node *format;
    const config_node *time, *value, *key, *weight, *features, *label;
    const config_node *where, *missing, *zone;
    const config_node *flow;
    int64_t flow_timeout, max_flows;
    time_unit time_unit;
    delimiter_choice delimiter;
    header_choice header;
    decimal_mark decimal;
    date_order date_order;
    bool skip_malformed;
} source_options;

extern const weir_descriptor source_descriptor;

/* Sets *zone to NULL if none is named. */
bool source_zone(const source_options *options, const time_zone **zone, failure *why);

/* For descriptors whose options hold a source_options at the offset `base`. */
#define SOURCE_PARAM(base, member, kind, ...)                                                      \
    {                                                                                              \
        .name = #member, .type = WEIR_PARAM_##kind,                                                \
        .offset = (base) + offsetof(source_options, member), .help = __VA_ARGS__                   \
    }
#define SOURCE_NODE(base, member, text) SOURCE_PARAM(base, member, NODE, text)
#define SOURCE_CHOICE(base, member, text, ...)                                                     \
    SOURCE_PARAM(base, member, CHOICE, text,                                                       \
                 .choices = (const char *const[]){"auto", __VA_ARGS__, NULL})

/* How rows are added up into flows. */
// clang-format off
#define SOURCE_FLOW_PARAMS(base)                                                                   \
    SOURCE_NODE(base, flow, "columns that name a flow; each flow's values are added up first"),    \
    SOURCE_PARAM(base, flow_timeout, DURATION, "the silence that ends a flow", .max = 3e9,         \
                 .above_min = true),                                                               \
    SOURCE_PARAM(base, max_flows, INT, "the most flows that may be open", .min = 1, .max = 1e9)

/* Five minutes keep a TCP connection whole through its longest retransmission wait, which is two.
 * A million flows take about 50 MB. */
#define SOURCE_DEFAULTS {.flow_timeout = 300 * SECOND, .max_flows = 1000000}
// clang-format on

/* How files are read: keys of a config, and options of the commands that need none. */
// clang-format off
#define SOURCE_READING_PARAMS(base)                                                                \
    SOURCE_NODE(base, where, "comparisons of a column with a literal, joined by `and`"),           \
    SOURCE_NODE(base, format, "the files' format; by default it follows each name, less .gz"),     \
    SOURCE_CHOICE(base, time_unit, "the unit of times that are numbers; auto is seconds",          \
                  "ns", "us", "ms", "s", "m", "h", "d", "spreadsheet"),                            \
    SOURCE_CHOICE(base, delimiter, "what separates a table's columns",                             \
                  "comma", "semicolon", "tab", "pipe", "space"),                                   \
    SOURCE_CHOICE(base, header, "whether a table's first row names its columns", "true", "false"), \
    SOURCE_CHOICE(base, decimal, "the decimal mark; the other may group digits", "point", "comma"),\
    SOURCE_CHOICE(base, date_order, "how to read a date such as 03/04/20", "dmy", "mdy", "ymd"),   \
    SOURCE_NODE(base, zone, "an IANA zone, for dates with no offset and windows of whole days"),   \
    SOURCE_NODE(base, missing, "further markers of a missing cell, such as - or -999"),            \
    SOURCE_PARAM(base, skip_malformed, BOOL, "skip and count the rows that cannot be read")
// clang-format on

#endif
