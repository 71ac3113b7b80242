/* A command of the program: one file, and a row in table.def. */
#ifndef BENCH_CLI_COMMAND_H
#define BENCH_CLI_COMMAND_H

#include "config/bind.h"
#include "util/parallel.h"

typedef enum {
    OUTCOME_DONE = 0,
    OUTCOME_NO = 1,
    OUTCOME_ERROR = 2
} outcome;

typedef struct {
    const void *options;      /* bound by the command's descriptor */
    const config_node *given; /* the same as they were typed, as a map; NULL if there are none */
    char *const *operands;
    size_t operand_count;
    const char *line; /* the whole command, quoted for a shell */
    arena *memory;
} invocation;

/* The descriptor's parameter `rate_column` is the option --rate-column. A BOOL takes no value. A
 * NODE may be given many times, and is a list of the texts given. */
typedef struct {
    weir_descriptor descriptor; /* its name may be two words: "sketch build" */
    const char *usage;          /* what follows the name */
    const char *details;        /* for --help and the manual page; may be NULL */
    const char *example;        /* whole command lines */
    const char *short_options;  /* such as "o=output j=jobs"; may be NULL */
    size_t min_operands, max_operands;
    outcome (*run)(const invocation *call, failure *why);
} command;

extern const weir_registry command_registry;

/* Options that several commands have, for the members `int64_t jobs` and `bool quick`. */
#define JOBS_OPTION(options)                                                                       \
    {                                                                                              \
        "jobs", WEIR_PARAM_INT, offsetof(options, jobs), .min = 1, .max = 4096,                    \
                                                         .help = "threads; by default every core"  \
    }
#define QUICK_OPTION(options)                                                                      \
    {                                                                                              \
        "quick", WEIR_PARAM_BOOL, offsetof(options, quick),                                        \
            .help = "apply the overrides under the config's key `quick`"                           \
    }

static inline size_t thread_count(int64_t jobs)
{
    return jobs ? (size_t)jobs : parallel_cores();
}

static inline outcome outcome_of(bool done)
{
    return done ? OUTCOME_DONE : OUTCOME_ERROR;
}

#endif
