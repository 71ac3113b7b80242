/* Opening a source from YAML, and holding all its tuples. What these return lasts for the test. */
#ifndef BENCH_TESTS_SOURCES_H
#define BENCH_TESTS_SOURCES_H

#include "sources/source.h"
#include "tests/program.h"

/* Every role that a generated stream can fill, if it has it. */
extern const source_request any_columns;

const config_node *parse_node(const char *yaml);

/* `drift` may be NULL. Paths start at the scratch folder. */
source *try_source(const char *config, const char *drift, source_request request, failure *why);
source *open_source(const char *config, const char *drift, source_request request);

/* Opening or reading it must fail, with `cause` in the message. */
void assert_source_refused(const char *cause, const char *config, const char *drift,
                           source_request request);

typedef struct {
    size_t count;
    int64_t *time;
    double *value, *second_value, *weight;
    uint64_t *key;
    uint8_t *condition;
} tuple_list;

tuple_list read_tuples(source *stream, int64_t trial);

/* Trial 0 of `generate: {...}`, with any_columns. */
tuple_list generate_tuples(const char *drift, const char *format, ...) PRINTF_LIKE(2);

/* The tuples from one time up to another, in seconds. The list must be in time order. */
tuple_list tuples_between(tuple_list all, double from, double to);

#endif
