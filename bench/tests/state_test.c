/* `weir estimate --state`. */
#include "internal/hash.h"
#include "tests/estimating.h"

#include <stdio.h>
#include <stdlib.h>

/* Sixty seconds of ten rows each, a little out of order. */
static void write_stream(void)
{
    text rows = {0};
    uint64_t state = 1, pool = 0;
    text_add(&rows, "time,value,port,k,pool\n");
    for (int i = 0; i < 600; i++) {
        int units = 1 + i % 3, value = (int)(weir_random_next(&state) % 100);
        pool += 15 + weir_random_next(&state) % 10;
        text_printf(&rows, "%.2f,%d,p%d,%d,%d\n", i / 10.0 - (i % 10 == 4 ? 0.35 : 0), value,
                    value % 7 + i / 100, units, (int)pool);
    }
    write_text("all.csv", &rows);
}

static void split_after(int rows)
{
    shell_ok(
        "head -n %d all.csv > first.csv; { head -n 1 all.csv; tail -n +%d all.csv; } > rest.csv",
        rows + 1, rows + 2);
}

static const char *const settings[] = {
    "--query sum --window 2s",
    "--query avg --window 4s --slide 1s --lateness 3s --group-by port",
    "--query sum --window 2s --group-by port --bound '{type: gaffke, min: 0, max: 100}'",
    "--query '{type: quantile, q: [0.2, 0.5]}' --window 4s --slide 2s --method law_zaniolo",
    "--query sum --window 4s --slide 2s --units-column k --arrived-column pool --lateness 1s",
};

START_TEST(two_runs_that_meet_at_an_edge_print_what_one_does)
{
    write_stream();
    split_after(300);
    const char *whole = shell_ok("weir estimate all.csv --rate 0.1 %s", settings[_i]);
    ck_assert_str_eq(shell_ok("for part in first rest; do weir estimate $part.csv --rate 0.1 %s "
                              "--state s || exit; done | awk 'NR == 1 || !/^start/'",
                              settings[_i]),
                     whole);
}
END_TEST

/* Of each window's lines, those of the later run stand. */
START_TEST(a_window_that_gets_more_rows_is_printed_again)
{
    write_stream();
    split_after(333);
    shell_ok("weir estimate all.csv --rate 0.1 %s > whole", settings[_i]);
    shell_ok(
        "for part in first rest; do weir estimate $part.csv --rate 0.1 %s --state s > $part || "
        "exit; done",
        settings[_i]);
    ck_assert_str_eq(
        shell_ok("from=$(sed -n 2p rest | cut -d, -f1); "
                 "awk -F, -v from=$from 'NR == 1 || $1 < from' first; tail -n +2 rest"),
        read_file("whole"));
}
END_TEST

START_TEST(rows_that_were_read_before_count_once)
{
    write_stream();
    split_after(300);
    const char *sum = "weir estimate --query sum --window 2s --rate 0.1";
    const char *whole = shell_ok("%s all.csv", sum);
    shell_ok("%s first.csv --state s > out; cp s before", sum);
    shell_ok("sed '100s/,[0-9]*,p/,12345,p/' all.csv > edited.csv");
    assert_refused("its first 300 rows differ", "%s edited.csv --state s", sum);
    shell_ok(
        "cmp s before; for input in first.csv /dev/null all.csv all.csv; do %s $input --state s "
        "| tail -n +2; done >> out",
        sum);
    ck_assert_str_eq(read_file("out"), whole);
}
END_TEST

/* The signal comes while the run waits on its pipe, with half a row read. */
START_TEST(a_run_that_is_stopped_goes_on_where_it_was)
{
    write_stream();
    split_after(301);
    const char *sum = "weir estimate --query sum --window 2s --rate 0.1";
    ck_assert_str_eq(
        shell_ok("mkfifo in out; %s --state s < in > out & run=$!; exec 3> in 4< out; "
                 "{ cat first.csv; printf 30.1,7; } >&3; head -n 16 <&4; kill $run; wait $run; "
                 "test $? = 143 && %s rest.csv --state s | tail -n +2",
                 sum, sum),
        shell_ok("%s all.csv", sum));
}
END_TEST

START_TEST(a_stray_waits_in_the_state_for_its_window)
{
    write_file("a.csv", "time,value\n0,1\n1,1\n3600,100\n2,1\n3,1\n");
    write_file("b.csv", "time,value\n3601,1\n");
    const char *sum = "--query sum --window 1m --rate 1 --state s";
    ck_assert_uint_eq(run_estimate("a.csv %s", sum).count, 1);
    printed later = run_estimate("b.csv %s", sum);
    ck_assert(later.count == 60 && later.lines[59].raw == 101);
}
END_TEST

START_TEST(a_state_is_never_lost_or_misread)
{
    write_stream();
    split_after(300);
    const char *start = "weir estimate rest.csv --rate 0.1 --state";
    shell_ok("weir estimate first.csv --rate 0.1 --state s --query sum --window 2s; cp s before; "
             "head -c 100 s > cut; cp all.csv mine; { cat rest.csv; echo 70,x,p,1,1; } > bad.csv");
    assert_refused("saved with the option --window 2s", "%s s --query sum --window 3s", start);
    assert_refused("another --query", "%s s --query avg --window 2s", start);
    assert_refused("another --method", "%s s --query sum --window 2s --method raw", start);
    assert_refused("no --group-by", "%s s --query sum --window 2s --group-by port", start);
    assert_refused("no --value", "%s s --query sum --window 2s --value k", start);
    assert_refused("no --time", "%s s --query sum --window 2s --time pool", start);
    assert_refused("standard output", "%s s --query sum --window 2s > /dev/full", start);
    assert_refused("bad.csv:302",
                   "weir estimate bad.csv --rate 0.1 --state s --query sum --window 2s");
    assert_refused("cut short", "%s cut --query sum --window 2s", start);
    assert_refused("not a state", "%s mine --query sum --window 2s", start);
    assert_refused("not a plain file", "%s . --query sum --window 2s", start);
    assert_refused("limit of 2 GB", "truncate -s 3G huge; %s huge --query sum --window 2s", start);
    shell_ok("cmp s before && cmp mine all.csv && %s s --query sum --window 2000ms", start);
}
END_TEST

/* The first run holds the state until its pipe closes, which is after the second has begun to wait.
 */
START_TEST(a_second_run_waits_for_the_first)
{
    write_stream();
    split_after(300);
    const char *sum = "weir estimate --query sum --window 2s --rate 0.1";
    ck_assert_str_eq(
        shell_ok(
            "mkfifo in out err; %s --state s < in > out & exec 3> in 4< out; cat first.csv >&3; "
            "read -r header <&4; %s rest.csv --state s > later 2> err 3>&- & exec 5< err; "
            "read -r note <&5; exec 3>&-; cat <&4; wait; tail -n +2 later; "
            "test ! -e .s.weir-lock && echo $note | grep -q 'waiting for it'",
            sum, sum),
        shell_ok("%s all.csv | tail -n +2", sum));
}
END_TEST

/* Release 1.1 wrote these from the first 93 rows, and they are never rewritten. A later release may
 * mend a method, so only the columns up to the raw answer are compared. */
START_TEST(a_state_of_release_1_1_goes_on)
{
    write_stream();
    char fixture[64];
    snprintf(fixture, sizeof fixture, "\"$PROJECT/bench/tests/fixtures/estimate-%d.state\"", _i);
    split_after(93);
    if (getenv("WEIR_ADD_FIXTURES"))
        shell_ok("test -e %s || weir estimate first.csv --rate 0.1 %s --state %s", fixture,
                 settings[_i], fixture);
    shell_ok("cp %s s", fixture);
    const char *run = "weir estimate all.csv --rate 0.1",
               *columns = "awk -F, 'NR > 1 && $2 > 9 && $4' | cut -d, -f1-6";
    shell_result resumed = shell("%s %s --state s | %s", run, settings[_i], columns);
    assert_contains(resumed.err, "passed over the first 93 rows");
    ck_assert_str_eq(resumed.out, shell_ok("%s %s | %s", run, settings[_i], columns));
}
END_TEST

START_TEST(a_shorter_input_is_not_passed_over_in_silence)
{
    write_stream();
    split_after(300);
    const char *sum = "weir estimate --query sum --window 2s --rate 0.1 --state s";
    shell_ok("%s all.csv; cp s before", sum);
    assert_contains(shell("%s first.csv", sum).err, "passed over all 300 rows");
    shell_ok("cmp s before");
    ck_assert_ptr_null(strstr(shell("%s /dev/null", sum).err, "passed over"));
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_state_of_release_1_1_goes_on, LENGTH(settings));
    ADD_TESTS(a_shorter_input_is_not_passed_over_in_silence, a_second_run_waits_for_the_first);
    ADD_TESTS(rows_that_were_read_before_count_once, a_run_that_is_stopped_goes_on_where_it_was,
              a_stray_waits_in_the_state_for_its_window, a_state_is_never_lost_or_misread);
    /* A count of arrivals leaves the last window's edge to a guess, which later rows would mend. */
    ADD_LOOP_TEST(two_runs_that_meet_at_an_edge_print_what_one_does, LENGTH(settings) - 1);
    ADD_LOOP_TEST(a_window_that_gets_more_rows_is_printed_again, LENGTH(settings));
}
