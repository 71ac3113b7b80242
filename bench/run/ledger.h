/* Which work a result, a shard or a part holds, by what determines that work and not by where it
 * stands in a grid. It is stored as the attribute `work`.
 *
 * A setup's rows fall into *strands*, which can be computed and reused apart. Strand m + 1 has the
 * rows of its method m, and strand 0 all the others. Rows are the same wherever the key of their
 * strand, the values of the knobs and the trial are the same. */
#ifndef BENCH_RUN_LEDGER_H
#define BENCH_RUN_LEDGER_H

#include "run/grid.h"
#include "store/result.h"

enum {
    MAX_STRANDS = 63, /* a set of strands has a bit for each */
    OTHER_ROWS = 1    /* the set of strand 0 */
};

/* A name that the config gives to something, and that changes no number. */
typedef struct {
    const char *column, *text;
    uint64_t key; /* of a strand: what sets it apart within its setup */
} row_label;

/* A setup's labels: one for each strand, and then those of its bounds and the like. */
typedef struct {
    size_t strand_count, count;
    row_label *items;
} roster;

typedef struct {
    int64_t cell;
    uint64_t key;
    answers_kept answers;
    const roster *labels;
} ledger_setup;

/* It covers every value of the scoring knobs. */
typedef struct {
    size_t setup, first_point, point_count;
    int64_t first_trial, trial_count;
    uint64_t strands;
} holding;

typedef struct {
    const grid *grid;
    arena memory;
    numbering cells; /* of the setups */
    ledger_setup *setups;
    holding *holdings;
    size_t holding_count, setup_capacity, holding_capacity;
    double seconds; /* that the work was expected to take */
} ledger;

ledger ledger_start(const grid *cells);
void ledger_free(ledger *self);

/* Copies its labels. Returns the setup's index, and adds nothing if its cell is there already. */
size_t ledger_add_setup(ledger *self, ledger_setup added);
void ledger_add_holding(ledger *self, holding added);

static inline uint64_t every_strand(const roster *labels)
{
    return (UINT64_C(1) << labels->strand_count) - 1;
}

/* The strand of a row with this `method`. */
size_t roster_strand(const roster *labels, const char *method);
uint64_t strand_key(const ledger_setup *owner, size_t strand);

/* Sets the attribute, for a result that has its `config` already. The setups are those of `named`,
 * the holdings and seconds those of `held`, and `rows` has the count of each of the kind's tables.
 */
void ledger_record(const ledger *named, const ledger *held, const size_t *rows, result *into);

/* Adds what an opened result holds. False if it has no ledger, or that, its config or the lengths
 * of its tables have changed since it was written. */
bool ledger_read(ledger *self, const result *from);

/* The seconds of work that a result holds; NaN if it does not say. */
double ledger_seconds(const result *from);

#endif
