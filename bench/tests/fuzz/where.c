#include "sources/files/roles.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    arena memory = {0};
    failure why;
    const char *condition = arena_printf(&memory, "%.*s", (int)count, (const char *)bytes);
    source_options options = {.where = config_scalar(&memory, "--where", condition)};
    role_uses roles;
    if (roles_plan(&memory, options.where, &options, &(source_request){0}, NULL, &roles, &why)) {
        require(roles.use_count > 0 && roles.use_count == roles.where.condition.count);
        static file_scan scan;
        scan.uses = roles.uses;
        scan.format = format_of_file(count % 2 ? "a.csv" : "a.pcap", span_of(""));
        roles_identify(&roles, &scan, NULL, &why);
    }
    arena_free(&memory);
    return 0;
}
