#ifndef BENCH_UTIL_PROCESS_H
#define BENCH_UTIL_PROCESS_H

#include "util/text.h"

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    text out, err;
} process_output;

/* Runs arguments[0], found on PATH, with no shell. `arguments` ends with NULL; `input` is its
 * standard input and may be NULL. Fails only if it cannot start. Safe from any thread. */
bool process_run(const char *const *arguments, const char *input, process_output *output,
                 failure *why);
void process_output_free(process_output *output);

/* Adds `word` so that a shell reads it back as one argument. */
void text_add_shell_word(text *self, const char *word);

#endif
