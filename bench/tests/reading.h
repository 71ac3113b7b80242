/* Reading a source's files whole, for the readers' tests. */
#ifndef BENCH_TESTS_READING_H
#define BENCH_TESTS_READING_H

#include "sources/files/reader.h"
#include "tests/program.h"

#include <stdio.h>

#define SECONDS(count) ((int64_t)(count)*1000000000)

/* Columns of roles that were not read are NULL. It lasts for the test. */
typedef struct {
    const char *refusal; /* NULL if it was read to the end */
    const char *report;  /* the last file's counts */
    const char *hash;
    size_t count;
    int64_t *time;
    double *value;
    uint64_t *key;
    double sum;
    source_facts facts; /* without `categories` */
} reading;

/* The arguments make the inside of a `source` map. Every role is optional. */
reading try_reading(const char *format, ...) PRINTF_LIKE(1);

#define read_source(...) must_have_read(try_reading(__VA_ARGS__))
reading must_have_read(reading outcome);

#define assert_unreadable(cause, ...) must_have_refused(try_reading(__VA_ARGS__), cause)
void must_have_refused(reading outcome, const char *cause);

typedef struct {
    uint64_t distinct, squares;
} key_moments;
key_moments moments_of_keys(const reading *tuples);

#endif
