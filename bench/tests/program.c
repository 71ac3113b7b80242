#include "tests/program.h"

#include "util/files.h"
#include "util/process.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static arena memory;
static char *project, *scratch;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_folder(void)
{
    if (scratch)
        return;
    project = path_absolute(".");
    const char *build = getenv("WEIR_BUILD"), *temporary = getenv("TMPDIR");
    build = build ? build : arena_printf(&memory, "%s/build", project);
    setenv("WEIR_BUILD", build, 0);
    setenv("PROJECT", project, 1);
    setenv("PATH", arena_printf(&memory, "%s:%s", build, getenv("PATH")), 1);
    setenv("WEIR_TEST_DATA", test_data_path("."), 1);
    scratch = mkdtemp(arena_printf(&memory, "%s/weir-test-XXXXXX", temporary ? temporary : "/tmp"));
    ck_assert(scratch && chdir(scratch) == 0);
    atexit(remove_scratch_folder);
}

const char *project_path(const char *name)
{
    enter_scratch_folder();
    return arena_printf(&memory, "%s/%s", project, name);
}

void write_file(const char *path, const char *content)
{
    enter_scratch_folder();
    failure why;
    ck_assert_msg(file_publish(path, content, strlen(content), &why), "%s", why.message);
}

const char *read_file(const char *path)
{
    enter_scratch_folder();
    text content = {0};
    failure why;
    ck_assert_msg(file_read(path, SIZE_MAX, &content, &why), "%s", why.message);
    const char *kept = arena_printf(&memory, "%s", text_string(&content));
    free(content.bytes);
    return kept;
}

/* The calling function's format and arguments, printed. */
#define PRINT_ARGUMENTS(printed, format)                                                           \
    char printed[1 << 14];                                                                         \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(printed, sizeof(printed), format, arguments);                                        \
    va_end(arguments)

shell_result shell(const char *format, ...)
{
    PRINT_ARGUMENTS(line, format);
    enter_scratch_folder();
    process_output output;
    failure why;
    ck_assert_msg(process_run((const char *[]){"sh", "-c", line, NULL}, NULL, &output, &why), "%s",
                  why.message);
    shell_result ran = {output.status, arena_printf(&memory, "%s", text_string(&output.out)),
                        arena_printf(&memory, "%s", text_string(&output.err))};
    process_output_free(&output);
    return ran;
}

const char *shell_ok(const char *format, ...)
{
    PRINT_ARGUMENTS(line, format);
    shell_result ran = shell("%s", line);
    ck_assert_msg(ran.status == 0, "%.500s exits %d: %.2000s%.1000s", line, ran.status, ran.err,
                  ran.out);
    return ran.out;
}

void assert_refused(const char *cause, const char *format, ...)
{
    PRINT_ARGUMENTS(line, format);
    shell_result ran = shell("%s", line);
    const char *last = ran.err;
    for (const char *end; (end = strchr(last, '\n')) && end[1];)
        last = end + 1;
    ck_assert_msg(ran.status == 2 && strstr(last, cause),
                  "%.500s should be refused with '%s', but exits %d: %.2000s", line, cause,
                  ran.status, ran.err);
}

const result *load_result(const char *path)
{
    enter_scratch_folder();
    result *loaded = arena_new(&memory, 1, sizeof *loaded);
    failure why;
    ck_assert_msg(result_load(path, loaded, &why), "%s", why.message);
    return loaded;
}

const result *run_config(const char *yaml, const char *arguments)
{
    write_file("test.yaml", yaml);
    shell_ok("weir run test.yaml --no-plots %s", arguments ? arguments : "");
    return load_result("results/test.h5");
}

static const column *find_column(const table *rows, const char *name)
{
    const column *found = table_find(rows, name);
    ck_assert_msg(found, "%s has no column %s", rows->name, name);
    return found;
}

static void rule_out(const table *rows, char *condition, bool *excluded)
{
    const column *tested = find_column(rows, strsep(&condition, "="));
    ck_assert_ptr_nonnull(condition);
    double number = strtod(condition, NULL);
    for (size_t row = 0; row < rows->rows; row++) {
        if (tested->type == COLUMN_TEXT)
            excluded[row] |= !string_equal(column_text(tested, row), condition);
        else
            excluded[row] |=
                isnan(number) ? column_applies(tested, row) : column_number(tested, row) != number;
    }
}

number_list select_numbers(const result *from, const char *table_name, const char *column_name,
                           const char *where)
{
    const table *rows = result_table(from, table_name);
    ck_assert_msg(rows, "there is no table %s", table_name);
    const column *chosen = find_column(rows, column_name);
    bool *excluded = arena_new(&memory, rows->rows, sizeof *excluded);
    for (char *rest = arena_printf(&memory, "%s", where ? where : ""); rest && *rest;)
        rule_out(rows, strsep(&rest, ","), excluded);

    double *values = arena_new(&memory, rows->rows, sizeof *values);
    number_list found = {.values = values};
    for (size_t row = 0; row < rows->rows; row++)
        if (!excluded[row])
            found.sum += values[found.count++] = column_number(chosen, row);
    return found;
}

double summary_mean(const result *from, const char *where_format, ...)
{
    PRINT_ARGUMENTS(where, where_format);
    number_list found = select_numbers(from, "summary", "mean", where);
    ck_assert_msg(found.count == 1, "%zu rows of summary have %s", found.count, where);
    return found.sum;
}
