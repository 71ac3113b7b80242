/* A command of the program: one file, and a row in table.def. */
#ifndef BENCH_CLI_COMMAND_H
#define BENCH_CLI_COMMAND_H

#include "config/bind.h"

typedef enum {
    OUTCOME_DONE = 0,
    OUTCOME_NO = 1,
    OUTCOME_ERROR = 2
} outcome;

typedef struct {
    const void *options; /* bound by the command's descriptor */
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

static inline outcome outcome_of(bool done)
{
    return done ? OUTCOME_DONE : OUTCOME_ERROR;
}

#endif
