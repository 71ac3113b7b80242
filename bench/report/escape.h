/* Text that stays text. gnuplot.c does the same for scripts. */
#ifndef BENCH_REPORT_ESCAPE_H
#define BENCH_REPORT_ESCAPE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Reads one character and moves past it. A byte that is not UTF-8, and a control character other
 * than a tab or a newline, reads as U+FFFD. */
uint32_t utf8_next(const char **at);

typedef struct {
    char bytes[5];
} utf8_text;
utf8_text utf8_spell(uint32_t character);

/* On one line, for a terminal. Returns its width; `out` may be NULL. */
size_t escape_plain(const char *string, FILE *out);

void escape_markdown(const char *string, FILE *out);
void escape_latex(const char *string, FILE *out);
void escape_html(const char *string, FILE *out);

/* Text between two pieces of markup. */
void html_element(FILE *out, const char *opening, const char *content, const char *closing);

#endif
