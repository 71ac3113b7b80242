/* A gnuplot script in the making. Places are in points from the top left corner. The layout is
 * done here and not by gnuplot, whose terminals each guess at the size of text in their own way. */
#ifndef BENCH_REPORT_PLOT_CANVAS_H
#define BENCH_REPORT_PLOT_CANVAS_H

#include "report/select/subject.h"

typedef struct {
    double left, top, width, height;
} box;

typedef struct {
    arena *memory;
    const house_style *style;
    text data, body;
    size_t blocks;
} canvas;

typedef enum {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
} alignment;

typedef struct {
    double size;
    alignment align;
    int angle;
    uint32_t colour;
} lettering;

#define LINE_HEIGHT 1.25 /* in font sizes */

/* Of the widest line in DejaVu Sans, which is wider than most fonts. */
double text_width(const char *string, double size);

/* Breaks at newlines, and between words where a line would be wider than `width`. */
name_list text_wrap(arena *memory, const char *string, double size, double width);

/* `y` is the middle of the line, or of the first line. */
void canvas_text(canvas *self, double x, double y, lettering how, const char *string);
void canvas_lines(canvas *self, double x, double y, lettering how, name_list lines);

/* `style` is in gnuplot's words. */
void canvas_stroke(canvas *self, double x, double y, double to_x, double to_y, const char *style);
void canvas_marker(canvas *self, double x, double y, const char *style);
void canvas_shape(canvas *self, const char *shape, box place, const char *style);

/* Starts a block of numbers, and returns its name. */
const char *canvas_begin_data(canvas *self);
void canvas_add_row(canvas *self, const double *numbers, size_t count);
void canvas_end_data(canvas *self);

/* The whole script, in the arena. `styles` defines the line styles. Frees the rest. */
const char *canvas_finish(canvas *self, double width, double height, const char *styles);

void canvas_discard(canvas *self);

#endif
