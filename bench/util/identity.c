#include "util/identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

const char *program_path(arena *memory)
{
    char *path = realpath("/proc/self/exe", NULL);
    return path ? arena_keep(memory, path) : "weir";
}

const char *processor_name(arena *memory)
{
    char line[256], model[256] = "";
    FILE *facts = fopen("/proc/cpuinfo", "re");
    while (facts && !*model && fgets(line, sizeof line, facts))
        sscanf(line, "model name : %255[^\n]", model);
    if (facts)
        fclose(facts);
    struct utsname system = {0};
    uname(&system);
    return arena_printf(memory, "%s%s%s", model, *model ? ", " : "", system.machine);
}
