/* What a plug-in's process says of its components. */
#include "plugins/remote.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    arena memory = {0};
    failure why;
    const char *description = arena_printf(&memory, "%.*s", (int)count, (const char *)bytes);
    const weir_plugin *const *tables =
        remote_tables(&memory, &(plugin_file){"fuzzed", "/fuzzed", ""}, description, &why);
    for (size_t i = 0; tables && tables[i]; i++) {
        const weir_plugin *table = tables[i];
        require(table->name &&
                !!table->estimate + !!table->shed + !!table->interval + !!table->query == 1);
        for (const weir_plugin_param *param = table->params; param->name; param++)
            require(param->type <= WEIR_PLUGIN_TEXT);
    }
    arena_free(&memory);
    return 0;
}
