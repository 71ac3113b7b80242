/* Which columns a source's config and its user's request call for. */
#ifndef BENCH_SOURCES_FILES_ROLES_H
#define BENCH_SOURCES_FILES_ROLES_H

#include "sources/files/format.h"
#include "sources/stream.h"
#include "sources/where.h"

enum {
    MAX_USES = 1024
};

/* Consecutive uses. */
typedef struct {
    size_t first, count;
} use_run;

/* A condition. Clause i tests use first + i. */
typedef struct {
    where_condition condition;
    size_t first;
    uint64_t *literals; /* for clauses on times and identities */
} row_test;

typedef struct {
    column_use *uses; /* those of `where` come first */
    size_t use_count;
    row_test where, *conditions, filter; /* the uses of the last two come last */
    size_t condition_count;
    use_run time, values, columns, key, weight, features, label, group, flow;
} role_uses;

bool roles_plan(arena *memory, const config_node *config, const source_options *options,
                const source_request *request, const time_zone *zone, role_uses *roles,
                failure *why);

/* Reads the texts in conditions as the open file writes them. */
bool roles_identify(role_uses *roles, const file_scan *scan, void *format_state, failure *why);

bool row_test_holds(const row_test *test, const column_use *uses, size_t row);

#endif
