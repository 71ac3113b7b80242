/* Descriptors in words, for help, `weir list`, the reference page and the manual page. */
#ifndef BENCH_CLI_DESCRIBE_H
#define BENCH_CLI_DESCRIBE_H

#include "cli/command.h"

/* Its help, then what it allows and its default: "... (at least 2; default 10)". */
const char *describe_param(arena *memory, const weir_descriptor *owner, const weir_param *param);

/* A term and its meaning in two columns, wrapped. */
void print_entry(int indent, const char *term, const char *meaning);

void print_overview(void);
void print_command_help(arena *memory, const command *chosen);
void print_manual_page(arena *memory);

#endif
