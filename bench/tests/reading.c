#include "tests/reading.h"

#include "config/yaml.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static arena memory;

static void append(text *gathered, const void *cells, size_t count)
{
    if (cells)
        text_add_bytes(gathered, cells, count * sizeof(uint64_t));
}

static void *keep(text *gathered)
{
    if (!gathered->length)
        return NULL;
    void *copy = memcpy(arena_new(&memory, gathered->length, 1), gathered->bytes, gathered->length);
    free(gathered->bytes);
    return copy;
}

static bool read_to_end(file_reader *reader, reading *outcome, failure *why)
{
    text times = {0}, values = {0}, keys = {0};
    batch next;
    bool good;
    while ((good = file_reader_next(reader, &next, why)) && next.count) {
        ck_assert_uint_eq(next.first, outcome->count);
        append(&times, next.time, next.count);
        append(&values, next.values ? next.values[0] : NULL, next.count);
        append(&keys, next.key, next.count);
        outcome->count += next.count;
    }
    outcome->time = keep(&times);
    outcome->value = keep(&values);
    outcome->key = keep(&keys);
    for (size_t i = 0; outcome->value && i < outcome->count; i++)
        outcome->sum += outcome->value[i];
    outcome->facts = *file_reader_facts(reader);
    outcome->facts.categories = NULL;

    const input_record *records;
    size_t files = file_reader_inputs(reader, &records);
    char *report = input_record_spell(&records[files - 1]);
    outcome->report = arena_printf(&memory, "%s", report);
    outcome->hash = arena_printf(&memory, "%s", records[files - 1].hash);
    free(report);
    return good;
}

reading try_reading(const char *format, ...)
{
    char keys[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(keys, sizeof keys, format, arguments);
    va_end(arguments);

    failure why;
    const char *yaml = arena_printf(&memory, "{%s}", keys);
    const config_node *config = config_parse(&memory, "test.yaml", yaml, strlen(yaml), &why);
    ck_assert_msg(config, "%s", why.message);
    source_request request = {.time = ROLE_OPTIONAL,
                              .value = ROLE_OPTIONAL,
                              .key = ROLE_OPTIONAL,
                              .weight = ROLE_OPTIONAL,
                              .features = ROLE_OPTIONAL,
                              .label = ROLE_OPTIONAL};
    reading outcome = {0};
    file_reader *reader = file_reader_open(config, NULL, &request, &why);
    if (!reader || !read_to_end(reader, &outcome, &why))
        outcome.refusal = arena_printf(&memory, "%s", why.message);
    file_reader_close(reader);
    return outcome;
}

reading must_have_read(reading outcome)
{
    ck_assert_msg(!outcome.refusal, "refused: %s", outcome.refusal);
    return outcome;
}

void must_have_refused(reading outcome, const char *cause)
{
    ck_assert_msg(outcome.refusal, "not refused for '%s': %s", cause, outcome.report);
    assert_contains(outcome.refusal, cause);
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

key_moments moments_of_keys(const reading *tuples)
{
    uint64_t *sorted = memory_new(tuples->count, sizeof *sorted);
    memcpy(sorted, tuples->key, tuples->count * sizeof *sorted);
    qsort(sorted, tuples->count, sizeof *sorted, compare_keys);
    key_moments moments = {0};
    for (size_t start = 0, end = 0; start < tuples->count; start = end) {
        while (end < tuples->count && sorted[end] == sorted[start])
            end++;
        moments.distinct++;
        moments.squares += (end - start) * (end - start);
    }
    free(sorted);
    return moments;
}
