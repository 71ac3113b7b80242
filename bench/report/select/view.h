/* The rows that a spec selects, as points with a level in each dimension. Everything here takes
 * time in proportion to the rows, times a logarithm at most. */
#ifndef BENCH_REPORT_SELECT_VIEW_H
#define BENCH_REPORT_SELECT_VIEW_H

#include "report/select/spec.h"
#include "report/select/tuples.h"

typedef struct {
    const char *word; /* NULL for a number */
    double number;
} level;

/* Levels are in order of first appearance, from 1. Level 0 means that it does not apply. */
typedef struct {
    const char *name;
    const column *cells; /* NULL for METRIC and QUANTILE */
    bool is_axis, numeric;
    level *levels;
    size_t level_count; /* with level 0 */
} dimension;

typedef struct {
    uint32_t *at; /* a level for each dimension */
    size_t row;
    double value, low, high; /* the interval is NaN if there is none */
} view_point;

/* Dimension 0 is METRIC. Its levels are the spec's values, and then its helpers. */
typedef struct {
    arena *memory;
    const subject *topic;
    const spec *wanted;
    const table *from;
    dimension *dimensions;
    size_t dimension_count;
    view_point *points;
    size_t count;
    const config_node *where; /* the spec's, and all narrowing since */
    name_list thinned;        /* dimensions that lost some of their values to make room */
} view;

bool view_select(arena *memory, const subject *topic, const spec *wanted, view *self, failure *why);

/* The same points, for other metrics of `summary`. */
bool view_select_beside(const view *other, name_list metrics, view *self, failure *why);

/* Replaces the trials of each point by the spec's quantiles. */
void view_take_quantiles(view *self);

/* SIZE_MAX if there is none. */
size_t view_dimension(const view *self, const char *name);
name_list view_unplaced(const view *self);

/* A level for people to read, and exactly, for a filter. */
const char *view_level_text(const view *self, size_t index, uint32_t number);
const config_node *view_level_node(const view *self, size_t index, uint32_t number);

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
