/* From a command line to a command's options, and from its descriptor to its help. */
#ifndef BENCH_CLI_ARGUMENTS_H
#define BENCH_CLI_ARGUMENTS_H

#include "cli/command.h"

/* `arguments` are those after the command's name. */
bool arguments_read(const command *chosen, char **arguments, size_t count, invocation *call,
                    failure *why);

/* As it is typed: "--rate-column". */
const char *option_name(arena *memory, const weir_param *param);

/* As help shows it: "-o, --output TEXT". */
const char *option_synopsis(arena *memory, const command *owner, const weir_param *param);

#endif
