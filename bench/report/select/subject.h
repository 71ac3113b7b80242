/* One result, or several joined as one, with the attributes read and checked: what every figure
 * and table starts from. It does not change once it is presented, so threads can share it. */
#ifndef BENCH_REPORT_SELECT_SUBJECT_H
#define BENCH_REPORT_SELECT_SUBJECT_H

#include "report/analysis/published.h"
#include "report/select/style.h"
#include "store/result.h"
#include "util/zone.h"

typedef struct {
    const char *name; /* its value of RUN */
    const result *data;
    const config_node *config, *schema, *inputs; /* as stored */
} subject_run;

typedef struct {
    arena memory;
    subject_run *runs;
    size_t run_count;
    result *opened;          /* the results that it owns, one for each run; or NULL */
    struct subject_log *log; /* all that changes */
    schema meaning;
    const char *zone_name; /* "" unless the result says that its times are dates */
    const time_zone *zone; /* NULL for UTC */

    /* Set by subject_present. */
    const config_node *config;
    const char *title;
    name_list notes; /* for every figure and table */
    published_list published;
    house_style style;
} subject;

/* Close it whether or not these work. No cell of a file is read until it is asked for. */
bool subject_open(subject *self, const result *data, failure *why);
bool subject_open_files(subject *self, name_list paths, failure *why);
void subject_close(subject *self);

/* Reads the keys that present a result. A NULL `config` stands for that of the first run. */
bool subject_present(subject *self, const config_node *config, failure *why);

/* False once any reading of its rows has failed. What was left out for lack of rows since then may
 * have been left out wrongly. */
bool subject_is_whole(const subject *self, failure *why);
void subject_record_damage(const subject *self, const failure *why);

/* Says it once, however often a figure or table is made. */
void subject_warn(const subject *self, const char *message);

/* Whether it was run with --quick. */
bool run_is_reduced(const subject_run *run);

/* The number that a value of an axis stands for, as it may be a name; NaN if there is none. */
double subject_axis_number(const subject *self, const char *axis, const char *value);

/* The type of the component with this label; the label itself if no config gives it. */
const char *subject_type_of(const subject *self, const char *label);

/* Whether all trials of some run saw one and the same generated stream. */
bool subject_has_one_stream(const subject *self);

#endif
