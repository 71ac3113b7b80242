/* The names of the columns in a table that pandas saved. */
#include "store/datasets_pickle.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    arena memory = {0};
    const char **names;
    const char *pickle = arena_printf(&memory, "%.*s", (int)count, (const char *)bytes);
    for (size_t i = pickled_names(pickle, &memory, &names); i--;)
        require(strlen(names[i]) <= 2 * count);
    arena_free(&memory);
    return 0;
}
