/* Tables as people save them, and tables that must be refused. */
#include "tests/reading.h"

#include <stdlib.h>
#include <string.h>

/* Each holds the times 1 and 2 and the values 1500 and 2.5. */
static const struct {
    const char *keys, *content;
} same_tables[] = {
    {"value: v", "time,v\n1,1500\n2,2.5\n"},
    {"value: v", "\xef\xbb\xbfTime , V \r\n1,1500\r\n\r\n2,2.5"},
    {"value: v", "time,v\r1,1500\r   \r2,2.5\r"},
    {"value: v", "time;v\n1;1.500\n2;2,5\n;\n;\n"},
    {"value: v", "time;v\n1;1\u00a0500\n2;2,5\n"},
    {"value: v", "time\tnote\tv\n1\t5\" pipe\t1,500\n2\t\t2.5\n"},
    {"value: v", "time|v\n1|1'500\n2|25E-1\n"},
    {"value: v", "  time   v\n  1 \t 1.5e+03 \n  2   +2.50\n"},
    {"value: v", "\"time\" \"a note\" \"v\"\n1 \"x y\" 1500\n2  \"\"  2.5\n"},
    {"value: v",
     "\"time\",\"note\",\"v\"\n\"1\",\"a,\"\"b\"\"\n#c\n\",\"1,500.0\"\n2, \"\" ,2.5\n"},
    {"value: v", "sep=;\ntime;v\n1;1500\n2;2.5\n"},
    {"value: v", "v report\nExported,2020\n,\ntime,v\n1,1500\n2,2.5\n"},
    {"value: v", "v,,\n,,\ntime,v,note\n1,1500,a\n2,2.5,b\n"},
    {"value: v", "# it's \"v, by time\n# time v\n1 1500\n# \"so far\n#3 4\n2 2.5\n"},
    {"value: v", "# v here\ntime v\n1 1500\n2 2.5\n"},
    {"value: v", "time,v\n1,1500\n\xef\xbb\xbftime,v\n2,2.5\n"},
    {"value: v", "\ufeff\"time\",\"v\"\n1,1500\n\ufeff\"time\",\"v\"\n2,2.5\n"},
    {"value: v", "\ufeff# time v\n1 1500\n\ufeff# time v\n2 2.5\n"},
    {"time: 1, value: 2", "\ufeff1,1500\n\ufeff2,2.5\n"},
    {"time: 2, value: 3, where: 1 = a", "\ufeffa,1,1500\nb,1,7\n\ufeffa,2,2.5\n"},
    {"value: v", "time,v,\n1,1500,\n2,2.5\n"},
    {"value: v", "time,v\n1,1500,\n2,2.5,\n"},
    {"value: v", "#,time,v\n#7,1,1500\n#8,2,2.5\n"},
    {"value: v, key: word", ",time,word,v\n0,1,word,1500\n1,2,v,2.5\n"},
    {"value: v", "time,V,v\n1,0,1500\n2,0,2.5\n"},
    {"value: v", "time,v\n0,NA\n1,1500\nNaN,3\n5,\n6,#N/A\n2,2.5\n"},
    {"value: 2019", "time,2019,2020\n1,1500,0\n2,2.5,0\n"},
    {"time: 1, value: 2", "#when,size\n1,1500\n2,2.5\n"},
    {"time: 2, value: 3", "#tag,1,1500\nb,2,2.5\n"},
    {"time: 1, value: 3", "1,\"a;b\",1500\n2,\"c;d\",2.5\n"},
    {"time: 1, value: 2", "day,inf\n1,1500\n2,2.5\n"},
    {"time: 1, value: 2019", "day,2019,2020\n1,1500,0\n2,2.5,0\n"},
    {"time: 1, value: 2, header: true", "day,2019,2020\n1,1500,0\n2,2.5,0\n"},
    {"time: 1, value: 2", "1 1500\n2 2.5"},
    {"time: 1, value: 2, skip_malformed: true", "00\n1,1500\n2,2.5\n"},
    {"time: 1, value: 2", "1;1500\n2;2,5\n"},
    {"time: 1, value: 2", "Report 2020\n\nwhen,size\n1,1500\n2,2.5\n"},
    {"time: 1, value: 2, header: true", "0,1\n1,1500\n2,2.5\n"},
    {"time: 1, value: 2, decimal: comma", "1 1500,0\n2 2,5\n"},
    {"value: v, time_unit: ms", "time,v\n1000,1500\n2e3,2.5\n"},
    {"value: v, skip_malformed: true", "time,v\n1,1500\n7\n3,x\n4,\"5\"6\n2,2.5\nTotal,1502.5\n"},
    {"value: v, where: \"the kind = 'a b' AND time<=2\"",
     "time,the kind,v\n1,a b,1500\n1,c,word\n2,a b,2.5\n3,a b,1\n"},
    {"value: v, where: time >= 1970-01-01T00:00:01Z",
     "time,v\n1970-01-01,9\n1970-01-01 00:00:01,1500\n1970-01-01 01:00:02+01,2.5\n"},
    {"value: v, where: id != 9007199254740993",
     "time,v,id\n1,1500,9007199254740992\n2,2.5,7\n3,1,9007199254740993\n"},
};

START_TEST(every_spelling_gives_the_same_tuples)
{
    write_file("a.csv", same_tables[_i].content);
    reading got = read_source("file: a.csv, %s", same_tables[_i].keys);
    ck_assert_uint_eq(got.count, 2);
    ck_assert(got.time[0] == SECONDS(1) && got.time[1] == SECONDS(2));
    ck_assert(got.value[0] == 1500 && got.value[1] == 2.5);
}
END_TEST

static const struct {
    const char *keys, *content, *cause;
} bad_tables[] = {
    {"value: v", "", "a.csv: it is empty"},
    {"value: v", "\n# nothing\n", "a.csv: it is empty"},
    {"value: v", "time,v\n", "a.csv: it has no rows"},
    {"value: v", "time,v\n1,NA\n", "1 row read, 0 kept, 1 missing"},
    {"value: byts", "time,bytes\n1,2\n",
     "test.yaml:1: a.csv has no column 'byts'; did you mean 'bytes'?"},
    {"value: v", "1,2\n3,4\n", "no header, so give a number from 1 to 2"},
    {"value: v", "v,v\n1,2\n", "2 columns called 'v'"},
    {"value: v", "time,v\r\n1,2\r\n\r\n2,many\r\n", "a.csv:4: 'many' in column v is not a number"},
    {"value: v", "n,v\n\"a\nb\",2\nc,-Inf\n", "a.csv:4: '-Inf' in column v is infinite"},
    {"time: 1, value: 2", "soon,5\n2,6\n3,7\n",
     "a.csv:1: 'soon' may be a column's name or a value"},
    {"time: 1, value: 2, header: false", "soon,5\n2,6\n",
     "a.csv:1: 'soon' in column 1 is not a number"},
    {"value: 1", "inf\n2\n3\n", "a.csv:1: 'inf' in column 1 is infinite"},
    {"value: 2", "a,-Inf\nb,2\nc,3\n", "a.csv:1: '-Inf' in column 2 is infinite"},
    {"value: v", "time,v\n1,1e999\n", "a.csv:2: '1e999' in column v is too large"},
    {"value: v", "time,v\n1,0x10\n", "is not a number"},
    {"value: v", "time,v\n1,2\n2,3\n3\n", "a.csv:4: the row has 1 cell, but the header has 2"},
    {"value: v", "time,v,note\n1,2,\n2,3,\n3,4,5,\n", "a.csv:4: the row has 4 cells"},
    {"value: v", "n,v\na,1\n\"b,2\nc,3\n", "a.csv:3: a quote is never closed"},
    {"value: v", "n,v\na,1\n\"b,2\n\"c\",3\n", "a.csv:3: a quote is out of place"},
    {"value: v", "n,v\na,1\nb,2\nTotal,3\n,\n", "a.csv:4: the row seems to hold totals"},
    {"value: v", "a,1\nn,v\nz,2\n", "the header has rows of data above it"},
    {"value: v", "n,v\na,\"1,234\"\nb,40\n", "a.csv:2: '1,234' in column v is ambiguous"},
    {"value: v", "n;v\na;1.234\n", "set decimal (--decimal)"},
    {"value: v", "p v\n1 1.234\n0,5 2.345\n", "a.csv:2: '1.234' in column v is ambiguous"},
    {"value: v", "day\tv\n15.03.2020\t1.234\n", "a.csv:2: '1.234' in column v is ambiguous"},
    {"value: v", "n\tv\na\t987\nb\t1.234\n", "a.csv:3: '1.234' in column v is ambiguous"},
    {"value: v", "n;v\na;1.5\nb;1,5\n", "a.csv:3: '1,5' in column v has another decimal mark"},
    {"value: v, decimal: point", "n;v\nb;1,5\n", "with the decimal mark that is set"},
    {"time: t", "t,v\n03/04/2020,1\n",
     "a.csv:2: '03/04/2020' in column t is an ambiguous date; set date_order"},
    {"time: t", "t,v\n13/04/2020,1\n04/13/2020,1\n",
     "a.csv:3: '04/13/2020' in column t has its day and month"},
    {"time: t", "t,v\n2021-02-29,1\n", "is not a day"},
    {"time: t", "t,v\n2020-01-01 10:00 CST,1\n", "is in CST; set zone (--zone)"},
    {"time: t", "t,v\n2020-01-01,1\n17,1\n", "a.csv:3: '17' in column t is not a date"},
    {"time: t", "t,v\n43894.4166666667,1\n", "serial date; set time_unit"},
    {"time: t", "t,v\n20200304,1\n", "may be a number or a date"},
    {"time: t", "t,v\n1583316000000,1\n", "check time_unit"},
    {"value: v, where: v < big", "v\n1\n", "takes only = and !="},
    {"value: v, where: v < 1 or v > 2", "v\n1\n", "expected 'and' or the end at 'or v > 2'"},
    {"value: v, where: v < 1 and", "v\n1\n", "expected a column after"},
    {"value: v, where: v", "v\n1\n", "expected one of <"},
    {"value: v, where: v = 'a", "v\n1\n", "expected a closing quote"},
    {"value: v, format: csv", "v\n1\n", "unknown format"},
};

START_TEST(a_bad_table_is_refused_with_its_cause)
{
    write_file("a.csv", bad_tables[_i].content);
    assert_unreadable(bad_tables[_i].cause, "file: a.csv, %s", bad_tables[_i].keys);
}
END_TEST

static const struct {
    const char *making, *cause;
} bad_files[] = {
    {"true", "cannot read a: No such file"},
    {"mkdir a", "cannot read a: it is a folder"},
    {"(echo v; seq 50000) | gzip | head -c 30000 > a", "a: the gzip data are truncated"},
    {"(echo v; seq 9) | gzip | head -c -1 > a", "a: the gzip data are truncated"},
    {"((echo v; seq 9) | gzip | head -c -8; printf 12345678) > a", "damaged: wrong checksum"},
    {"((echo v; seq 9) | gzip; echo 10) > a", "the gzip data are damaged"},
    {"(printf '\\377\\376'; (echo v; seq 9) | iconv -t UTF-16LE) > a", "a: it is UTF-16"},
    {"(echo v; seq 9) | iconv -t UTF-16BE > a", "UTF-16"},
    {"head -c 9000 $WEIR_BUILD/weir > a", "a: it is binary"},
    {"printf '\\050\\265\\057\\375' > a", "zstd -dc"},
    {"(echo v; seq 999; head -c 99 /dev/zero) > a", "a:1001: the line holds a NUL byte"},
    {"(echo v; echo 1; head -c 3000000 /dev/zero | tr '\\0' 1) > a", "longer than the limit"},
    {"(echo v; printf '0.%0399d\\n' 1) > a", "in column v is longer than the limit of 400"},
    {"(yes title | head -n 1001; echo v; seq 9) > a",
     "line 1002 may be the header, but the limit is 1000 lines"},
    {"(yes '# note' | head -n 300000; echo v; seq 9) > a",
     "more blank lines and comments than the limit"},
    {"seq -s, 20000 > a", "a: it reaches the limit of 16384 columns"},
    {"(echo v; seq 70000) > a", "a:65538: column v has more than the limit of 65536 categories"},
};

START_TEST(a_bad_file_is_refused_with_its_cause)
{
    shell_ok("%s", bad_files[_i].making);
    assert_unreadable(bad_files[_i].cause, "file: a, value: v, label: v");
}
END_TEST

static const char *const long_openings[] = {
    "yes title | head -n 1000",
    "yes '# note' | head -n 5000",
    "yes '' | head -n 200000",
};

START_TEST(a_long_opening_is_passed_over)
{
    shell_ok("(%s; echo v; seq 9) > a", long_openings[_i]);
    ck_assert(read_source("file: a, value: v").sum == 45);
}
END_TEST

/* Each is 15 March 2020, 13:05 UTC. */
static const struct {
    const char *keys, *cell;
} same_times[] = {
    {"", "1584277500"},
    {"", "1.5842775e9"},
    {"", "2020-03-15T13:05:00Z"},
    {"", "2020-03-15 13:05"},
    {"", "2020-03-15t13:05:00,000 UTC"},
    {"", "2020-03-15T18:35:00.0000000001+05:30"},
    {"", "2020-03-14 23:05:00 -1400"},
    {"", "20200315T130500Z"},
    {"", "2020/3/15 13:05:00"},
    {"", "15/03/2020 13:05"},
    {"", "3/15/20 1:05 PM"},
    {"", "3/15/2020, 1:05:00\u202fpm"},
    {"", "15.03.2020 13:05"},
    {"", "15.03.20 13:05"},
    {"", "15-Mar-20 13:05"},
    {"", "March 15, 2020 1:05 PM"},
    {"", "Sun, 15 Mar 2020 13:05:00 GMT"},
    {"", "15/Mar/2020:14:05:00 +0100"},
    {"date_order: ymd", "20-03-15 13:05"},
    {"date_order: ymd", "20200315130500"},
    {"time_unit: ns", "1584277500000000000"},
    {"time_unit: m", "26404625"},
    {"time_unit: spreadsheet", "43905.5451388889"},
};

START_TEST(every_spelling_gives_the_same_time)
{
    enter_scratch_folder();
    shell_ok("printf 't;v\\n%s;1\\n' > a.csv", same_times[_i].cell);
    ck_assert_int_eq(read_source("file: a.csv, time: t, %s", same_times[_i].keys).time[0],
                     SECONDS(1584277500));
}
END_TEST

START_TEST(a_far_row_settles_what_is_ambiguous)
{
    shell_ok("(echo 'time;v'; yes '03/04/2020;1,234' | head -n 50000; echo '04/13/2020;1,5') | "
             "gzip > a.gz");
    reading got = read_source("file: a.gz, value: v");
    ck_assert_int_eq(got.time[0], SECONDS(1583280000)); /* 4 March */
    ck_assert(got.value[0] == 1.234);
    write_file("b.csv", "time;v\n03/04/2020;1,234\n");
    got = read_source("file: b.csv, value: v, date_order: dmy, decimal: point");
    ck_assert_int_eq(got.time[0], SECONDS(1585872000)); /* 3 April */
    ck_assert(got.value[0] == 1234);
}
END_TEST

static const char *const tables_with_a_decimal_point[] = {
    "n\tv\na\t1.234\nb\t0\nc\t987.000\n",
    "n\tv\na\t1.234\nb\t987\nc\t2.5\n",
    "n,v\na,1.234\nb,987\n",
    "host\tv\n192.168.100.200\t1.234\n",
    "list\tv\n1,2\t1.234\n3,4\t0.125\n",
};

START_TEST(a_point_is_decimal_unless_the_table_casts_doubt)
{
    write_file("a.csv", tables_with_a_decimal_point[_i]);
    ck_assert(read_source("file: a.csv, value: v").value[0] == 1.234);
}
END_TEST

START_TEST(keys_are_whole_numbers_or_hashed_text)
{
    write_file("a.csv",
               "k,j\n12,a\n12.0,b\n012,a\n9223372036854775808,a\nnull,a\n\"null\",a\nNA,a\na,12\n");
    reading got = read_source("file: a.csv, key: k");
    ck_assert_uint_eq(got.count, 7);
    ck_assert(got.key[0] == 12 && got.key[1] == 12 && got.key[2] != 12 &&
              got.key[3] == UINT64_C(1) << 63);
    ck_assert_uint_eq(got.key[4], got.key[5]);
    write_file("sparse.csv", "a,\nb,1\nc,2\n");
    ck_assert_uint_eq(read_source("file: sparse.csv, key: 1").count, 3);
    got = read_source("file: a.csv, key: [k, j]");
    ck_assert_uint_eq(moments_of_keys(&got).distinct, 6);

    write_file("b.csv", "k\n10.0.0.2\n2001:db8::1\n2001:DB8:0:0:0:0:0:1\n");
    got = read_source("file: b.csv, key: k");
    ck_assert(got.key[0] == 0x0a000002 && got.key[1] == got.key[2]);
}
END_TEST

START_TEST(several_files_are_one_stream_and_each_is_counted)
{
    write_file("a.csv", "time,v\n5,1\n");
    shell_ok("(printf 'v;time\\n2,5;3\\n' | gzip; printf '# end\\nNA;4\\nx;5\\n9;-1\\n' | gzip) > "
             "b.csv.gz");
    reading got =
        read_source("file: [a.csv, b.csv.gz], value: v, where: time > 0, skip_malformed: true");
    ck_assert(got.sum == 3.5 && got.facts.min == 1 && got.facts.max == 2.5 && !got.facts.integer);
    ck_assert(got.facts.first_time == SECONDS(3) && got.facts.last_time == SECONDS(5));
    ck_assert_str_eq(
        got.report, "b.csv.gz: 5 rows read, 1 kept, 1 filtered, 1 missing, 1 malformed, 1 comment");
    write_file("c.csv", "v\n1\n");
    assert_unreadable("c.csv has no column 'time'", "file: [a.csv, c.csv], value: v");
}
END_TEST

START_TEST(a_time_that_nobody_asked_for_may_be_unreadable)
{
    write_file("a.csv", "time,v\nmorning,1\n");
    ck_assert(!read_source("file: a.csv, value: v").facts.has_time);
}
END_TEST

START_TEST(an_lbl_trace_counts_from_its_first_whole_second)
{
    write_file("a.tcp",
               "759189600.002268 1 2 6000 1146 32\n0.015444 3 4 20 119 0\n1.5 3 4 20 119 7");
    reading got = read_source("file: a.tcp, value: bytes, where: src_port < 1024");
    ck_assert_int_eq(got.time[0], 759189600015444000);
    ck_assert_int_eq(got.time[1], 759189601500000000);
    ck_assert(got.sum == 7);
}
END_TEST

START_TEST(real_tables_give_their_known_totals)
{
    reading got = read_source("file: '%s', value: bytes, key: [src, dst]",
                              test_data_path("ita/lbl-pkt-4-head.tcp"));
    ck_assert(got.count == 1251 && got.sum == 196405 && moments_of_keys(&got).distinct == 76);
    got = read_source("file: '%s', time: 1, value: 2", test_data_path("ita/BC-pAug89-head.TL.gz"));
    ck_assert(got.count == 100001 && got.sum == 46417808 && got.facts.last_time == 252082436000);
    got = read_source("file: '%s', key: 2, where: 6 = S", test_data_path("ita/lbl-tcp-3.sf.gz"));
    ck_assert_uint_eq(got.count, 15809);
    got = read_source("file: '%s', key: tailnum", test_data_path("streams/nycflights13.csv.gz"));
    ck_assert(got.count == 336776 - 2512 && moments_of_keys(&got).squares == 56722784);
    got = read_source("file: '%s', value: pm2.5", test_data_path("streams/beijing-pm25.csv.gz"));
    ck_assert(got.count == 43824 - 2067 && got.sum == 4117792);
    got = read_source("file: '%s', time: timestamp, value: value",
                      test_data_path("streams/nab-nyc-taxi.csv"));
    ck_assert(got.count == 10320 && got.sum == 156219716 && got.time[0] == SECONDS(1404172800));
    got = read_source("file: '%s', features: [1, 2, 3], label: 10",
                      test_data_path("uci/tic-tac-toe.data"));
    ck_assert(got.count == 958 && got.facts.labels == 2 && got.facts.feature_count == 3);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(every_spelling_gives_the_same_tuples, LENGTH(same_tables));
    ADD_LOOP_TEST(a_bad_table_is_refused_with_its_cause, LENGTH(bad_tables));
    ADD_LOOP_TEST(a_bad_file_is_refused_with_its_cause, LENGTH(bad_files));
    ADD_LOOP_TEST(a_long_opening_is_passed_over, LENGTH(long_openings));
    ADD_LOOP_TEST(every_spelling_gives_the_same_time, LENGTH(same_times));
    ADD_LOOP_TEST(a_point_is_decimal_unless_the_table_casts_doubt,
                  LENGTH(tables_with_a_decimal_point));
    ADD_TESTS(a_far_row_settles_what_is_ambiguous, keys_are_whole_numbers_or_hashed_text,
              several_files_are_one_stream_and_each_is_counted,
              a_time_that_nobody_asked_for_may_be_unreadable,
              an_lbl_trace_counts_from_its_first_whole_second);
    ADD_DATA_TESTS(real_tables_give_their_known_totals);
}
