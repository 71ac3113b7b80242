#include "tests/sources.h"

#include <stdlib.h>

#define GENERATE                                                                                   \
    "generate: {duration: 20s, arrivals: poisson, values: [normal, gamma], deletions: 0.1, "       \
    "keys: {type: zipf, n: 1e9}, columns: {'a, b': uniform}, per_trial: true}"
#define DRIFT "[{type: ar1, sigma: 0.1}, {type: step, target: arrivals, at: 9s, factor: 0.5}]"

START_TEST(a_written_stream_reads_back_exactly)
{
    const char *name = _i ? "out.h5" : "out.csv";
    write_file("a.yaml", "{kind: shedding, source: {" GENERATE
                         "}, sweep: {drift: {none: [], some: " DRIFT "}}}");
    assert_contains(shell("weir generate a.yaml --where drift=some --trial 2 -o %s", name).err,
                    "the stream for some");
    char *config = string_printf("{file: %s, value: [value, value2], key: key, weight: weight, "
                                 "where: '\"a, b\" >= 0'}",
                                 name);
    tuple_list read = read_tuples(open_source(config, NULL, any_columns), 0);
    free(config);
    tuple_list made = read_tuples(open_source(GENERATE, DRIFT, any_columns), 2);
    ck_assert_uint_eq(read.count, made.count);
    ck_assert_mem_eq(read.time, made.time, 8 * made.count);
    ck_assert_mem_eq(read.key, made.key, 8 * made.count);
    ck_assert_mem_eq(read.value, made.value, 8 * made.count);
    ck_assert_mem_eq(read.second_value, made.second_value, 8 * made.count);
    ck_assert_mem_eq(read.weight, made.weight, 8 * made.count);
}
END_TEST

START_TEST(a_run_on_the_written_stream_gives_the_same_numbers)
{
    const char *config =
        "{kind: shedding, seed: 7, trials: 2, window: {time: 1s}, query: sum, sweep: {rate: 0.1},"
        " source: {generate: {duration: 20s, arrivals: bursty, values: gamma}}}";
    double generated = summary_mean(run_config(config, ""), "metric=mre,method=adaptive");
    shell_ok("weir generate test.yaml -o out.csv");
    const result *read = run_config(config, "'source={file: out.csv}'");
    ck_assert(summary_mean(read, "metric=mre,method=adaptive") == generated);
}
END_TEST

START_TEST(a_file_is_filtered_sorted_and_printed)
{
    write_file("in.csv", "t;size\n2;10\n-0,25;20\n1;30\n");
    write_file(
        "a.yaml",
        "{source: {file: in.csv, time: t, value: size, where: size < 30}, window: {time: 1s}}");
    ck_assert_str_eq(shell_ok("weir generate a.yaml"),
                     "time,value\n-0.250000000,20\n2.000000000,10\n");
}
END_TEST

START_TEST(nothing_is_lost)
{
    write_file("in.csv", "time,value\n1,2\n");
    write_file("a.yaml", "source: {file: in.csv, value: value}");
    write_file("notes.txt", "mine");
    assert_refused("is an input",
                   "ln -s in.csv link.csv && weir generate a.yaml --force -o link.csv");
    assert_refused("is an input", "weir generate a.yaml --force -o ./a.yaml");
    assert_refused("--force replaces it", "weir generate a.yaml -o notes.txt");
    assert_refused("did you mean 'seed'", "weir generate a.yaml sead=2 -o out.csv");
    assert_refused("did you mean 'drift=none'", "weir generate examples/first --where drift=non");
    assert_refused("does not compress", "weir generate a.yaml -o out.csv.gz");
    assert_refused("standard output", "weir generate a.yaml > /dev/full");

    write_file("big.yaml", "source: {generate: {tuples: 1e5, values: normal}}");
    write_file("old.h5", "mine");
    for (int blocks = 1; blocks <= 64; blocks *= 64) {
        assert_refused("cannot write", "ulimit -f %d; weir generate big.yaml --force -o notes.txt",
                       blocks);
        assert_refused("cannot write", "ulimit -f %d; weir generate big.yaml --force -o old.h5",
                       blocks);
    }
    ck_assert_str_eq(shell_ok("cat notes.txt old.h5 in.csv; ls -A | wc -l"),
                     "mineminetime,value\n1,2\n6\n");
}
END_TEST

START_TEST(the_boards_are_those_of_uci)
{
    shell_ok("weir generate law-zaniolo/classifier | tail -n +2 | sort > ours && "
             "sort $WEIR_TEST_DATA/uci/tic-tac-toe.data | cmp - ours");
}
END_TEST

START_TEST(a_count_has_values_only_if_its_run_reads_them)
{
    write_file("in.csv", "time,value\n1,2\n");
    write_file("bare.csv", "time\n1\n");
    write_file("a.yaml", "{kind: shedding, source: {file: in.csv}, query: count}");
    const char *without = "time\n1.000000000\n", *with = "time,value\n1.000000000,2\n";
    ck_assert_str_eq(shell_ok("weir generate a.yaml"), without);
    ck_assert_str_eq(shell_ok("weir generate a.yaml source.file=bare.csv"), without);
    ck_assert_str_eq(shell_ok("weir generate a.yaml kind=correlated"), with);
    ck_assert_str_eq(shell_ok("weir generate a.yaml shedder=by_value"), with);
}
END_TEST

START_TEST(a_column_that_is_null_is_not_there)
{
    write_file("a.yaml", "source: {generate: {tuples: 1, values: constant, columns: {a: null}}}");
    ck_assert_str_eq(shell_ok("weir generate a.yaml"), "time,value\n0.000000000,1\n");
}
END_TEST

START_TEST(a_weight_may_be_written_as_a_list)
{
    write_file("a.csv", "time,v,w\n1,5,2\n2,6,3\n3,7,4\n");
    write_file("file.yaml", "source: {file: a.csv, value: v, generate: {deletions: 0.5}}");
    shell_ok("weir generate file.yaml > none && weir generate file.yaml 'source.weight=[]' > empty "
             "&& cmp none empty");
    write_file("made.yaml", "source: {generate: {tuples: 3, values: normal}}");
    shell_ok("weir generate made.yaml source.weight=value > bare && "
             "weir generate made.yaml 'source.weight=[value]' > listed && cmp bare listed");
    assert_refused("weight must be one column", "weir generate made.yaml 'source.weight=[a, b]'");
}
END_TEST

START_TEST(a_stream_with_no_column_gets_a_warning)
{
    write_file("a.csv", "v\n5\n6\n");
    write_file("c.yaml", "source: {file: a.csv}");
    assert_contains(shell_ok("weir generate c.yaml 2>&1"), "the source uses no column");
}
END_TEST

/* With no kind, the keys of every kind are offered. */
START_TEST(a_mend_lists_each_choice_once)
{
    write_file("c.yaml", "{source: {generate: {tuples: 3}}, zzzzzz: 1}");
    const char *first = strstr(shell("weir generate c.yaml").err, " methods,");
    ck_assert(first && !strstr(first + 1, " methods,"));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_weight_may_be_written_as_a_list, a_stream_with_no_column_gets_a_warning,
              a_mend_lists_each_choice_once);
    ADD_LOOP_TEST(a_written_stream_reads_back_exactly, 2);
    ADD_TESTS(a_column_that_is_null_is_not_there, a_count_has_values_only_if_its_run_reads_them,
              a_run_on_the_written_stream_gives_the_same_numbers,
              a_file_is_filtered_sorted_and_printed, nothing_is_lost);
    ADD_DATA_TESTS(the_boards_are_those_of_uci);
}
