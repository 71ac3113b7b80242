/* The only code that quotes text for gnuplot, or starts it. It suits gnuplot 5.4 and 6. */
#ifndef BENCH_REPORT_PLOT_GNUPLOT_H
#define BENCH_REPORT_PLOT_GNUPLOT_H

#include "util/text.h"

/* Appends a string expression. Nothing in `string` can end it or run a command. */
void gnuplot_quote(text *script, const char *string);

typedef enum {
    IMAGE_PDF,
    IMAGE_PNG,
    IMAGE_SVG,
    IMAGE_FORMATS
} image_format;

const char *image_extension(image_format format);

typedef struct {
    const char *script; /* runs with the variable `format` set to the extension */
    image_format format;
    text image;  /* what it printed, which is whole; to free() */
    failure why; /* "" if it worked */
} drawing;

/* One process draws them all, since loading fonts costs more than most figures. If one fails, a
 * new process takes up the rest. */
void gnuplot_draw(drawing *jobs, size_t count);

#endif
