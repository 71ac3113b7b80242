#include "tests/estimating.h"

#include <stdarg.h>
#include <stdio.h>

static arena kept;

static double next_number(const char **at)
{
    char *end = (char *)*at;
    double number = **at == ',' ? NAN : strtod(*at, &end);
    *at = end + 1;
    return number;
}

printed run_estimate(const char *format, ...)
{
    char arguments[1024];
    va_list list;
    va_start(list, format);
    vsnprintf(arguments, sizeof arguments, format, list);
    va_end(list);
    shell_result ran = shell("weir estimate %s", arguments);
    ck_assert_msg(ran.status == 0, "%s: %.1000s", arguments, ran.err);
    size_t count = 0;
    for (const char *at = strchr(ran.out, '\n'); (at = strchr(at + 1, '\n'));)
        count++;
    printed_line *lines = arena_new(&kept, count + 1, sizeof *lines);
    const char *at = ran.out;
    for (printed_line *line = lines; line < lines + count; line++) {
        at = strchr(at, '\n') + 1;
        line->start = next_number(&at);
        line->end = next_number(&at);
        int length = (int)strcspn(at, ",");
        snprintf(line->output, sizeof line->output, "%.*s", length, at);
        at += length + 1;
        double *cells[] = {&line->sampled,  &line->late,     &line->raw, &line->raw_low,
                           &line->raw_high, &line->estimate, &line->low, &line->high};
        for (size_t i = 0; i < LENGTH(cells); i++)
            *cells[i] = next_number(&at);
    }
    return (printed){lines, count, ran.err};
}

printed_score score_lines(printed got, const double *exact)
{
    double error = 0, raw_error = 0, covered = 0, raw_covered = 0;
    for (size_t i = 0; i < got.count; i++) {
        const printed_line *line = &got.lines[i];
        error += fabs(line->estimate - exact[i]);
        raw_error += fabs(line->raw - exact[i]);
        covered += line->low <= exact[i] && exact[i] <= line->high;
        raw_covered += line->raw_low <= exact[i] && exact[i] <= line->raw_high;
    }
    return (printed_score){error / raw_error, covered / (double)got.count,
                           raw_covered / (double)got.count};
}

void write_text(const char *path, text *content)
{
    write_file(path, text_string(content));
    free(content->bytes);
    *content = (text){0};
}
