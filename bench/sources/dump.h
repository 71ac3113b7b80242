/* Writes a source's stream to a file that weir can read back. */
#ifndef BENCH_SOURCES_DUMP_H
#define BENCH_SOURCES_DUMP_H

#include "sources/datasets/dataset.h"
#include "sources/source.h"
#include "util/files.h"

/* `columns` names the request's further columns. */
typedef struct {
    source *stream;
    const config_node *const *columns;
    int64_t trial;
} dump_job;

/* These two leave errors of writing for the caller to find in `out`. */
bool dump_csv(const dump_job *job, FILE *out, failure *why);
void dump_builtin(const builtin_table *builtin, FILE *out);

bool dump_hdf5(const dump_job *job, const draft *file, failure *why);

#endif
