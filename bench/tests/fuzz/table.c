/* The first byte picks how the rest is read. */
#include "config/yaml.h"
#include "sources/files/reader.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const ways[] = {
    "value: v, key: k",
    "time: 1, value: 2, key: [1, 2]",
    "value: v, label: k, where: 'time > 2020-01-01 and k != a', skip_malformed: true",
    "value: 1, decimal: comma, header: true, skip_malformed: true",
    "format: lbl, value: bytes, where: time > 1, skip_malformed: true",
    "time: 1, delimiter: space, date_order: ymd, header: false, skip_malformed: true",
};

static void read_all(file_reader *reader)
{
    failure why;
    batch next;
    bool good;
    while ((good = file_reader_next(reader, &next, &why)) && next.count)
        for (size_t i = 0; next.values && i < next.count; i++)
            require(isfinite(next.values[0][i]));
    const input_record *record;
    file_reader_inputs(reader, &record);
    require(!good || record->rows_kept == file_reader_facts(reader)->tuples);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    if (!count)
        return 0;
    int file = memfd_create("table", 0);
    require(write(file, bytes + 1, count - 1) == (ssize_t)count - 1);
    arena memory = {0};
    failure why;
    const char *yaml =
        arena_printf(&memory, "{file: /proc/self/fd/%d, %s}", file, ways[bytes[0] % LENGTH(ways)]);
    const config_node *config = config_parse_argument(&memory, "source", yaml, &why);
    source_request request = {.time = ROLE_OPTIONAL,
                              .value = ROLE_OPTIONAL,
                              .key = ROLE_OPTIONAL,
                              .label = ROLE_OPTIONAL};
    file_reader *reader = file_reader_open(config, NULL, &request, &why);
    if (reader)
        read_all(reader);
    file_reader_close(reader);
    arena_free(&memory);
    close(file);
    return 0;
}
