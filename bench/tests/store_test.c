#include "internal/hash.h"
#include "tests/program.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static failure why;

static result sample_result(size_t rows)
{
    enter_scratch_folder();
    static const char *const words[] = {"", "raw", "naïve \"x\"\n=1"};
    result made = {0};
    table *cells = table_create("things");
    column *reals = table_add_column(cells, "z.real", COLUMN_REAL);
    column *integers = table_add_column(cells, "integer", COLUMN_INTEGER);
    column *texts = table_add_column(cells, "a text", COLUMN_TEXT);
    table_add_rows(cells, rows);
    uint64_t random = 1;
    for (size_t row = 1; row < rows; row++) {
        reals->reals[row] = weir_random_unit(&random);
        integers->integers[row] = (int64_t)weir_random_next(&random);
        column_set_text(texts, row, words[row % 3]);
    }
    result_add_table(&made, cells);
    result_set(&made, "weir_version", WEIR_VERSION);
    ck_assert_msg(result_save(&made, "a.h5", &why), "%s", why.message);
    return made;
}

START_TEST(a_result_reads_back_as_it_was)
{
    static const size_t sizes[] = {0, 1, 40000, 1500000};
    result made = sample_result(sizes[_i]);
    const table *ours = made.tables[0], *back = result_table(load_result("a.h5"), "things");
    ck_assert(back->rows == ours->rows && back->column_count == 3);
    for (size_t i = 0; i < 3; i++) {
        const column *a = ours->columns[i], *b = back->columns[i];
        ck_assert(string_equal(a->name, b->name) && a->type == b->type);
        size_t differing = 0;
        for (size_t row = 0; row < ours->rows; row++)
            differing += a->type == COLUMN_TEXT
                             ? !string_equal(column_text(a, row), column_text(b, row))
                             : a->integers[row] != b->integers[row];
        ck_assert_uint_eq(differing, 0);
    }
    result_free(&made);
}
END_TEST

START_TEST(a_long_config_fits_in_its_attribute)
{
    result made = sample_result(1);
    char *config = string_printf("%1000000s", "é");
    result_set(&made, "config", config);
    ck_assert(result_save(&made, "a.h5", &why));
    ck_assert(string_equal(result_get(load_result("a.h5"), "config"), config));
    free(config);
    result_free(&made);
}
END_TEST

START_TEST(a_damaged_file_is_refused)
{
    result made = sample_result(40000), loaded;
    shell_ok(
        "head -c 100000 a.h5 > cut.h5 && printf 'xxxx' | dd of=a.h5 bs=1 seek=200000 conv=notrunc");
    ck_assert(!result_load("a.h5", &loaded, &why));
    assert_contains(why.message, "damaged");
    ck_assert(!result_load("cut.h5", &loaded, &why));
    assert_contains(why.message, "cut short");
    result_free(&made);
}
END_TEST

START_TEST(a_large_result_on_a_full_disk_leaves_the_earlier_one)
{
    result made = sample_result(1500000);
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, RLIM_INFINITY}), 0);
    ck_assert(!result_save(&made, "a.h5", &why));
    assert_contains(why.message, "File too large");
    ck_assert_uint_eq(result_table(load_result("a.h5"), "things")->rows, 1500000);
    ck_assert_str_eq(shell_ok("ls -A"), "a.h5\n");
    result_free(&made);
}
END_TEST

START_TEST(a_column_keeps_more_words_than_a_small_code_holds)
{
    table *words = table_create("words");
    column *cells = table_add_column(words, "word", COLUMN_TEXT);
    for (int i = 0; i < 70000; i++)
        column_set_text(cells, table_add_rows(words, 1), spell_number(i).text);
    table_select(words, (size_t[]){69999, 3, 300}, 3);
    ck_assert_str_eq(column_text(cells, 0), "69999");
    ck_assert_str_eq(column_text(cells, 1), "3");
    ck_assert_str_eq(column_text(cells, 2), "300");
    table_destroy(words);
}
END_TEST

START_TEST(a_result_of_the_first_release_says_which_way_is_better)
{
    const char *schema =
        result_get(load_result(project_path("bench/tests/fixtures/result-v1.h5")), "schema");
    assert_contains(schema, " mre: {better: lower, use: relative_loss, role");
    assert_contains(schema, " coverage: {better: higher, use: coverage, role");
    assert_contains(schema, " bias: {role: metric, label");
    assert_contains(schema, "\nranked_by: [mre, bytes, ns_per_tuple]\n");
}
END_TEST

START_TEST(a_text_that_could_not_be_read_back_is_not_written)
{
    result made = sample_result(1);
    column *texts = table_find(made.tables[0], "a text");
    char *longest = string_printf("%16384s", "x"), *longer = string_printf("%16385s", "x");
    column_set_text(texts, 0, longest);
    ck_assert(result_save(&made, "a.h5", &why));
    column_set_text(texts, 0, longer);
    ck_assert(!result_save(&made, "a.h5", &why));
    assert_contains(why.message, "things/a text has a text of 16385 bytes");
    const table *back = result_table(load_result("a.h5"), "things");
    ck_assert(string_equal(column_text(table_find(back, "a text"), 0), longest));
    free(longest);
    free(longer);
    result_free(&made);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_text_that_could_not_be_read_back_is_not_written,
              a_result_of_the_first_release_says_which_way_is_better);
    ADD_LOOP_TEST(a_result_reads_back_as_it_was, 4);
    ADD_TESTS(a_long_config_fits_in_its_attribute, a_damaged_file_is_refused,
              a_large_result_on_a_full_disk_leaves_the_earlier_one,
              a_column_keeps_more_words_than_a_small_code_holds);
}
