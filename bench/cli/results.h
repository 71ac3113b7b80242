/* What the commands that present results share: their operands, and KEY=VALUE options. */
#ifndef BENCH_CLI_RESULTS_H
#define BENCH_CLI_RESULTS_H

#include "cli/command.h"
#include "report/select/subject.h"

/* The first operand is a result. So is any other that ends in .h5, has a folder, or is one. `rest`
 * gets the others. */
name_list operands_part(const invocation *call, name_list *rest);

/* The repeated option `name`, as a map from each key to a list of its values. NULL if it was not
 * given. */
bool pairs_read(arena *memory, const char *name, const config_node *given,
                const config_node **pairs, failure *why);

#define FORMAT_OPTION(options)                                                                     \
    {                                                                                              \
        "format", WEIR_PARAM_CHOICE, offsetof(options, format),                                    \
            .choices = (const char *const[]){"text", "csv", "markdown", "latex", NULL},            \
            .help = "how to print it"                                                              \
    }
#define WHERE_OPTION(options)                                                                      \
    {                                                                                              \
        "where", WEIR_PARAM_NODE, offsetof(options, where),                                        \
            .help = "KEY=VALUE: keep those rows; repeat it for more keys, or more values of one"   \
    }

#endif
