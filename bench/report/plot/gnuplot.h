/* The only code that quotes text for gnuplot, or starts it. */
#ifndef BENCH_REPORT_PLOT_GNUPLOT_H
#define BENCH_REPORT_PLOT_GNUPLOT_H

#include "util/text.h"

/* Appends a string literal. Nothing in `string` can end it or run a command. */
void gnuplot_quote(text *script, const char *string);

/* Runs a script with the variable `format` set, and gives what it printed, to free(). */
bool gnuplot_render(const char *script, const char *format, text *image, failure *why);

#endif
