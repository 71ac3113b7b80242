/* What a request may ask of a source beside its values: filters, groups and exact integers. */
#include "tests/reading.h"
#include "tests/sources.h"

#include <stdlib.h>
#include <string.h>

/* Each tuple as VALUE, + or - for the filter, and its group's name. */
static const char *spell_tuples(const char *config, const char *filter, const char *group_by)
{
    static text words;
    source_request request = {.time = ROLE_REQUIRED,
                              .value = ROLE_REQUIRED,
                              .filter = parse_node(filter),
                              .group_by = parse_node(group_by)};
    failure why;
    source *stream = open_source(config, NULL, request);
    ck_assert(source_stage(stream, &why));
    source_reader *reader = source_read(stream, 0, &why);
    words.length = 0;
    for (batch next; source_next(reader, &next, &why) && next.count;)
        for (size_t i = 0; i < next.count; i++)
            text_printf(&words, "%g%c%s ", next.values[0][i], "-+"[next.passes[i]],
                        source_group_name(stream, next.group[i]));
    source_close(reader);
    source_unstage(stream);
    return text_string(&words);
}

START_TEST(a_filter_drops_nothing_and_groups_have_names)
{
    write_file("a.csv", "time,value,port,host,tag\n"
                        "5,1,80,2001:DB8:0::1,a|b\n"
                        "1,2,,12.0,c\n"
                        "2,9,80,12,skip\n"
                        "3,3,81,12,c\n"
                        "4,9,80,,c\n"
                        "4,4,80,2001:db8::1,a|b\n");
    const char *config = "{file: a.csv, where: tag != skip}";
    ck_assert_str_eq(spell_tuples(config, "port = 80", "host"),
                     "2-12 3-12 4+2001:db8::1 1+2001:db8::1 ");
    ck_assert_str_eq(spell_tuples(config, "port != 80", "[host, tag]"),
                     "2-12|c 3+12|c 4-2001:db8::1|a\\|b 1-2001:db8::1|a\\|b ");
}
END_TEST

START_TEST(generated_streams_have_them_too)
{
    const char *config = "{generate: {tuples: 3, values: constant, keys: distinct, columns: "
                         "{port: {type: constant, value: 80}, share: uniform}}}";
    ck_assert_str_eq(spell_tuples(config, "key >= 1", "[key, port]"), "1-0|80 1+1|80 1+2|80 ");
    source_request grouped = {.value = ROLE_REQUIRED, .group_by = parse_node("[key, side]")};
    source *stream =
        open_source("{generate: {tuples: 99, values: uniform, keys: {type: zipf, n: 7}, "
                    "columns: {side: {type: uniform, integer: true}}}}",
                    NULL, grouped);
    ck_assert_uint_eq(source_describe(stream)->groups, 14);
    assert_source_refused(
        "group_by needs whole numbers", config, NULL,
        (source_request){.value = ROLE_REQUIRED, .group_by = parse_node("share")});
}
END_TEST

static const struct {
    const char *first, *where;
    size_t kept;
} exact_tests[] = {
    {"1700000000000000000", "k <= 1700000000000000009", 10},
    {"1700000000000000000", "k > 1700000000000000009 and k < 1700000000000000012", 2},
    {"1700000000000000000", "k = 1700000000000000009", 1},
    {"1700000000000000000", "k <= 1.7e18", 1},
    {"-1700000000000000199", "k >= -1700000000000000009", 10},
    {"-1700000000000000199", "k != -1700000000000000009", 199},
    {"18446744073709551416", "k >= 18446744073709551614", 2},
    {"9007199254740990", "k <= 9007199254740992", 3},
};

START_TEST(long_integers_are_compared_exactly)
{
    shell_ok("$WEIR_PYTHON -S -c 'print(\"k\", *range(%s, %s + 200), sep=\"\\n\")' > a.csv;"
             "sed '1d; s/.*/{\"k\":&}/' a.csv > a.jsonl",
             exact_tests[_i].first, exact_tests[_i].first);
    ck_assert_uint_eq(read_source("file: a.csv, where: %s", exact_tests[_i].where).count,
                      exact_tests[_i].kept);
    ck_assert_uint_eq(read_source("file: a.jsonl, where: %s", exact_tests[_i].where).count,
                      exact_tests[_i].kept);
}
END_TEST

START_TEST(signed_and_unsigned_keys_differ)
{
    write_file("a.csv", "k\n-1\n18446744073709551615\n-2\n18446744073709551614\n1\n"
                        "-18446744073709551615\n-9223372036854775808\n9223372036854775808\n"
                        "12345678901234567890\n-1234567890123456789\n");
    reading got = read_source("file: a.csv, key: k");
    ck_assert_uint_eq(moments_of_keys(&got).distinct, 10);
    /* These are the keys in the sketches that release 1.0 saved. */
    ck_assert(got.key[0] == UINT64_MAX && got.key[8] == UINT64_C(12345678901234567890) &&
              got.key[9] == (uint64_t)-1234567890123456789);
    ck_assert_uint_eq(read_source("file: a.csv, where: k = 18446744073709551615").count, 1);
}
END_TEST

static batch first_exact_batch(const char *config, source_facts *facts)
{
    static source_reader *reader;
    failure why;
    batch first;
    source *stream =
        open_source(config, NULL, (source_request){.value = ROLE_REQUIRED, .exact_value = true});
    *facts = *source_describe(stream);
    source_close(reader);
    reader = source_read(stream, 0, &why);
    ck_assert(source_next(reader, &first, &why));
    return first;
}

START_TEST(a_value_may_be_an_exact_integer_or_a_date)
{
    source_facts facts;
    write_file("a.csv", "n,when\nNA,NA\n18446744073709551615,1970-01-02\n"
                        "-9007199254740993,2001-09-09T01:46:40.5Z\n0.1,1970-01-01\n");
    batch got = first_exact_batch("{file: a.csv, value: n}", &facts);
    ck_assert(got.values[0][0] == 0x1p64 && got.remainder[0] == -1 && got.values[0][1] == -0x1p53 &&
              got.remainder[1] == -1 && got.remainder[2] == 0 && !facts.value_has_dates);
    got = first_exact_batch("{file: a.csv, value: when}", &facts);
    ck_assert(got.values[0][0] == 86400 && got.values[0][1] == 1e9 + 0.5 && facts.value_has_dates);
}
END_TEST

START_TEST(a_time_far_from_the_rest_is_named)
{
    shell_ok("(echo time,value; seq -f %%.0f,1 1700000000 600 1700600000) > a.csv");
    write_file("a.yaml", "{kind: shedding, source: {file: a.csv}, window: {time: 1d}, query: sum}");
    ck_assert_ptr_null(strstr(shell("weir plan a.yaml").err, "far from"));
    shell_ok("printf '1068848000,1\\n1068848001,1\\n1900000000,1\\n' >> a.csv");
    assert_contains(shell("weir plan a.yaml").err,
                    "3 of the 1004 times lie far from the rest, such as 2003-11-14T22:13:20 "
                    "(1068848000 s). The rest run from 2023-11-14T22:13:20");
}
END_TEST

START_TEST(the_catalog_knows_what_its_sources_read)
{
    write_file("dates.csv", "time,value\n1990-01-01,1\n");
    write_file("seconds.csv", "time,value\n5,1\n");
    source_request request = {.time = ROLE_REQUIRED, .value = ROLE_REQUIRED};
    const config_node *dated = parse_node("{file: dates.csv, zone: Asia/Tokyo}");
    failure why;
    catalog *files = catalog_create(".");
    ck_assert(source_open(files, dated, NULL, &request, &why));
    ck_assert_str_eq(catalog_date_zone(files), "Asia/Tokyo");
    uint64_t digest = catalog_take_digest(files);
    ck_assert(digest && !catalog_take_digest(files));
    ck_assert(source_open(files, parse_node("{file: seconds.csv}"), NULL, &request, &why));
    ck_assert(!catalog_date_zone(files) && catalog_take_digest(files) != digest);
    ck_assert(source_open(files, dated, NULL, &request, &why) &&
              catalog_take_digest(files) == digest);
    catalog_destroy(files);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(long_integers_are_compared_exactly, LENGTH(exact_tests));
    ADD_TESTS(a_filter_drops_nothing_and_groups_have_names, generated_streams_have_them_too,
              signed_and_unsigned_keys_differ, a_value_may_be_an_exact_integer_or_a_date,
              a_time_far_from_the_rest_is_named, the_catalog_knows_what_its_sources_read);
}
