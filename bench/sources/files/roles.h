/* Which columns a source's config and its user's request call for. */
#ifndef BENCH_SOURCES_FILES_ROLES_H
#define BENCH_SOURCES_FILES_ROLES_H

#include "sources/files/format.h"
#include "sources/source.h"
#include "sources/where.h"

enum {
    MAX_FIELDS = 1024
};

/* Consecutive fields. */
typedef struct {
    size_t first, count;
} field_run;

/* A condition. Clause i tests field first + i. */
typedef struct {
    where_condition condition;
    size_t first;
    uint64_t *literals; /* for clauses on times and identities */
} field_test;

typedef struct {
    field *fields; /* those of `where` come first */
    size_t field_count;
    field_test where, *conditions;
    size_t condition_count;
    field_run time, values, columns, key, weight, features, label;
} role_fields;

bool roles_plan(arena *memory, const config_node *config, const source_options *options,
                const source_request *request, role_fields *roles, failure *why);

/* Reads the texts in conditions as this format writes them. */
bool roles_identify(role_fields *roles, const file_format *format, failure *why);

bool field_test_holds(const field_test *test, const field *fields, size_t row);

#endif
