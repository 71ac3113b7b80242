/* Zeek's logs. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const char *const ways[] = {
        "format: zeek, value: v, key: k, skip_malformed: true",
        "format: zeek, value: v, key: [k, v], where: k != x",
    };
    return read_one_way(ways, LENGTH(ways), bytes, count);
}
