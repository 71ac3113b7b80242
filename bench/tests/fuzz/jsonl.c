/* JSON lines. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const char *const ways[] = {
        "format: jsonl, value: v, key: a.b, skip_malformed: true",
        "format: jsonl, value: v, key: [a.b, v], where: a.b != x",
    };
    return read_one_way(ways, LENGTH(ways), bytes, count);
}
