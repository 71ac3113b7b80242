#include "tests/program.h"

#include <stdlib.h>
#include <string.h>

#define BUILD_HOSTS                                                                                \
    "weir sketch build $PROJECT/bench/tests/fixtures/hosts.csv --query f0 --key host --value "     \
    "length --predicate at_least"

static double estimate_of(const char *sketch, const char *threshold)
{
    return strtod(shell_ok("weir sketch query %s %s | tail -n 1 | cut -d, -f3", sketch, threshold),
                  NULL);
}

/* hosts.sketch was made by BUILD_HOSTS in release 1.0.0, and is never made again. Merging it with
 * a new one adds no key only if text and addresses still hash as they did. */
START_TEST(a_sketch_of_the_first_release_still_opens_and_merges)
{
    shell_ok(BUILD_HOSTS " -o new.sketch && weir sketch merge new.sketch "
                         "$PROJECT/bench/tests/fixtures/hosts.sketch -o both.sketch");
    ck_assert_str_eq(
        shell_ok("weir sketch query both.sketch min median '10 * median' p50*0.5 max 1e4 -2*P0"),
        "expression,threshold,estimate,low,high\n"
        "min,40,7,7,7\nmedian,100,4,4,4\n10 * median,1000,2,2,2\np50*0.5,50,6,6,6\n"
        "max,1500,2,2,2\n1e4,10000,0,0,0\n\"'-2*P0\",-80,7,7,7\n");
}
END_TEST

/* hosts-hitters.sketch is of file version 2, and is never made again. */
START_TEST(a_sketch_with_ranks_and_names_still_opens_and_merges)
{
    shell_ok("weir sketch build $PROJECT/bench/tests/fixtures/hosts.csv --query '{type: "
             "heavy_hitters, share: 0.2}' --key host --value length -o new.sketch &&"
             "weir sketch merge $PROJECT/bench/tests/fixtures/hosts-hitters.sketch new.sketch -o "
             "both.sketch");
    const char *old =
        shell_ok("weir sketch query $PROJECT/bench/tests/fixtures/hosts-hitters.sketch median max");
    assert_contains(old, "median,100,");
    ck_assert_str_eq(old, shell_ok("weir sketch query new.sketch median max"));
    ck_assert_str_eq(old, shell_ok("weir sketch query both.sketch median max"));
}
END_TEST

/* Key i % 500 has the value i, for i from 1 to 20000. */
START_TEST(merged_halves_answer_within_epsilon)
{
    static const struct {
        const char *query;
        double exact; /* over the values up to 10000 */
    } cases[] = {
        {"count", 10000},
        {"sum --weight 2", 50005000},
        {"f0 --key 1", 500},
        {"f0 --key 1,2 --method grid", 10000},
        {"f2 --key 1", 500 * 20 * 20},
        {"'{type: fk, k: 3}' --key 1 --method exact", 500 * 20 * 20 * 20},
    };
    for (int half = 1; half <= 2; half++)
        shell_ok("seq %d 2 20000 | awk '{ print $1 %% 500, $1 }' | weir sketch build --value 2 "
                 "--query %s --delta 0.001 -o %d.sketch",
                 half, cases[_i].query, half);
    shell_ok("weir sketch merge 1.sketch 2.sketch -o both.sketch");
    assert_near(estimate_of("both.sketch", "10000"), cases[_i].exact, 0.1);
}
END_TEST

START_TEST(only_a_sketch_that_is_no_input_is_replaced)
{
    write_file("notes.txt", "precious\n");
    write_file("bad.csv", "value\n1\nmany\n");
    shell_ok(BUILD_HOSTS " -o a.sketch && " BUILD_HOSTS
                         " -o a.sketch && cp a.sketch copy && ln -s a.sketch link");
    assert_refused("notes.txt: it is not a sketch file, so weir will not replace it",
                   BUILD_HOSTS " -o notes.txt");
    assert_refused("it is an input", "weir sketch build bad.csv --query count -o ./bad.csv");
    assert_refused("it is an input", "weir sketch merge a.sketch copy -o link");
    assert_refused("bad.csv:3: 'many'", "weir sketch build bad.csv --query count -o a.sketch");
    assert_refused(
        "cannot write",
        "ulimit -f 1; seq 9999 | weir sketch build --query f0 --key 1 --value 1 -o a.sketch");
    shell_ok("cmp a.sketch copy");
    ck_assert_str_eq(read_file("notes.txt"), "precious\n");
}
END_TEST

START_TEST(faults_are_named)
{
    write_file("weights.csv", "k,value,w\n1,1,1\n1,NA,1\n2,2,-1\n");
    shell_ok(BUILD_HOSTS " -o a.sketch && " BUILD_HOSTS
                         " --seed 2 -o b.sketch && head -c -9 a.sketch > cut.sketch &&"
                         "sed 's/length/lenGth/' a.sketch > changed.sketch");
    assert_refused("seed", "weir sketch merge a.sketch b.sketch -o c.sketch");
    assert_refused("cut.sketch: ", "weir sketch query cut.sketch 1");
    assert_refused("checksum", "weir sketch query changed.sketch 1");
    assert_refused("weights.csv: it is not a sketch file", "weir sketch query weights.csv 1");
    assert_refused("'p101' is not a threshold", "weir sketch query a.sketch 1 p101");
    assert_refused("weights.csv:4: ",
                   "weir sketch build weights.csv --query f2 --key k --weight w -o c.sketch");
    assert_refused("key is not set", "weir sketch build weights.csv --query f0 -o c.sketch");

    assert_refused("limit",
                   "weir sketch build weights.csv --query f2 --key k --epsilon 1e-7 -o c.sketch");
    shell_ok("test ! -e c.sketch");
}
END_TEST

START_TEST(a_real_capture_has_its_known_sources)
{
    shell_ok("weir sketch build $WEIR_TEST_DATA/captures/wan-87s.pcap.gz --query f0 --key src "
             "--value length --epsilon 0.05 -o a.sketch");
    assert_near(estimate_of("a.sketch", "max"), 231, 0.05);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_sketch_of_the_first_release_still_opens_and_merges,
              a_sketch_with_ranks_and_names_still_opens_and_merges,
              only_a_sketch_that_is_no_input_is_replaced, faults_are_named);
    ADD_LOOP_TEST(merged_halves_answer_within_epsilon, 6);
    ADD_DATA_TESTS(a_real_capture_has_its_known_sources);
}
