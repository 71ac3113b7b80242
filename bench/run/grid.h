/* The axes of a sweep. Cells are numbered with the last axis changing fastest. */
#ifndef BENCH_RUN_GRID_H
#define BENCH_RUN_GRID_H

#include "experiments/kind.h"

enum {
    MAX_CELLS = 1000000,
    NO_KNOB = -1
};

typedef struct {
    const char *name;
    size_t count;
    int64_t stride;
    const config_node **values;
    const char **labels;
    double *numbers;
    bool numeric; /* its column holds the numbers; otherwise the labels */
    int knob;     /* its index among the kind's knobs, or NO_KNOB */
} axis;

typedef struct {
    const kind *kind;
    axis *axes; /* as the sweep lists them, then the knobs that it leaves out */
    size_t axis_count;
    int64_t cells;
    knob_axis knobs[MAX_KNOBS];
    size_t knob_count;
    unsigned scoring_knobs; /* a set of knobs has bit k for knob k */
    const int64_t *points;  /* the cell of each point, counted from its setup's */
    size_t point_count;
} grid;

extern const weir_descriptor range_descriptor;

/* The top-level keys that change no number; ends with NULL. */
extern const char *const presentation_keys[];

bool grid_read(arena *memory, const config_node *root, grid *self, failure *why);

/* Whether `key` is an axis of this config, or can be nothing else. */
bool grid_owns_key(const config_node *root, const char *key);

static inline size_t axis_index(const axis *self, int64_t cell)
{
    return (size_t)(cell / self->stride) % self->count;
}

static inline size_t knob_index(const knob_axis *self, int64_t cell)
{
    return (size_t)(cell / self->stride) % self->count;
}

typedef enum {
    CHANGES_STREAM,
    CHANGES_SETUP,
    CHANGES_POINT,
    CHANGES_SCORE
} axis_effect;

/* The cells in which only the axes with this effect leave their first values, in order. */
int64_t *grid_cells_along(const grid *self, arena *memory, axis_effect effect, size_t *count);

/* The cell with these knobs moved to their first values, and whether they are there already. */
int64_t grid_at_first(const grid *self, int64_t cell, unsigned knobs);
bool grid_is_first(const grid *self, int64_t cell, unsigned knobs);

/* The config as this cell changes it, with its schedule under `drift`. */
const config_node *grid_resolve(const grid *self, arena *memory, const config_node *root,
                                int64_t cell, failure *why);

/* Whether the axis changes this top-level key. */
bool axis_changes(const axis *self, const char *key);

#endif
