/* Files as the tools of network and stream engineers write them. */
#include "tests/reading.h"

#include <string.h>

#define ZEEK_HEADER                                                                                \
    "#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n#path\tconn\n"   \
    "#fields\tts\tid.orig_h\tservice\torig_bytes\n#types\ttime\taddr\tstring\tcount\n"
#define ARFF_HEADER                                                                                \
    "% made by hand\n@RELATION 'a b'\n\n@attribute time numeric\n@Attribute 'the kind' {x,'y "     \
    "z'}\n"                                                                                        \
    "@attribute v real % bytes\n@data\n"
#define NFDUMP_TABLE                                                                               \
    "ts,te,td,ibyt\n2023-11-14 22:14:00,2023-11-14 22:14:00,0.000,7\nSummary\n"                    \
    "flows,bytes,packets,avg_bps\n1,7,1,0\n"

static const struct {
    const char *name, *keys, *content;
    double sum;
    const char *counts;
} readable[] = {
    {"conn.log", "time: ts, value: orig_bytes",
     ZEEK_HEADER "1.5\t10.0.0.1\t-\t1\n2.5\t10.0.0.2\t\"a, b\t2\n3.5\t::1\thttp\t-\n#close\tx\n", 3,
     "5 rows read, 2 kept, 1 missing, 2 comment"},
    {"conn.log", "time: ts, value: orig_bytes, key: service",
     ZEEK_HEADER "1\t::1\t-\t1\n2\t::1\tNA\t2\n" ZEEK_HEADER "3\t::1\t(empty)\t4\n", 6,
     "1 missing"},
    {"a.log", "value: b", "#separator |\n#unset_field|none\n#fields|a|b\n1|none\n2|5\n", 5,
     "1 missing"},
    {"a.arff", "value: v", ARFF_HEADER "1,x,1\n2,'y z',2,\n% a remark\n3 x ?\n\n4,?,4\n", 7,
     "5 rows read, 3 kept, 1 missing, 1 comment"},
    {"piped", "value: v, where: the kind = x", ARFF_HEADER "{2 5}\n{0 1, 1 'y z', 2 7}\n{}\n", 5,
     "2 kept, 1 filtered"},
    {"a.arff", "value: v, where: \"the kind = `it's, 5%`\"",
     ARFF_HEADER "1,'it\\'s, 5%',3\n2,\"it's, 5%\",4\n3,x,9\n", 7, "2 kept"},
    {"a.jsonl", "value: a.b",
     "{\"a\":{\"b\":1,\"c\":[1,2]}}\n\n{\"a.b\":\"2\"}\r\n{\"a\":{\"b\":null}}\n{\"b\":64}\n"
     "{\"a\":{\"x\":{\"b\":64},\"b\":[4e0]}}\n{\"a\":{\"b\":true}}\n{\"a\":{\"b\":NaN}}\n"
     "{\"c\":NaN,\"d\":\"\\\"NaN\",\"a\":{\"b\":8}}",
     16, "8 rows read, 5 kept, 3 missing"},
    {"a.ndjson", "value: v, where: k = é and on = true",
     "{\"k\":\"\\u00e9\",\"x\":\"\\u00e8\",\"v\":1,\"on\":true}\n{\"k\":\"é\",\"v\":2,\"on\":true}"
     "\n"
     "{\"k\":\"é\",\"v\":4,\"on\":false}\n",
     3, "1 filtered"},
    {"a.jsonl", "value: v", "{\"ratio\":-Infinity,\"low\":NaN,\"v\":3}\n", 3, "1 kept"},
    {"a.txt", "format: jsonl, value: v, skip_malformed: true",
     "{\"v\":1}\n{\"v\":9\n{\"v\":2}\n{\"v\":\"9\n{\"v\":9}{\"v\":9}\n7\n{\"v\":4}\n", 7,
     "3 kept, 4 malformed"},
    {"a.log", "value: bytes", "src bytes\n10.0.0.1 5\n- -\n10.0.0.2 6\n", 11, "1 missing"},
    {"a.csv", "value: v, missing: [-999, '?', null]", "v\n1\n-999\n-999.0\n?\n2\n", 3, "3 missing"},
    {"a.csv", "time: ts, value: ibyt", NFDUMP_TABLE NFDUMP_TABLE, 14, "2 kept, 1 header, 6 footer"},
    {"a.csv", "value: value", "time,value,a,b\n1,1,5\" disk,x\n2,2,5\" disk,\"y, z\"\n", 3,
     "2 kept"},
    {"a.txt", "value: value", "\"time\" \"value\"\n\"1\" 1 1\n\"2\" 2 2\n\"3\" 3 4\n", 7, "3 kept"},
    {"a.csv", "value: v", "version,v\n1.5,\"2,5\"\n", 2.5, "1 kept"},
    {"a.tsv", "value: v, decimal: comma", "version\tv\n1.5\t2,5\n", 2.5, "1 kept"},
};

START_TEST(a_feed_is_read_as_it_declares)
{
    write_file(readable[_i].name, readable[_i].content);
    reading got = read_source("file: %s, %s", readable[_i].name, readable[_i].keys);
    ck_assert_double_eq(got.sum, readable[_i].sum);
    assert_contains(got.report, readable[_i].counts);
}
END_TEST

static const struct {
    const char *name, *keys, *content, *cause;
} unreadable[] = {
    {"a.log", "value: orig_bytes", ZEEK_HEADER "1\t::1\t2\n", "a.log:8: the row has 3 cells"},
    {"a.log", "value: b", "#separator |\n#fields|a|b\n1|2\n#fields|b|a\n1|2\n",
     "a.log:4: a log with another header"},
    {"a.log", "value: b", "#separator |\n#path|x\n", "ends before its line #fields"},
    {"a.arff", "value: v", ARFF_HEADER "1,x,1,{5}\n", "a.arff:8: the row has a weight"},
    {"a.arff", "value: v", ARFF_HEADER "{3 1}\n", "a sparse row must be"},
    {"a.arff", "value: v", ARFF_HEADER "1,'x,1\n", "never closed"},
    {"a.arff", "value: w", ARFF_HEADER, "has no column 'w'"},
    {"a.arff", "value: v", "@relation a\n@attribute bag relational\n", "a.arff:2: a relational"},
    {"a.jsonl", "value: byts", "{\"bytes\":1}\n", "did you mean 'bytes'?"},
    {"a.jsonl", "value: v", "{\"v\":1}\n{\"v\":[96,68]}\n", "a.jsonl:2: v holds a list"},
    {"a.jsonl", "value: v", "{\"v\":Infinity}\n", "too large to be finite"},
    {"a.jsonl", "value: v", "{\"v\":{\"w\":1}}\n", "v holds an object"},
    {"a.jsonl", "value: v", "[\n{\"v\":1}\n]\n", "jq -c"},
    {"a.jsonl", "value: v", "{\"v\":1}\n{\"v\":1,}\n", "a.jsonl:2: the line is not valid JSON"},
    {"a.jsonl", "value: v",
     "{\"w\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[\n",
     "limit of 64 levels"},
    {"a.json", "value: v", "{\"v\":1}\n", "set format (--format) to jsonl"},
    {"a.tsv", "time: t, value: len",
     "t\tlen\n1700000040.250000000\t321\n1700000041.250000000\t96,68\n",
     "a.tsv:3: '96,68' in column len is ambiguous"},
    {"a.csv", "value: v", "time,v\n1,2\nSummary\n", "a.csv:3: the row has 1 cell"},
    {"a.csv", "value: v", "\"time\",\"v\"\n\"1\",2,5\n\"2\",3,5\n", "the row has 3 cells"},
    {"a.parquet", "value: v", "PAR1\x15\x04\x15",
     "Parquet, a binary format; convert it in Python by pandas.read_parquet"},
    {"a.xlsx", "value: v", "PK\x03\x04", "pandas.read_excel"},
    {"a.xls", "value: v", "\xd0\xcf\x11\xe0", "pandas.read_excel"},
    {"a.lz4", "value: v", "\x04\x22\x4d\x18", "lz4 -dc"},
    {"a.bz2", "value: v", "BZh11AY&SY", "bzip2 -dc"},
};

START_TEST(a_bad_feed_is_refused_with_its_cause)
{
    write_file(unreadable[_i].name, unreadable[_i].content);
    assert_unreadable(unreadable[_i].cause, "file: %s, %s", unreadable[_i].name,
                      unreadable[_i].keys);
}
END_TEST

START_TEST(every_format_gives_the_same_answers)
{
    shell_ok("seq 40000 | awk '{ t = 1700000000 + int($1 / 100); v = $1 %% 1499; s = $1 %% 7;"
             "print t \".25,10.0.0.\" s \",\" v > \"rows\";"
             "print t \".250000\\t10.0.0.\" s \"\\t-\\t\" v > \"rows.zeek\";"
             "print \"{\\\"ts\\\":\" t \"250000000,\\\"id\\\":{\\\"orig_h\\\":\\\"10.0.0.\" s "
             "\"\\\"},\\\"orig_bytes\\\":\" v \"}\" > \"a.jsonl\" }'");
    write_file("a.csv", "ts,id.orig_h,orig_bytes\n");
    write_file("a.log", ZEEK_HEADER);
    write_file("a.arff", "@relation a\n@attribute ts real\n@attribute id.orig_h string\n"
                         "@attribute orig_bytes real\n@data\n");
    shell_ok("cat rows >> a.csv; cat rows >> a.arff; cat rows.zeek >> a.log; gzip a.log");
    const char *const others[] = {"a.log.gz", "a.arff", "a.jsonl, time_unit: ns"};
    reading plain = read_source("file: a.csv, time: ts, key: id.orig_h, value: orig_bytes");
    ck_assert_uint_eq(plain.count, 40000);
    for (size_t i = 0; i < LENGTH(others); i++) {
        reading got =
            read_source("file: %s, time: ts, key: id.orig_h, value: orig_bytes", others[i]);
        ck_assert(got.count == plain.count && got.facts.has_dates);
        ck_assert(memcmp(got.time, plain.time, got.count * sizeof *got.time) == 0 &&
                  memcmp(got.key, plain.key, got.count * sizeof *got.key) == 0 &&
                  memcmp(got.value, plain.value, got.count * sizeof *got.value) == 0);
    }
    const char *command =
        "weir estimate --time ts --value orig_bytes --query sum --window 1m --rate 1";
    ck_assert_str_eq(shell_ok("cat a.log.gz | %s", command), shell_ok("%s a.csv", command));
}
END_TEST

START_TEST(a_marker_makes_a_key_missing)
{
    write_file("a.log", "src value\n10.0.0.1 1\n- 2\n10.0.0.2 3\n");
    reading plain = read_source("file: a.log, key: src");
    ck_assert_uint_eq(moments_of_keys(&plain).distinct, 3);
    shell_result built = shell("weir sketch build a.log --query f0 --key src --missing - "
                               "--missing null -o a.sketch");
    assert_contains(built.err, "3 rows read, 2 kept, 1 missing");
}
END_TEST

START_TEST(a_number_that_also_names_a_column_gets_a_warning)
{
    write_file("a.csv", "0,1,2\n5,6,7\n");
    write_file("b.csv", "1,2,3\n5,6,7\n");
    const char *build = "weir sketch build --header true --value 1 --query count -o a.sketch";
    assert_contains(shell("%s a.csv", build).err, "for the column called '1', give 2");
    ck_assert_ptr_null(strstr(shell("%s b.csv", build).err, "warning"));
}
END_TEST

START_TEST(zeros_after_gzip_data_are_padding)
{
    shell_ok("(printf 'v\\n1\\n2\\n' | gzip; head -c 70000 /dev/zero; echo 3 | gzip; "
             "head -c 9 /dev/zero) > a.csv.gz; (cat a.csv.gz; echo junk) > b.csv.gz");
    ck_assert_double_eq(read_source("file: a.csv.gz, value: v").sum, 6);
    assert_unreadable("damaged", "file: b.csv.gz, value: v");
}
END_TEST

START_TEST(empty_files_have_no_rows)
{
    shell_ok(": > empty; : > empty.pcap; gzip < empty > empty.jsonl.gz; echo > blank.jsonl;"
             "echo time,v > header; printf 'time,v\\n1,5\\n' > full");
    reading got = read_source("file: [empty, empty.pcap, header, blank.jsonl, full, "
                              "empty.jsonl.gz, full, header], value: v");
    ck_assert(got.sum == 10 && got.time && got.time[1] == SECONDS(1));
    assert_unreadable("header: it has no rows", "file: header, value: v");
    assert_unreadable("empty: it is empty", "file: empty, value: v");
}
END_TEST

START_TEST(a_pattern_names_files_in_their_natural_order)
{
    shell_ok(
        "mkdir 'd[1]'; for i in 1 2 10; do printf 'time,value\\n%%s,%%s\\n,\\n7,NA\\n' $i $i > "
        "'d[1]'/part-$i.csv; done; : > 'd[1]/part-3.csv'; printf 'value\\n4\\n' > 'b[1].csv'");
    reading got = read_source("file: '*/part-*.csv', value: value");
    ck_assert(got.count == 3 && got.value[0] == 1 && got.value[1] == 2 && got.value[2] == 10);
    ck_assert_double_eq(read_source("file: 'b[1].csv', value: value").sum, 4);
    assert_unreadable("x*.csv: no file matches it", "file: x*.csv");

    write_file("d[1]/a.yaml",
               "{kind: shedding, source: {file: part-*.csv}, window: {time: 5s}, query: sum}");
    shell_result planned = shell("weir plan 'd[1]/a.yaml'");
    assert_contains(planned.err, "part-*.csv (4 files): 6 rows read, 3 kept, 3 missing\n");
    ck_assert_ptr_null(strstr(planned.err, "part-1"));
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_feed_is_read_as_it_declares, LENGTH(readable));
    ADD_LOOP_TEST(a_bad_feed_is_refused_with_its_cause, LENGTH(unreadable));
    ADD_TESTS(every_format_gives_the_same_answers, a_marker_makes_a_key_missing,
              a_number_that_also_names_a_column_gets_a_warning, zeros_after_gzip_data_are_padding,
              empty_files_have_no_rows, a_pattern_names_files_in_their_natural_order);
}
