#include "sources/files/roles.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    arena memory = {0};
    failure why;
    const char *condition = arena_printf(&memory, "%.*s", (int)count, (const char *)bytes);
    source_options options = {.where = config_scalar(&memory, "--where", condition)};
    role_uses roles;
    if (roles_plan(&memory, options.where, &options, &(source_request){0}, &roles, &why)) {
        require(roles.use_count > 0 && roles.use_count == roles.where.condition.count);
        roles_identify(&roles, format_of_name("a.csv"), &why);
        roles_identify(&roles, format_of_name("a.pcap"), &why);
    }
    arena_free(&memory);
    return 0;
}
