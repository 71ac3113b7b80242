/* The rows that a spec selects, as points with a level in each dimension. Everything here takes
 * time in proportion to the rows, times a logarithm at most. */
#ifndef BENCH_REPORT_SELECT_VIEW_H
#define BENCH_REPORT_SELECT_VIEW_H

#include "report/select/levels.h"
#include "report/select/spec.h"
#include "report/select/tuples.h"

typedef struct {
    int64_t number;
    double value;
} trial_value;

typedef struct {
    trial_value *items; /* by rising number */
    size_t count, capacity;
    uint64_t seed;
} trial_list;

typedef struct {
    uint32_t *at;            /* a level for each dimension */
    double value, low, high; /* the interval is NaN if there is none */
    int64_t trials;          /* behind a mean of `summary` */
    trial_list *by_trial;    /* in `summary`, after view_read_trials; NULL if it keeps none */
    const double *beside;    /* in another table: the spec's columns of that name */
} view_point;

/* Dimension 0 is METRIC. Its levels are the spec's values, and then its helpers. */
typedef struct {
    arena *memory;
    const subject *topic;
    const spec *wanted;

    dimension *dimensions;
    size_t dimension_count;
    view_point *points;
    size_t count;
    const config_node *where; /* the spec's, and all narrowing since */
    name_list thinned;        /* dimensions that lost some of their values to make room */
    size_t longest_curve;     /* if its curves were condensed, the points that the longest had */
    const char *left_out; /* a note on the points that have no baseline; NULL if there are none */
} view;

/* Fails if it finds no point. Levels are in the style's order, and then as they first appear. */
bool view_select(arena *memory, const subject *topic, const spec *wanted, view *self, failure *why);

/* The same for metrics of `summary`, with no layout. */
bool view_select_metrics(arena *memory, const subject *topic, name_list metrics,
                         const config_node *where, view *self, failure *why);

/* Keeps only the points that pass the test, if there is one; they may be none. */
typedef bool point_test(void *context, const view *so_far, const view_point *point);
bool view_select_if(arena *memory, const subject *topic, const spec *wanted, point_test *test,
                    void *context, view *self, failure *why);

/* A view whose points can be dropped without changing this one. */
view view_copy(const view *self);

/* Renumbers the levels by the style's `order`. */
void view_put_in_order(view *self);

/* Gives the points of `summary` the values of their trials. */
bool view_read_trials(view *self, failure *why);

/* Replaces the trials of each point by the spec's quantiles. */
void view_take_quantiles(view *self);

/* SIZE_MAX if there is none. */
size_t view_dimension(const view *self, const char *name);
name_list view_unplaced(const view *self);

/* A level for people to read, and exactly, for a filter. */
const char *view_level_text(const view *self, size_t index, uint32_t number);
const config_node *view_level_node(const view *self, size_t index, uint32_t number);

/* A level as the style names it. */
const char *view_level_name(const view *self, size_t index, uint32_t number);

/* A dimension or a value, in words for an axis or a heading. */
const char *view_label(const view *self, const char *name);

/* Whether the point has these values, in each of the dimensions that apply to it. */
bool view_point_has(const view *self, const view_point *point, const config_node *where);

/* The published number that stands beside a point; NULL if there is none. */
const published_value *view_published(const view *self, const view_point *point);

/* "method = raw, rate = 0.1", or "" for NULL. */
const char *describe_where(arena *memory, const config_node *where);

/* The point's levels in these dimensions, as "rate = 0.1, raw": keys and cases need no name. */
const char *view_name_point(const view *self, const view_point *point, name_list dimensions);

/* The levels from 1 up that some point has. */
typedef struct {
    uint32_t *items;
    size_t count;
} level_list;
level_list view_levels(const view *self, size_t index);

/* Those of `names` that have at least so many levels. */
name_list view_having(const view *self, name_list names, size_t levels);

/* Keeps `count` evenly spread levels of a dimension, and the points that it does not apply to. */
void view_narrow(view *self, size_t index, size_t count);

/* Narrows these dimensions until they have at most `limit` combinations. One that is
 * only a part of another does not count. */
void view_thin(view *self, name_list names, size_t limit);

/* Copies each point that a dimension does not apply to into all its levels. */
void view_spread(view *self, size_t index);

/* Makes sure that these dimensions tell all points apart: a lenient spec is narrowed, and another
 * fails. Equal points become one. */
bool view_separate(view *self, name_list names, failure *why);

/* "rate = 0.1, method = raw": what all points share outside `shown`, and what was thinned. */
const char *view_conditions(const view *self, name_list shown);

/* The points, by their levels in some dimensions. Groups are in the order of those levels. */
typedef struct {
    const view *source;
    size_t *dimensions;
    tuple_set keys, patterns; /* a pattern says which dimensions apply */
    size_t *group_of_key;
    size_t *group_of_point;
    const view_point **first; /* of each group */
    size_t count;
} grouping;

grouping view_group(const view *self, name_list names);

/* The group with these levels (one for each dimension of the view), or else one that agrees in all
 * the dimensions that apply to it; SIZE_MAX if there is none. */
size_t grouping_find(const grouping *self, const uint32_t *at);

/* For each group, whether another agrees with it and has more dimensions that apply. */
bool *grouping_covered(const grouping *self);

/* The point of another metric that belongs with `point`; `all` groups by METRIC and more. */
const view_point *grouping_partner(const grouping *all, const view_point *point,
                                   const char *metric);

#endif
