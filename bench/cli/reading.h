/* For commands that read files with no config. Their options are named as a source's keys are. */
#ifndef BENCH_CLI_READING_H
#define BENCH_CLI_READING_H

#include "cli/command.h"
#include "sources/files/reader.h"

/* The `source` map for the operands, or for standard input if there are none. */
const config_node *source_of_call(const invocation *call, failure *why);

/* For an option that names columns: --key src,dst is --key src --key dst. */
const config_node *split_at_commas(arena *memory, const config_node *option);

/* An option that is a component, written as in a config: NAME, or {type: NAME, ...}. */
bool component_of_option(const invocation *call, const char *option, const char *typed,
                         const weir_registry *registry, component *found, failure *why);

/* A line on standard error for each file. */
void say_rows_read(const file_reader *reader);

/* For a call of the library: false, with its message, unless it succeeded. */
bool succeeded(weir_status status, const weir_error *error, failure *why);

#endif
