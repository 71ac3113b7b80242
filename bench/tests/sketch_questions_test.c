/* Times, ranges, quantiles, large whole numbers, shares and flows, by `weir sketch` and in sweeps.
 */
#include "internal/hash.h"
#include "store/sketch_file_ranks.h"
#include "tests/program.h"

#include <stdlib.h>
#include <string.h>

/* The columns `threshold` and `estimate`, with a blank between the rows. */
static const char *replies(const char *arguments)
{
    return shell_ok(
        "weir sketch query %s > replies && tail -n +2 replies | cut -d, -f2,3 | tr '\\n' ' '",
        arguments);
}

#define HOURS_CSV                                                                                  \
    "when,ms,who\n2020-03-04T10:00,1583316000000,a\n2020-03-04T11:00,1583319600000,b\n2020-03-"    \
    "04T11:30,1583321400000,c\n2020-03-04T12:00,1583323200000,b\n"
#define BUILD_HOURS "weir sketch build hours.csv --query f0 --key who --predicate at_least "

START_TEST(the_last_stretch_of_time_is_chosen_at_query_time)
{
    write_file("hours.csv", HOURS_CSV);
    shell_ok(BUILD_HOURS "--value when -o a.sketch && " BUILD_HOURS
                         "--value ms --time-unit ms -o ms.sketch && " BUILD_HOURS
                         "--value ms -o bare.sketch && " BUILD_HOURS
                         "--value when --zone Asia/Tokyo -o tokyo.sketch");
    ck_assert_str_eq(
        replies("a.sketch 'max - 1h' max-29m 2h 2020-03-04T11:31 '2020-03-04 + 2*5h + 1s' "
                "2020-03-04T11:00+01:00"),
        "1583319600,2 1583321460,1 1583316000,3 1583321460,1 1583316001,2 1583316000,3 ");
    ck_assert_str_eq(replies("ms.sketch 'max - 1h' 2020-03-04T12:00"),
                     "1583319600000,2 1583323200000,1 ");
    ck_assert_str_eq(replies("tokyo.sketch 2020-03-04T12:00"), "1583290800,1 ");
    assert_refused("--time-unit", "weir sketch query bare.sketch 'max - 1h'");
    assert_refused("is not a threshold", "weir sketch query a.sketch 01-02-2020");
    assert_refused("is not a threshold", "weir sketch query a.sketch 'max -'");
    assert_refused("different units", "weir sketch merge a.sketch ms.sketch -o both.sketch");

    shell_ok("printf 'value\\n0.1\\n0.3\\n' | weir sketch build --query count -o waits.sketch");
    ck_assert_str_eq(replies("waits.sketch 200ms 1e-1"), "0.2,1 0.1,1 ");
}
END_TEST

START_TEST(a_range_has_two_ends)
{
    shell_ok("seq 20 | awk '{ print $1 %% 4, $1 }' > t.txt && weir sketch build t.txt --query f0 "
             "--key 1 --value 2 --predicate between -o f0.sketch &&"
             "weir sketch build t.txt --query f2 --key 1 --value 2 -o f2.sketch && weir sketch "
             "build t.txt --query f0 --key 1 --value 2 -o ads.sketch");
    ck_assert_str_eq(replies("f0.sketch 3..5 19.. ..1.5 'min..p10'"),
                     "3..5,3 19..,2 ..1.5,1 1..3,3 ");
    ck_assert_str_eq(replies("f2.sketch 3..7"), "3..7,7 ");
    assert_refused("LOW..HIGH", "weir sketch query f0.sketch 3");
    assert_refused("low end is above", "weir sketch query f0.sketch 5..3");
    assert_refused("predicate between", "weir sketch query ads.sketch 3..5");

    const result *found =
        run_config("{kind: correlated, trials: 1, query: f2, predicate: between, thresholds: "
                   "[3..7, 7..7, 30..40, -5..20], source: {file: t.txt, key: 1, value: 2}}",
                   "");
    const double exact[] = {7, 1, 0, 100}, starts[] = {3, 7, 30, -5};
    ck_assert_mem_eq(select_numbers(found, "answers", "exact", "method=bins").values, exact,
                     sizeof exact);
    ck_assert_mem_eq(select_numbers(found, "answers", "estimate", "method=exact").values, exact,
                     sizeof exact);
    ck_assert_mem_eq(select_numbers(found, "answers", "threshold_low", "method=tree").values,
                     starts, sizeof starts);
    assert_refused("predicate: between", "weir run test.yaml predicate=at_most");
    assert_refused("one threshold", "weir run test.yaml methods=[multilevel]");
}
END_TEST

/* Value i of 40000 is 1.6e9 + i, in two shards that interleave. */
START_TEST(quantiles_of_large_values_are_right_in_rank)
{
    shell_ok("for half in 1 2; do seq $((1600000000 + half)) 2 1600040000 | weir sketch build "
             "--query count --value 1 -o $half.sketch; done && weir sketch merge 1.sketch 2.sketch "
             "-o both.sketch");
    const char *next = replies("both.sketch min p10 median p90 p99 max");
    static const double levels[] = {0, 0.1, 0.5, 0.9, 0.99, 1};
    for (size_t i = 0; i < LENGTH(levels); i++, next = strchr(next, ' ') + 1)
        ck_assert_double_le(fabs((strtod(next, NULL) - 1.6e9) / 40000 - levels[i]),
                            i % 5 ? 0.0051 : 1e-4);
}
END_TEST

/* Rounds: random, rising, falling and tied values, merged from shards of very unequal sizes. */
START_TEST(a_summary_of_ranks_keeps_its_bound_through_merges)
{
    enum {
        COUNT = 60000,
        RANGE = 1 << 20
    };
    static uint64_t codes[COUNT], up_to[RANGE + 1];
    for (uint64_t i = 0; i < COUNT; i++) {
        uint64_t any = weir_mix(i + 1) % RANGE;
        codes[i] = _i == 0   ? any
                   : _i == 1 ? i
                   : _i == 2 ? COUNT - i
                   : any % 3 ? any % 2 * 1000
                             : any;
        up_to[codes[i] + 1]++;
    }
    for (size_t code = 0; code < RANGE; code++)
        up_to[code + 1] += up_to[code];
    rank_summary all = {0};
    for (size_t done = 0, size = 1; done < COUNT; done += size, size = size * 7 % 2999) {
        rank_summary shard = {0};
        size = size < COUNT - done ? size : COUNT - done;
        rank_summary_add(&shard, codes + done, size);
        rank_summary_merge(&all, &shard);
        rank_summary_free(&shard);
    }
    ck_assert(all.total == COUNT && all.count < 2000);
    for (uint64_t rank = 1; rank <= COUNT; rank += 97) {
        uint64_t code = rank_summary_code(&all, rank), other = weir_mix(rank) % RANGE;
        ck_assert(up_to[code] < rank + COUNT / 400 && up_to[code + 1] + COUNT / 400 >= rank);
        ck_assert(rank_summary_vouches(&all, code, rank));
        if (rank_summary_vouches(&all, other, rank))
            ck_assert(up_to[other] < rank + COUNT / 200 && up_to[other + 1] + COUNT / 200 >= rank);
    }
    rank_summary_free(&all);
}
END_TEST

#define WRITE_LARGE "(echo k; seq 1700000000000000000 1700000000000000999) > large.csv && "

START_TEST(whole_numbers_above_2_to_the_53_are_exact_or_refused)
{
    shell_ok(WRITE_LARGE "for type in real int uint; do weir sketch build large.csv --query count "
                         "--method exact --value k --value-type $type -o $type.sketch; done");
    assert_refused("--value-type int", "weir sketch query real.sketch 1700000000000000009");
    assert_refused("--value-type int", "weir sketch query real.sketch 1.7e18");
    ck_assert_str_eq(replies("int.sketch 1700000000000000009 max 'min + 9.5' 1e30 -1e30"),
                     "1700000000000000009,10 1700000000000000999,1000 1700000000000000009,10 "
                     "1000000000000000019884624838656,1000 -1000000000000000019884624838656,0 ");
    ck_assert_str_eq(replies("uint.sketch -1 1700000000000000009..1700000000000000010"),
                     "-1,0 1700000000000000009..1700000000000000010,2 ");
    assert_refused(
        ":2: the value 0.5",
        "printf 'value\\n0.5\\n' | weir sketch build --query count --value-type int -o a.sketch");

    /* These values are doubles, and the threshold lies just under the second. */
    shell_ok("printf 'value\\n9007199254740992\\n9007199254740996\\n' | weir sketch build --query "
             "count -o even.sketch");
    assert_contains(replies("even.sketch 9007199254740995"), ",1 ");

    write_file("large.yaml", "{kind: correlated, query: count, thresholds: [1700000000000000009], "
                             "source: {file: large.csv, value: k}}");
    assert_refused("2^53", "weir run large.yaml");
}
END_TEST

START_TEST(an_empty_file_gives_an_empty_sketch_that_merges)
{
    write_file("empty.csv", "");
    write_file("header.csv", "k,value\n");
    write_file("full.csv", "k,value\na,1\nb,2\nb,3\n");
    shell_ok("for name in empty header full; do weir sketch build $name.csv --query f0 --key k -o "
             "$name.sketch || exit; done && weir sketch merge empty.sketch full.sketch "
             "header.sketch -o all.sketch");
    ck_assert_str_eq(replies("all.sketch median"), "2,2 ");
    ck_assert_str_eq(replies("empty.sketch 5"), "5,0 ");
    assert_refused("is empty", "weir sketch query header.sketch median");
}
END_TEST

#define VISITS_CSV "who,value\nann,1\nbob,2\n\"=c, d\",3\nann,4\nann,5\nbob,6\neve,7\nann,8\n"

START_TEST(heavy_hitters_are_listed_by_name_and_rarity_is_a_share)
{
    write_file("visits.csv", VISITS_CSV);
    shell_ok(
        "weir sketch build visits.csv --query '{type: heavy_hitters, share: 0.25}' --key who -o "
        "a.sketch && cp a.sketch b.sketch && weir sketch merge a.sketch b.sketch -o both.sketch &&"
        "weir sketch build visits.csv --query rarity --key who -o rare.sketch");
    ck_assert_str_eq(shell_ok("weir sketch query both.sketch 0 4 max | sort"),
                     "4,4,0.25,0.25,0.25,\"'=c, "
                     "d\"\n4,4,0.25,0.25,0.25,bob\n4,4,0.5,0.5,0.5,ann\nexpression,threshold,"
                     "estimate,low,high,key\nmax,8,0.25,0.25,0.25,bob\nmax,8,0.5,0.5,0.5,ann\n");
    ck_assert_str_eq(replies("rare.sketch 0 3 max"), "0,0 3,1 8,0.5 ");
}
END_TEST

START_TEST(sweeps_score_shares_additively)
{
    write_file("visits.csv", VISITS_CSV);
    const result *found = run_config("{kind: correlated, trials: 1, query: rarity, thresholds: [0, "
                                     "3, 8], source: {file: visits.csv, key: who}}",
                                     "");
    ck_assert_mem_eq(select_numbers(found, "answers", "exact", "method=ads").values,
                     ((double[]){0, 1, 0.5}), 3 * sizeof(double));

    found = run_config("{kind: correlated, trials: 10, query: {type: heavy_hitters, share: 0.02}, "
                       "sweep: {epsilon: 0.05}, thresholds: [10, 300, 1000],"
                       " methods: [exact, sampler, {type: sampler, label: tiny, sample: 16}],"
                       " source: {generate: {tuples: 10000, keys: {type: zipf, n: 2000, exponent: "
                       "1}, values: {type: uniform, min: 0, max: 1000}}}}",
                       "");
    static const char *const metrics[] = {"missed_keys", "false_keys", "share_exceed", "exceed"};
    for (size_t i = 0; i < LENGTH(metrics); i++) {
        ck_assert_double_eq(summary_mean(found, "method=exact,metric=%s", metrics[i]), 0);
        ck_assert_double_le(summary_mean(found, "method=sampler,metric=%s", metrics[i]), 0.05);
        ck_assert_double_gt(summary_mean(found, "method=tiny,metric=%s", metrics[i]), 0.05);
    }
    ck_assert_double_le(summary_mean(found, "method=exact,metric=share_error"), 1e-15);
    assert_refused("the rate must be 1", "weir run test.yaml sweep.rate=0.5");
}
END_TEST

/* By source and port: a/1 has 3 and, after a silence, 40; a/2 has 500; b/1 has 7000. */
#define PACKETS_CSV                                                                                \
    "time,src,port,size\n0,a,1,1\n1,a,2,100\n2,b,1,7000\n3,a,1,2\n4,a,2,400\n1000,a,1,40\n"
#define BUILD_FLOWS                                                                                \
    "weir sketch build packets.csv --value size --flow src,port --query count --method exact "

START_TEST(packets_add_up_into_flows)
{
    write_file("packets.csv", PACKETS_CSV);
    shell_ok(BUILD_FLOWS "-o a.sketch && " BUILD_FLOWS "--flow-timeout 1h -o long.sketch");
    ck_assert_str_eq(replies("a.sketch min 39 40 499 500 max"),
                     "3,1 39,1 40,2 499,2 500,3 7000,4 ");
    ck_assert_str_eq(replies("long.sketch min max"), "43,1 7000,3 ");
    assert_contains(shell(BUILD_FLOWS "--max-flows 2 -o few.sketch").err, "3 were ended early");
    ck_assert_str_eq(replies("few.sketch min max"), "1,1 7000,6 ");
    assert_contains(
        shell("printf 'time,id,value\\n0,a,1\\n60,a,1\\n121,a,1\\n' | weir sketch build "
              "--flow id --flow-timeout 1m --query count -o edge.sketch")
            .err,
        " 2 flows");
    assert_refused("flow", BUILD_FLOWS "--flow-timeout 0s -o a.sketch");
    assert_refused("weight", BUILD_FLOWS "--weight size -o a.sketch");

    const result *found = run_config(
        "{kind: correlated, trials: 1, query: f0, predicate: at_least, thresholds: [450, 501], "
        "source: {file: packets.csv, key: src, value: size, flow: [src, port]}}",
        "");
    const double *exact = select_numbers(found, "answers", "exact", "method=ads").values;
    ck_assert(exact[0] == 2 && exact[1] == 1);
}
END_TEST

START_TEST(a_flow_needs_a_value)
{
    write_file("packets.csv", PACKETS_CSV);
    write_file("c.yaml", "source: {file: packets.csv, flow: src}\n");
    assert_refused("value is not set", "weir generate c.yaml");
    shell_ok("sed -i s/size/value/ packets.csv");
    assert_contains(shell_ok("weir generate c.yaml"), ",503\n");
    assert_refused("this run does not read it",
                   "weir run c.yaml kind=shedding query=count window.tuples=1 sweep.rate=0.5");
}
END_TEST

#define RUN_FLOWS(range) "weir run c.yaml --no-plots 'bounds=[{type: hoeffding, " range "}]'"

/* The rows hold 1 to 4, and the flows 3 and 7. */
START_TEST(a_declared_range_holds_for_flows_and_not_for_rows)
{
    write_file("packets.csv", "id,value\na,1\na,2\nb,3\nb,4\n");
    write_file("c.yaml", "{kind: shedding, source: {file: packets.csv, flow: id}, query: sum, "
                         "window: {tuples: 1}, warmup: 0, trials: 2, sweep: {rate: 0.5}}");
    assert_refused("in a flow: the value 7 is outside the range from 0 to 4",
                   RUN_FLOWS("min: 0, max: 4"));
    shell_ok(RUN_FLOWS("min: 3, max: 7"));
}
END_TEST

/* More flows than one batch holds, whose packets interleave. */
START_TEST(many_flows_lose_no_packet)
{
    shell_ok("seq 0 209999 | awk '{ print $1 %% 70000, 1 }' > packets.txt && weir sketch build "
             "packets.txt --flow 1 --value 2 --query count -o a.sketch &&"
             "weir sketch build packets.txt --flow 1 --value 2 --max-flows 5000 --query count -o "
             "few.sketch");
    ck_assert_str_eq(replies("a.sketch min max"), "3,70000 3,70000 ");
    ck_assert_str_eq(replies("few.sketch max"), "1,210000 ");
}
END_TEST

START_TEST(the_sources_of_large_flows_in_a_real_capture)
{
    const char *build = "weir sketch build $WEIR_TEST_DATA/captures/wan-87s.tcp.gz --query f0 "
                        "--key src --value bytes --predicate at_least --method exact";
    shell_ok("%s -o packets.sketch && %s --flow src,dst,src_port,dst_port -o flows.sketch", build,
             build);
    assert_contains(replies("flows.sketch 10*median"), ",34 ");
    assert_contains(replies("packets.sketch 10*median"), ",177 ");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_last_stretch_of_time_is_chosen_at_query_time, a_range_has_two_ends,
              quantiles_of_large_values_are_right_in_rank,
              whole_numbers_above_2_to_the_53_are_exact_or_refused,
              an_empty_file_gives_an_empty_sketch_that_merges,
              heavy_hitters_are_listed_by_name_and_rarity_is_a_share,
              sweeps_score_shares_additively, packets_add_up_into_flows, many_flows_lose_no_packet,
              a_flow_needs_a_value, a_declared_range_holds_for_flows_and_not_for_rows);
    ADD_LOOP_TEST(a_summary_of_ranks_keeps_its_bound_through_merges, 4);
    ADD_DATA_TESTS(the_sources_of_large_flows_in_a_real_capture);
}
