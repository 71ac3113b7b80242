/* Seeded properties: numbers and dates read as libc reads them, and a table that is written in any
 * dialect reads back the same. */
#include "internal/hash.h"
#include "sources/files/numbers.h"
#include "tests/reading.h"
#include "util/date_scan.h"

#include <stdlib.h>
#include <time.h>

static uint64_t state = 1;

static size_t below(size_t limit)
{
    return weir_random_next(&state) % limit;
}

#define ONE_OF(...)                                                                                \
    ((const char *const[]){__VA_ARGS__})[below(LENGTH(((const char *const[]){__VA_ARGS__})))]

static void spell_at_random(char *spelling, size_t capacity)
{
    if (below(4) == 0) {
        /* Halfway between two doubles, where rounding is hardest. */
        double low = ldexp(1 + weir_random_unit(&state), (int)below(70));
        snprintf(spelling, capacity, "%.*Lf", (int)below(40),
                 ((long double)low + nextafter(low, INFINITY)) / 2);
        return;
    }
    int range = below(4) ? 60 : 1070;
    double value = ldexp(weir_random_unit(&state) - 0.5, (int)below(2 * range) - range);
    snprintf(spelling, capacity, below(2) || range > 60 ? "%.*e" : "%.*f", (int)below(25),
             isinf(value) ? 1 : value);
}

START_TEST(numbers_round_as_strtod_does)
{
    for (int i = 0; i < 200000; i++) {
        char spelling[128];
        spell_at_random(spelling, sizeof spelling);
        decimal number;
        if (!decimal_scan(span_of(spelling), '.', &number) ||
            decimal_to_real(&number, span_of(spelling)) != strtod(spelling, NULL))
            ck_abort_msg("misread %s", spelling);
    }
}
END_TEST

START_TEST(digits_are_grouped_only_in_threes)
{
    static const char *const wrong[] = {
        "1,23", "1,2345", "0,123", "01,234", "1234,567", ",123", "1,234 567", "1,234,56", "1.234,5",
        "1 2",  "-",      ".",     "e5",     "1e",       "1e+",  "--1",       "1-"};
    decimal number;
    for (size_t i = 0; i < LENGTH(wrong); i++)
        ck_assert_msg(!decimal_scan(span_of(wrong[i]), '.', &number), "read %s", wrong[i]);
    ck_assert(decimal_scan(span_of("\u221212,34,567"), '.', &number) && number.negative &&
              number.digits == 1234567);
}
END_TEST

START_TEST(dates_agree_with_gmtime)
{
    static const struct {
        const char *format;
        date_order order;
    } styles[] = {
        {"%Y-%m-%dT%H:%M:%SZ", DATE_ORDER_AUTO},   {"%Y%m%dT%H%M%S", DATE_ORDER_AUTO},
        {"%d/%m/%Y %H:%M:%S", DATE_ORDER_DMY},     {"%-m/%-d/%Y %-I:%M:%S %p", DATE_ORDER_MDY},
        {"%a, %d %b %Y %T +0000", DATE_ORDER_MDY}, {"%A, %B %-d, %Y %T", DATE_ORDER_DMY},
    };
    for (size_t i = 0; i < 60000; i++) {
        time_t seconds = (time_t)below(18000000000) - 9000000000;
        char spelling[64];
        size_t (*format_time)(char *, size_t, const char *, const struct tm *) = strftime;
        format_time(spelling, sizeof spelling, styles[i % LENGTH(styles)].format, gmtime(&seconds));
        written_date date;
        int64_t time;
        if (!date_scan(span_of(spelling), &date) ||
            !date_to_time(&date, styles[i % LENGTH(styles)].order, &time) ||
            time != SECONDS(seconds))
            ck_abort_msg("misread %s", spelling);
    }
}
END_TEST

typedef struct {
    const char *delimiter, *line_end, *mark, *grouping, *padding;
    bool quotes_all, has_header, has_clutter;
    size_t date_style, rotation;
} dialect;

static dialect choose_dialect(void)
{
    dialect style = {.delimiter = ONE_OF(",", ";", "\t", "|", " ")};
    style.line_end = ONE_OF("\n", "\r\n", "\r");
    style.mark = ONE_OF(".", ",");
    style.grouping = ONE_OF("", "\u00a0", "'", *style.mark == '.' ? "," : ".");
    style.padding = ONE_OF("", "", " ");
    style.quotes_all = below(4) == 0;
    style.has_header = below(4) != 0;
    style.has_clutter = below(2);
    style.date_style = below(4);
    style.rotation = below(3);
    return style;
}

static void add_cell(text *out, const dialect *style, const char *cell)
{
    /* Nothing but a header can tell decimal commas between spaces from delimiters. */
    bool quoted = style->quotes_all || strstr(cell, style->delimiter) || strpbrk(cell, "\"\n#") ||
                  (!style->has_header && strchr(cell, ','));
    text_add(out, quoted ? "\"" : "");
    for (; *cell; cell++)
        text_printf(out, *cell == '"' ? "\"%c" : "%c", *cell);
    text_add(out, quoted ? "\"" : "");
}

static void add_row(text *out, const dialect *style, const char *const cells[3])
{
    for (size_t i = 0; i < 3; i++) {
        text_printf(out, "%s%s", i ? style->delimiter : "", i ? style->padding : "");
        add_cell(out, style, cells[(i + 3 - style->rotation) % 3]);
    }
    text_add(out, style->line_end);
    if (style->has_clutter && below(8) == 0)
        text_printf(out, "%s%s", ONE_OF("", "  ", "# a note, \"so to speak"), style->line_end);
}

static void add_tuple(text *out, const dialect *style, time_t seconds, size_t key, size_t quarters)
{
    static const char *const dates[] = {"%s", "%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S",
                                        "%-m/%-d/%Y %I:%M:%S %p"};
    static const char *const keys[] = {"alpha", "7",           "two words", "say \"hi\"",
                                       "a,b;c", "line\nbreak", "#tag",      "\u00e9t\u00e9"};
    size_t (*format_time)(char *, size_t, const char *, const struct tm *) = strftime;
    char time[64], value[64];
    if (style->date_style)
        format_time(time, sizeof time, dates[style->date_style], gmtime(&seconds));
    else
        snprintf(time, sizeof time, "%lld", (long long)seconds);
    size_t whole = quarters / 4;
    int length = whole < 1000 ? snprintf(value, sizeof value, "%zu", whole)
                              : snprintf(value, sizeof value, "%zu%s%03zu", whole / 1000,
                                         style->grouping, whole % 1000);
    if (quarters % 4)
        snprintf(value + length, sizeof value - length, "%s%zu", style->mark, quarters % 4 * 25);
    add_row(out, style, (const char *const[]){time, keys[key], value});
}

START_TEST(a_table_in_any_dialect_reads_back_the_same)
{
    enum {
        MAX_ROWS = 20000
    };
    static size_t keys[MAX_ROWS], quarters[MAX_ROWS];
    static time_t times[MAX_ROWS];
    for (int round = 0; round < 600; round++) {
        dialect style = choose_dialect();
        size_t rows = round % 100 ? 2 + below(30) : MAX_ROWS;
        text out = {0};
        text_add(&out, ONE_OF("", "\xef\xbb\xbf"));
        if (style.has_header && style.has_clutter)
            text_printf(&out, "Traffic by size%s%s", style.line_end, style.line_end);
        if (style.has_header)
            add_row(&out, &style,
                    (const char *const[]){ONE_OF("when", "When"), "host", ONE_OF("size", "SIZE")});
        for (size_t i = 0; i < rows; i++) {
            /* The last row settles the date order and the decimal mark. */
            times[i] = 1583280000 + (time_t)(i + 1 < rows ? below(8 * 86400) : 20 * 86400);
            keys[i] = below(8);
            quarters[i] = below(below(2) ? 4000 : 400000) | (i + 1 == rows);
            add_tuple(&out, &style, times[i], keys[i], quarters[i]);
        }
        if (below(2))
            out.bytes[out.length - strlen(style.line_end)] = '\0';
        write_file("a.txt", out.bytes);

        reading got = style.has_header
                          ? try_reading("file: a.txt, time: when, key: host, value: size")
                          : try_reading("file: a.txt, time: %zu, key: %zu, value: %zu",
                                        style.rotation % 3 + 1, (style.rotation + 1) % 3 + 1,
                                        (style.rotation + 2) % 3 + 1);
        ck_assert_msg(!got.refusal && got.count == rows, "%s in:\n%.600s",
                      got.refusal ? got.refusal : got.report, out.bytes);
        bool same = true;
        for (size_t i = 0; i < rows; i++)
            same &= got.time[i] == SECONDS(times[i]) && got.value[i] == (double)quarters[i] / 4 &&
                    (got.key[i] == got.key[i / 2]) == (keys[i] == keys[i / 2]);
        ck_assert_msg(same, "misread:\n%.600s", out.bytes);
        free(out.bytes);
    }
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(numbers_round_as_strtod_does, digits_are_grouped_only_in_threes,
              dates_agree_with_gmtime, a_table_in_any_dialect_reads_back_the_same);
}
