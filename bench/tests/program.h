/* Running the program as a user does. */
#ifndef BENCH_TESTS_PROGRAM_H
#define BENCH_TESTS_PROGRAM_H

#include "store/result.h"
#include "tests/support.h"
#include "util/text.h"

/* Moves into an empty folder that is removed when the test ends. The helpers below call it. */
void enter_scratch_folder(void);

/* The absolute path of a file of the project. What these helpers return lasts for the test. */
const char *project_path(const char *name);

void write_file(const char *path, const char *content);
const char *read_file(const char *path);

/* A result with all its cells in memory. */
bool result_save(const result *self, const char *path, failure *why);
bool result_load(const char *path, result *loaded, failure *why);

typedef struct {
    int status;
    const char *out, *err;
} shell_result;

/* Runs sh in the scratch folder. `weir` is on PATH; $PROJECT, $WEIR_BUILD and $WEIR_TEST_DATA are
 * absolute. */
shell_result shell(const char *format, ...) PRINTF_LIKE(1);

/* It must exit 0. Returns its standard output. */
const char *shell_ok(const char *format, ...) PRINTF_LIKE(1);

/* It must exit 2, with `cause` in the last line of its standard error. */
void assert_refused(const char *cause, const char *format, ...) PRINTF_LIKE(2);

#define assert_contains(string, part)                                                              \
    ck_assert_msg(strstr(string, part), "no '%s' in: %.2000s", part, string)

const result *load_result(const char *path);

/* Writes the config as test.yaml, runs it with these further arguments and no plots, and loads
 * its result. */
const result *run_config(const char *yaml, const char *arguments);

/* The numbers in a column, in the rows that match `where`, as in "metric=mre,rate=0.1". */
typedef struct {
    const double *values;
    size_t count;
    double sum;
} number_list;
number_list select_numbers(const result *from, const char *table_name, const char *column_name,
                           const char *where);

/* `mean` in the one row of `summary` that matches. */
double summary_mean(const result *from, const char *where_format, ...) PRINTF_LIKE(2);

#endif
