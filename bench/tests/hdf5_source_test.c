/* A result file serves as the input: its tables are groups of one-dimensional datasets. */
#include "tests/reading.h"

#include <xxhash.h>

enum {
    ROWS = 40000
};

static void write_input(double odd_value)
{
    enter_scratch_folder();
    table *trace = table_create("trace"), *other = table_create("other");
    column *seconds = table_add_column(trace, "seconds", COLUMN_REAL);
    column *ticks = table_add_column(trace, "ticks", COLUMN_INTEGER);
    column *size = table_add_column(trace, "size", COLUMN_REAL);
    column *day = table_add_column(trace, "day", COLUMN_TEXT);
    table_add_column(other, "short", COLUMN_INTEGER);
    table_add_rows(trace, ROWS);
    table_add_rows(other, 3);
    for (int row = 0; row < ROWS; row++) {
        seconds->reals[row] = (row - 5) / 10.0;
        ticks->integers[row] = (row - 5) * 100;
        size->reals[row] = row == 30000 ? odd_value : row;
        column_set_text(day, row, row % 2 ? "1970-01-02" : "1970-01-03 00:00");
    }
    result content = {0};
    failure why;
    result_add_table(&content, trace);
    result_add_table(&content, other);
    ck_assert(result_save(&content, "a.h5", &why));
    result_free(&content);
}

START_TEST(datasets_of_every_type_are_columns)
{
    write_input(NAN);
    shell_ok("gzip -k a.h5");
    reading real =
        read_source("file: a.h5, time: trace/seconds, value: /trace/size, key: trace/day");
    reading whole = read_source(
        "file: a.h5.gz, time: trace/ticks, time_unit: ms, value: trace/size, key: trace/size");
    ck_assert_str_eq(real.report, "a.h5: 40000 rows read, 39999 kept, 1 missing");
    ck_assert(real.sum == ROWS * (ROWS - 1.0) / 2 - 30000 && whole.sum == real.sum &&
              real.facts.integer);
    ck_assert_mem_eq(real.time, whole.time, real.count * sizeof *real.time);
    ck_assert(real.time[0] == -500000000 && whole.key[17] == 17 &&
              moments_of_keys(&real).distinct == 2);
    reading odd = read_source("file: a.h5, time: trace/day, where: trace/day < 1970-01-03");
    ck_assert(odd.count == ROWS / 2 && odd.facts.last_time == SECONDS(86400));
}
END_TEST

START_TEST(the_hash_is_that_of_the_stored_bytes)
{
    write_file("a.csv", "v\n1\n");
    XXH128_hash_t hash = XXH3_128bits("v\n1\n", 4);
    char expected[33];
    snprintf(expected, sizeof expected, "%016llx%016llx", (unsigned long long)hash.high64,
             (unsigned long long)hash.low64);
    ck_assert_str_eq(read_source("file: a.csv, value: v").hash, expected);

    write_input(1);
    const char *first = read_source("file: a.h5, value: trace/ticks").hash;
    write_input(2);
    ck_assert_str_ne(read_source("file: a.h5, value: trace/ticks").hash, first);
}
END_TEST

START_TEST(faults_are_named)
{
    write_input(INFINITY);
    assert_unreadable("a.h5: row 30001: trace/size is infinite", "file: a.h5, value: trace/size");
    assert_unreadable("did you mean 'trace/size'?", "file: a.h5, value: trace/sise");
    assert_unreadable("has 3 rows, but trace/ticks has 40000",
                      "file: a.h5, time: trace/ticks, value: other/short");
    shell_ok("head -c 9000 a.h5 > cut.h5; seq 9 > text.h5");
    assert_unreadable("cut.h5: the HDF5 file is truncated", "file: cut.h5, value: trace/size");
    assert_unreadable("text.h5: it is not an HDF5 file", "file: text.h5, value: v");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(datasets_of_every_type_are_columns, the_hash_is_that_of_the_stored_bytes,
              faults_are_named);
}
