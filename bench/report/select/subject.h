/* A result, with its attributes read and checked: what every figure and table starts from. It does
 * not change once it is open, so threads can share it. */
#ifndef BENCH_REPORT_SELECT_SUBJECT_H
#define BENCH_REPORT_SELECT_SUBJECT_H

#include "report/analysis/published.h"
#include "store/result.h"

typedef struct {
    double width; /* in points; 0 to follow the number of panels */
    const char *font;
    double font_size;
    bool greyscale;
    const char *commands; /* gnuplot, to run after the house style; may be NULL */
} house_style;

typedef struct {
    arena memory;
    const result *data;
    struct lazy_table *observed;
    const config_node *config;
    const config_node *kind_figures, *headline, *inputs;
    schema meaning;
    const char *title;
    name_list notes; /* for every figure and table */
    published_list published;
    house_style style;
} subject;

/* The config that the result holds. */
const config_node *subject_stored_config(arena *memory, const result *data, failure *why);

/* A NULL `config` stands for the stored one. Close it whether or not this works. */
bool subject_open(subject *self, const result *data, const config_node *config, failure *why);
void subject_close(subject *self);

/* The number that a value of an axis stands for, as it may be a name; NaN if there is none. */
double subject_axis_number(const subject *self, const char *axis, const char *value);

/* A table of the result, to read these values from. */
const table *subject_table(const subject *self, const char *name, name_list values);

#endif
