#include "internal/hash.h"
#include "sources/spool/spool.h"
#include "tests/sources.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    ROWS = 3 * FRAME_ROWS + 77,
    PATTERNS = 4
};

static const frame_shape shape = {
    .time = true, .key = true, .categories = 1, .flags = 1, .numbers = 2};

static int64_t time_of(int pattern, uint64_t row)
{
    switch (pattern) {
    case 0:
        return (int64_t)weir_mix(row); /* the whole range, and both signs */
    case 1:
        return (int64_t)(weir_mix(row) % 50) - 25;
    case 2:
        return -(int64_t)(row / 3) * 1000;
    default:
        return 7;
    }
}

/* The key is the row's number, and every other cell follows from it. */
static spool *spool_pattern(int pattern)
{
    failure why;
    spool *made = spool_create(&shape, &why);
    frame *rows = frame_create(&shape, 1000);
    for (uint64_t row = 0; row < ROWS; row++) {
        size_t at = rows->count++;
        rows->time[at] = time_of(pattern, row);
        rows->key[at] = row;
        rows->numbers[0][at] = rows->categories[0][at] = row;
        rows->numbers[1][at] = rows->flags[0][at] = row % 251;
        if (rows->count == 1000 || row + 1 == ROWS) {
            ck_assert(spool_append(made, rows, &why));
            rows->count = 0;
        }
    }
    frame_destroy(rows);
    return made;
}

START_TEST(sorting_is_stable_and_keeps_rows_whole)
{
    /* One run; one merge; several passes of merging; slices of a single row. */
    static const size_t limits[][2] = {{ROWS, 2}, {1000, 32}, {700, 3}, {64, 64}};
    int pattern = _i % PATTERNS;
    failure why;
    spool *unsorted = spool_pattern(pattern);
    spool *sorted =
        spool_sort_within(unsorted, limits[_i / PATTERNS][0], limits[_i / PATTERNS][1], &why);
    frame *rows = frame_create(&shape, ROWS);
    ck_assert(sorted && sorted->rows == ROWS && spool_read(sorted, 0, ROWS, rows, 0, &why));
    size_t wrong = 0;
    for (size_t i = 0; i < ROWS; i++) {
        uint64_t row = rows->key[i];
        wrong += row >= ROWS || rows->time[i] != time_of(pattern, row) ||
                 rows->categories[0][i] != row || rows->numbers[0][i] != (double)row ||
                 rows->flags[0][i] != row % 251 || rows->numbers[1][i] != rows->flags[0][i];
        wrong += i && (rows->time[i] < rows->time[i - 1] ||
                       (rows->time[i] == rows->time[i - 1] && row <= rows->key[i - 1]));
    }
    ck_assert_uint_eq(wrong, 0);
    frame_destroy(rows);
    spool_destroy(sorted);
    spool_destroy(unsorted);
}
END_TEST

START_TEST(a_file_is_parsed_once_and_sorted_only_for_time_windows)
{
    write_file("a.csv", "time,value\n3,1\n1,2\n3,3\n1,4\n");
    source_request request = {.time = ROLE_OPTIONAL, .value = ROLE_REQUIRED};
    source *as_read = open_source("file: a.csv", NULL, request);
    shell_ok("rm a.csv");
    request.time = ROLE_REQUIRED;
    request.seed = 5;
    source *by_time = open_source("file: a.csv", NULL, request);
    ck_assert_mem_eq(read_tuples(as_read, 0).value, ((double[]){1, 2, 3, 4}), 4 * sizeof(double));
    ck_assert_mem_eq(read_tuples(by_time, 0).value, ((double[]){2, 4, 1, 3}), 4 * sizeof(double));
}
END_TEST

START_TEST(spools_leave_no_file_and_name_their_failures)
{
    const char *config = "generate: {tuples: 1e5, values: uniform}";
    source *stream = open_source(config, NULL, any_columns);
    shell_ok("mkdir spools");
    setenv("TMPDIR", "spools", 1);
    failure why;
    ck_assert(source_stage(stream, &why));
    ck_assert_str_eq(shell_ok("ls -A spools"), "");
    source_unstage(stream);

    signal(SIGXFSZ, SIG_IGN);
    ck_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}) == 0);
    assert_source_refused("spools: cannot write a temporary file", config, NULL, any_columns);
    setenv("TMPDIR", "absent", 1);
    assert_source_refused("absent: cannot make a temporary file", config, NULL, any_columns);
}
END_TEST

START_TEST(a_shared_stream_stays_staged_until_another_is)
{
    const char *config = "generate: {tuples: 10, values: uniform}";
    source *shared = open_source(config, NULL, any_columns);
    ck_assert_ptr_eq(open_source(config, NULL, any_columns), shared);
    source *other = open_source("generate: {tuples: 11, values: uniform}", NULL, any_columns);
    failure why;
    ck_assert(source_stage(shared, &why));
    source_unstage(shared);
    setenv("TMPDIR", "absent", 1); /* so that no new spool can be made */
    ck_assert(source_stage(shared, &why));
    source_unstage(shared);
    ck_assert(!source_stage(other, &why) && !source_stage(shared, &why));
}
END_TEST

START_TEST(standard_input_is_read_once)
{
    write_file("a.yaml",
               "{kind: shedding, source: {file: '-', value: a}, window: {tuples: 1}, query: sum}");
    const char *run = "printf 'a,b\\n1,2\\n' | weir plan a.yaml";
    shell_ok("%s 'sweep.seed=[1, 2]'", run);
    assert_refused("only once", "%s 'sweep={source.value: [a, b]}'", run);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_shared_stream_stays_staged_until_another_is);
    ADD_LOOP_TEST(sorting_is_stable_and_keeps_rows_whole, 4 * PATTERNS);
    ADD_TESTS(a_file_is_parsed_once_and_sorted_only_for_time_windows,
              spools_leave_no_file_and_name_their_failures, standard_input_is_read_once);
}
