#include "config/bind.h"
#include "config/yaml.h"
#include "internal/hash.h"
#include "tests/program.h"

static arena memory;
static failure why;

static const config_node *parse(const char *yaml)
{
    return config_parse(&memory, "x.yaml", yaml, strlen(yaml), &why);
}

static const struct {
    const char *yaml, *message;
} malformed[] = {
    {"a: 1\nb: 2\na: 3\n", "x.yaml:3: the key 'a' is given twice"},
    {"a: &x 1\nb: *y\n", "x.yaml:2: the alias *y has no anchor"},
    {"a: &x [*x]\n", "within its own anchor"},
    {"a: {<<: 1}\n", "<< takes a map"},
    {"a: !!python/object/apply:numpy.core.multiarray.scalar []\n", "dump plain numbers"},
    {"a: !!binary AA\n", "x.yaml:1: tags (!) are not"},
    {"a: 1\n---\nb: 2\n", "x.yaml:3: a second document"},
    {"a: \"x\\0y\"\n", "NUL"},
    {"a: 1\nb: caf\xe9\n", "x.yaml:2: "},
    {"a:\n\tb: 1\n", "not tabs"},
    {"a: \"C:\\data\\x.csv\"\n", "single quotes"},
    {"a: [1, 2\nb: 3\n", "from line 1"},
    {"[a]: 1\n", "a key must be a name"},
    {"# nothing\n", "empty"},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "limit of 32"},
};

START_TEST(malformed_yaml_is_refused_with_its_place)
{
    ck_assert_ptr_null(parse(malformed[_i].yaml));
    assert_contains(why.message, malformed[_i].message);
}
END_TEST

START_TEST(aliases_repeat_their_anchors)
{
    const config_node *root = parse("a: &id001 !!python/tuple\n- 1\n- &one {x: 1, y: 2}\n"
                                    "b: *id001\nc: {<<: *one, y: 3}\n");
    ck_assert_msg(root, "%s", why.message);
    ck_assert_str_eq(config_spell(&memory, root),
                     "{a: [1, {x: 1, y: 2}], b: [1, {x: 1, y: 2}], c: {x: 1, y: 3}}");
}
END_TEST

START_TEST(aliases_cannot_pass_the_limits)
{
    const char *wide = "k0: &k0 [x]\n", *deep = wide;
    for (int i = 1; i < 40; i++) {
        wide = arena_printf(&memory, "%sk%d: &k%d [*k%d, *k%d]\n", wide, i, i, i - 1, i - 1);
        deep = arena_printf(&memory, "%sk%d: &k%d [*k%d]\n", deep, i, i, i - 1);
    }
    ck_assert_ptr_null(parse(wide));
    assert_contains(why.message, "aliases repeat more than the limit");
    ck_assert_ptr_null(parse(deep));
    assert_contains(why.message, "x.yaml:32: nested deeper than the limit");
}
END_TEST

START_TEST(a_null_key_is_not_there)
{
    const config_node *root = parse("{a: null, b: ~, c: 'null', d: {e: NULL}}");
    ck_assert(!config_find(root, "a") && !config_find(root, "b") && config_find(root, "c") &&
              !config_find_path(root, "d.e"));
    write_file("a.yaml", "kind: shedding\nseed: null\nmethods: [{type: raw, label: ~}]\n"
                         "source: {file: null, where: ~, generate: {duration: 3s, values: uniform, "
                         "keys: null, columns: {port: null}}}\nwindow: {time: 1s, slide: null}\n"
                         "query: sum\nquick: null\nfigures: null\nsweep: {rate: 0.5, delta: null, "
                         "drift: {none: null}}\n");
    shell_ok("weir plan a.yaml");
}
END_TEST

START_TEST(a_file_saved_on_windows_reads_the_same)
{
    ck_assert_str_eq(config_spell(&memory, parse("\xef\xbb\xbf"
                                                 "a: 1\r\nb:\r\n  - x\r\n  - y")),
                     "{a: 1, b: [x, y]}");
}
END_TEST

START_TEST(any_text_survives_being_spelled)
{
    static const char *const pieces[] = {"a", " ", ":", "#", "'", "\"", "\\",   "\n", "\t",
                                         ",", "[", "}", "é", "-", "*",  "null", "%",  "\r"};
    uint64_t random = 1;
    for (int round = 0; round < 2000; round++) {
        const char *word = "";
        for (uint64_t length = 1 + weir_random_next(&random) % 6; length; length--)
            word = arena_printf(&memory, "%s%s", word,
                                pieces[weir_random_next(&random) % LENGTH(pieces)]);
        const config_node *map = config_with(&memory, NULL, word, config_scalar(&memory, "", word));
        const config_node *back =
            parse((round % 2 ? config_spell : config_spell_block)(&memory, map));
        if (!config_find(back, word) || !string_equal(config_find(back, word)->text, word))
            ck_abort_msg("'%s' came back changed", word);
    }
}
END_TEST

START_TEST(any_shape_may_be_added_to)
{
    const config_node *all = parse("{word: a, list: [a], map: {a: b}, none: null}");
    const config_node *added = config_scalar(&memory, "", "x");
    const char *with_key[] = {"a", "[a]", "{a: b, k: x}", "{k: x}"};
    const char *with_item[] = {"[a, x]", "[a, x]", "[{a: b}, x]", "[null, x]"};
    for (size_t i = 0; i < all->count; i++) {
        ck_assert_str_eq(config_spell(&memory, config_with(&memory, all->items[i], "k", added)),
                         with_key[i]);
        ck_assert_str_eq(config_spell(&memory, config_with_item(&memory, all->items[i], added)),
                         with_item[i]);
    }
}
END_TEST

static const struct {
    const char *path, *value, *expected;
} overrides[] = {
    {"a.b", "2", "{a: {b: 2}, m: [raw, {type: x, label: y}], sweep: {p.q: [1]}}"},
    {"a", "null", "{m: [raw, {type: x, label: y}], sweep: {p.q: [1]}}"},
    {"n.o", "null", "{a: {b: 1}, m: [raw, {type: x, label: y}], sweep: {p.q: [1]}}"},
    {"m.raw.k", "3", "{a: {b: 1}, m: [{type: raw, k: 3}, {type: x, label: y}], sweep: {p.q: [1]}}"},
    {"m.y.k", "3", "{a: {b: 1}, m: [raw, {type: x, label: y, k: 3}], sweep: {p.q: [1]}}"},
    {"m.1", "z", "{a: {b: 1}, m: [raw, z], sweep: {p.q: [1]}}"},
    {"sweep.p.q", "[2, 3]", "{a: {b: 1}, m: [raw, {type: x, label: y}], sweep: {p.q: [2, 3]}}"},
    {"sweep.r.s", "4", "{a: {b: 1}, m: [raw, {type: x, label: y}], sweep: {p.q: [1], r.s: 4}}"},
};

START_TEST(an_override_changes_one_place)
{
    const char *yaml = "{a: {b: 1}, m: [raw, {type: x, label: y}], sweep: {p.q: [1]}}";
    const config_node *root = parse(yaml);
    const config_node *changed =
        config_override(&memory, root, overrides[_i].path, parse(overrides[_i].value), &why);
    ck_assert_str_eq(config_spell(&memory, changed), overrides[_i].expected);
    ck_assert_str_eq(config_spell(&memory, root), yaml);
}
END_TEST

START_TEST(numbers_are_read_whole_or_not_at_all)
{
    int64_t whole;
    uint64_t seed;
    double real;
    ck_assert(parse_integer("1e6", &whole) && whole == 1000000);
    ck_assert(parse_integer("010", &whole) && whole == 10);
    ck_assert(parse_integer("-9223372036854775808", &whole) && whole == INT64_MIN);
    ck_assert(parse_unsigned("18446744073709551615", &seed) && seed == UINT64_MAX);
    ck_assert(parse_duration("1.5ms", &whole) && whole == 1500000);
    ck_assert(parse_duration("2 d", &whole) && whole == 172800000000000);
    ck_assert(!parse_unsigned("18446744073709551616", &seed) && !parse_unsigned("-1", &seed));
    ck_assert(!parse_integer("12abc", &whole) && !parse_integer("1.5", &whole) &&
              !parse_integer("--1", &whole));
    ck_assert(!parse_real("0x10", &real) && !parse_real("inf", &real) &&
              !parse_real("0,5", &real) && !parse_real("", &real));
    ck_assert(!parse_duration("10", &whole) && !parse_duration("1e30s", &whole) &&
              !parse_duration("s", &whole));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(aliases_repeat_their_anchors, aliases_cannot_pass_the_limits, a_null_key_is_not_there,
              any_shape_may_be_added_to);
    ADD_LOOP_TEST(malformed_yaml_is_refused_with_its_place, LENGTH(malformed));
    ADD_LOOP_TEST(an_override_changes_one_place, LENGTH(overrides));
    ADD_TESTS(a_file_saved_on_windows_reads_the_same, any_text_survives_being_spelled,
              numbers_are_read_whole_or_not_at_all);
}
