/* No command loses what a user has computed or added. */
#include "tests/program.h"
#include "util/files.h"

static const char config[] =
    "{kind: formula, sweep: {rate: [0.1, 0.2, 0.5]}, quick: {rate: 0.1}, title: First}";

#define RUN "weir run test.yaml --no-plots -o out.h5 "
#define EDIT(code) "$WEIR_PYTHON -c \"import h5py; f = h5py.File('out.h5', 'r+'); " code "\""

static void start(void)
{
    write_file("test.yaml", config);
    shell_ok(RUN "&& cp out.h5 first.h5");
}

START_TEST(a_smaller_run_first_moves_the_result_aside)
{
    start();
    assert_contains(shell(RUN "--quick").err, "moved it to out.h5.previous/1.h5");
    shell_ok("cmp first.h5 out.h5.previous/1.h5");
    assert_contains(shell(RUN).err, "reused 100% of the work");
    ck_assert_str_eq(shell_ok(RUN "'rate=[0.5, 0.3, 0.2, 0.1]' >/dev/null && ls out.h5.previous"),
                     "1.h5\n");
}
END_TEST

START_TEST(the_last_three_and_the_largest_are_kept)
{
    start();
    shell_ok("mkdir out.h5.previous && touch out.h5.previous/notes.txt");
    shell_ok("for n in 1 2 3 4 5 6; do " RUN "--quick tuples=$n || exit; done");
    ck_assert_str_eq(shell_ok("cmp first.h5 out.h5.previous/1.h5 && ls out.h5.previous | xargs"),
                     "1.h5 4.h5 5.h5 6.h5 notes.txt\n");
}
END_TEST

START_TEST(a_result_of_the_first_release_is_set_aside_by_run_and_merge)
{
    write_file("test.yaml", config);
    shell_ok("cp \"$PROJECT/bench/tests/fixtures/result-v1.h5\" old.h5 && cp old.h5 out.h5 && "
             "cp old.h5 all.h5 && " RUN "--shard 0/1 && weir merge out.h5 -o all.h5");
    shell_ok("cmp old.h5 out.h5.previous/1.h5 && cmp old.h5 all.h5.previous/1.h5");
}
END_TEST

START_TEST(what_a_user_added_is_no_damage_and_is_not_dropped)
{
    start();
    shell_ok(EDIT("f['mine'] = [[1, 2]]; f['notes/text'] = ['a', 'bc']; f.attrs['n'] = 7; "
                  "f['bounds/factor'].attrs['unit'] = 'none'; f['link'] = h5py.SoftLink('/mine')"));
    shell_ok("weir table out.h5 bounds && weir verify out.h5 && weir diff out.h5 first.h5");
    shell_ok(RUN "'rate=[0.1, 0.2, 0.5, 0.9]' && test ! -e out.h5.previous");
    shell_ok(EDIT("assert f['link'][0, 1] == 2 and f['notes/text'][1] == b'bc'; "
                  "assert f.attrs['n'] == 7 and f['bounds/factor'].attrs['unit'] == 'none'; "
                  "f['bounds/twice'] = 2 * f['bounds/factor'][:]; f['bounds/short'] = [1]"));
    assert_contains(shell(RUN "'rate=[0.1, 0.2, 0.5, 0.9]' title=Second").err, "up to date");
    shell_ok(
        "weir verify out.h5 && weir table out.h5 bounds | grep -q twice && cp out.h5 added.h5");

    /* A column of the user's would not fit other rows, so its file stays, however old. */
    shell_ok(RUN "'rate={from: 0.1, to: 0.9, steps: 9}' && for n in 1 2 3 4; do " RUN
                 "--quick tuples=$n || exit; done; cmp added.h5 out.h5.previous/1.h5");
}
END_TEST

START_TEST(a_result_with_a_note_of_the_users_is_never_pruned)
{
    start();
    shell_ok(RUN "--quick tuples=9 && " EDIT("f.attrs['mine'] = 'for the paper'"));
    shell_ok("cp out.h5 noted.h5 && for n in 1 2 3 4 5; do " RUN "--quick tuples=$n || exit; done");
    shell_ok("cmp noted.h5 out.h5.previous/2.h5 && test ! -e out.h5.previous/3.h5");
}
END_TEST

START_TEST(a_result_that_lacks_a_table_is_not_up_to_date)
{
    start();
    shell_ok(EDIT("del f['bounds']") " && " RUN "&& weir diff out.h5 first.h5");
}
END_TEST

START_TEST(a_closed_pipe_stops_neither_the_run_nor_its_figures)
{
    write_file("test.yaml", config);
    shell_ok("mkfifo pipe && exec 3<>pipe 4>pipe 3<&- && weir run test.yaml "
             "'figures={f: {x: rate, y: factor, series: bound}}' >&4 2>&4");
    ck_assert(file_exists("plots/test/f.pdf"));
}
END_TEST

START_TEST(an_interrupted_generate_leaves_no_draft)
{
    write_file("long.yaml", "source: {generate: {tuples: 1e10, values: lognormal}}");
    const char *interrupt =
        "weir generate long.yaml -o out/long.csv & "
        "until ls -A out 2>/dev/null | grep -q draft; do sleep 0.01; done; kill";
    ck_assert_str_eq(shell_ok("%s -TERM $!; wait; ls -A out", interrupt), "");
    assert_contains(shell_ok("%s -KILL $!; wait; ls -A out", interrupt), "draft");
    ck_assert_str_eq(
        shell_ok("weir generate long.yaml source.generate.tuples=5 -o out/long.csv && ls -A out"),
        "long.csv\n");
}
END_TEST

static const char many_windows[] =
    "{kind: shedding, source: {generate: {tuples: 1e11, values: lognormal}}, query: sum, "
    "window: {tuples: 1e4}, sweep: {rate: {from: 0.01, to: 1, steps: 100}}}";

START_TEST(a_run_that_cannot_fit_is_refused_with_the_mend)
{
    write_file("test.yaml", many_windows);
    assert_refused("`answers: first` or `answers: none`", RUN "answers=all trials=1e4");
    assert_contains(shell_ok("weir plan test.yaml"), "\nfile: about 1");
#ifndef WEIR_NO_JEMALLOC /* the sanitizers need all of the address space */
    assert_refused("of memory, and may have 410 MB; use fewer", "ulimit -v 400000; " RUN);
    assert_refused("give -j 2",
                   "ulimit -v 2000000; " RUN "-j 16 'sweep.seed={from: 1, to: 16, steps: 16}'");
#endif
    ck_assert_str_eq(shell_ok("ls"), "test.yaml\n");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_smaller_run_first_moves_the_result_aside, the_last_three_and_the_largest_are_kept,
              a_result_of_the_first_release_is_set_aside_by_run_and_merge,
              what_a_user_added_is_no_damage_and_is_not_dropped,
              a_result_with_a_note_of_the_users_is_never_pruned,
              a_result_that_lacks_a_table_is_not_up_to_date,
              a_closed_pipe_stops_neither_the_run_nor_its_figures,
              an_interrupted_generate_leaves_no_draft,
              a_run_that_cannot_fit_is_refused_with_the_mend);
}
