/* Reads a fuzzer's input as a source's file. */
#ifndef BENCH_TESTS_FUZZ_READING_H
#define BENCH_TESTS_FUZZ_READING_H

#include "config/yaml.h"
#include "sources/files/reader.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void read_all(file_reader *reader)
{
    failure why;
    batch next;
    bool good;
    while ((good = file_reader_next(reader, &next, &why)) && next.count)
        for (size_t i = 0; i < next.count; i++) {
            require(!next.values || isfinite(next.values[0][i]));
            require(!next.group || file_reader_group_name(reader, i));
        }
    const input_record *record;
    file_reader_inputs(reader, &record);
    require(!good || record->rows_kept == file_reader_facts(reader)->tuples);
}

/* `ways` are the insides of `source` maps. The first byte picks one, and the rest is the file. */
static inline int read_one_way(const char *const *ways, size_t way_count, const uint8_t *bytes,
                               size_t count)
{
    if (!count)
        return 0;
    int file = memfd_create("table", 0);
    require(write(file, bytes + 1, count - 1) == (ssize_t)count - 1);
    arena memory = {0};
    failure why;
    const char *yaml =
        arena_printf(&memory, "{file: /proc/self/fd/%d, %s}", file, ways[bytes[0] % way_count]);
    const config_node *config = config_parse_argument(&memory, "source", yaml, &why);
    source_request request = {.time = ROLE_OPTIONAL,
                              .value = ROLE_OPTIONAL,
                              .key = ROLE_OPTIONAL,
                              .label = ROLE_OPTIONAL,
                              .exact_value = bytes[0] & 0x80,
                              .group_by = config_find(config, "key")};
    file_reader *reader = file_reader_open(config, NULL, &request, &why);
    if (reader)
        read_all(reader);
    file_reader_close(reader);
    arena_free(&memory);
    close(file);
    return 0;
}

#endif
