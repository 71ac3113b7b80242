/* ARFF, dense and sparse. */
#include "tests/fuzz/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const char *const ways[] = {
        "format: arff, value: v, key: k, skip_malformed: true",
        "format: arff, value: v, key: [k, v], where: k != x",
    };
    return read_one_way(ways, LENGTH(ways), bytes, count);
}
