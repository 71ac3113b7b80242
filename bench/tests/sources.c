#include "tests/sources.h"

#include "config/yaml.h"

#include <stdarg.h>
#include <stdio.h>

static arena memory;
static catalog *files;

const source_request any_columns = {.time = ROLE_OPTIONAL,
                                    .value = ROLE_OPTIONAL,
                                    .key = ROLE_OPTIONAL,
                                    .weight = ROLE_OPTIONAL,
                                    .many_values = true,
                                    .seed = 1};

const config_node *parse_node(const char *yaml)
{
    failure why;
    const config_node *node = config_parse(&memory, "test", yaml, strlen(yaml), &why);
    ck_assert_msg(node, "%s", why.message);
    return node;
}

source *try_source(const char *config, const char *drift, source_request request, failure *why)
{
    enter_scratch_folder();
    files = files ? files : catalog_create(".");
    return source_open(files, parse_node(config), drift ? parse_node(drift) : NULL, &request, why);
}

source *open_source(const char *config, const char *drift, source_request request)
{
    failure why;
    source *stream = try_source(config, drift, request, &why);
    ck_assert_msg(stream, "%s", why.message);
    return stream;
}

void assert_source_refused(const char *cause, const char *config, const char *drift,
                           source_request request)
{
    failure why;
    source *stream = try_source(config, drift, request, &why);
    ck_assert_msg(!stream || !source_stage(stream, &why), "%s was accepted", config);
    assert_contains(why.message, cause);
}

/* Copies a batch's column into the whole one, which it makes at the first batch. */
static void *keep(void *all, const void *cells, size_t width, const batch *next, size_t total)
{
    if (!cells)
        return NULL;
    all = all ? all : arena_new(&memory, total, width);
    memcpy((char *)all + next->first * width, cells, next->count * width);
    return all;
}

tuple_list read_tuples(source *stream, int64_t trial)
{
    failure why;
    stream_extent extent;
    ck_assert_msg(source_measure(stream, trial, &extent, &why), "%s", why.message);
    const source_facts *facts = source_describe(stream);
    size_t total = extent.tuples, numbers = facts->value_count + facts->column_count;
    source_reader *reader = source_read(stream, trial, &why);
    tuple_list all = {0};
    for (batch next = {.count = 1}; next.count; all.count += next.count) {
        ck_assert_msg(reader && source_next(reader, &next, &why), "%s", why.message);
        ck_assert(next.first == all.count && all.count + next.count <= total);
        all.time = keep(all.time, next.time, 8, &next, total);
        all.key = keep(all.key, next.key, 8, &next, total);
        all.weight = keep(all.weight, next.weight, 8, &next, total);
        all.value = keep(all.value, numbers > 0 ? next.values[0] : NULL, 8, &next, total);
        all.second_value =
            keep(all.second_value, numbers > 1 ? next.values[1] : NULL, 8, &next, total);
        all.condition =
            keep(all.condition, next.conditions ? next.conditions[0] : NULL, 1, &next, total);
    }
    source_close(reader);
    ck_assert_uint_eq(all.count, total);
    return all;
}

tuple_list generate_tuples(const char *drift, const char *format, ...)
{
    char keys[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(keys, sizeof keys, format, arguments);
    va_end(arguments);
    return read_tuples(
        open_source(arena_printf(&memory, "generate: {%s}", keys), drift, any_columns), 0);
}

tuple_list tuples_between(tuple_list all, double from, double to)
{
    size_t first = 0, end;
    while (first < all.count && (double)all.time[first] < from * 1e9)
        first++;
    for (end = first; end < all.count && (double)all.time[end] < to * 1e9;)
        end++;
    return (tuple_list){.count = end - first,
                        .time = all.time + first,
                        .value = all.value ? all.value + first : NULL,
                        .key = all.key ? all.key + first : NULL};
}
