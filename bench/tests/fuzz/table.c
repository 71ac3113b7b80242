/* Text tables, and the gzip around any file. */
#include "tests/fuzz/reading.h"

static const char *const ways[] = {
    "value: v, key: k",
    "time: 1, value: 2, key: [1, 2]",
    "value: v, label: k, where: 'time > 2020-01-01 and k != a', skip_malformed: true",
    "value: 1, decimal: comma, header: true, skip_malformed: true",
    "format: lbl, value: bytes, where: time > 1, skip_malformed: true",
    "time: 1, delimiter: space, date_order: ymd, header: false, skip_malformed: true",
    "value: v, zone: Europe/Berlin, missing: ['?', -9], where: v < 1e18, skip_malformed: true",
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    return read_one_way(ways, LENGTH(ways), bytes, count);
}
