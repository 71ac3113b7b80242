#include "sources/pipeline/run.h"

#include "internal/lanes.h"
#include "sources/generate/arrange.h"
#include "sources/pipeline/drifter.h"

#include "util/exact.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weir/query.h>

#define LAST_TIME (INT64_MAX / 2)
#define MAX_COPIES 1e6

/* Drift of a file's arrivals drops or repeats its tuples. */
typedef struct {
    frame *rows;
    size_t next;
    uint64_t copies_left; /* of the row before `next` */
    uint64_t random;
} repeater;

struct stream_run {
    const stream_plan *plan;
    drift_walk walk;
    arrival_clock clock;
    repeater repeats;
    uint64_t read, arrived, given; /* tuples: from the file, before `where`, and after it */
    dice *column_dice;
    uint64_t key_random;
    tie_maker ties;
    value_sorter *sorter;
    bool sorter_filled;
    drifter *drift;
    deleter *deletions;
    uint32_t picked[FRAME_ROWS];
    uint8_t passed[FRAME_ROWS];
};

stream_run *stream_run_create(const stream_plan *plan, int64_t trial, failure *why)
{
    const generate_options *generate = &plan->generate;
    stream_run *self = memory_new(1, sizeof *self);
    self->plan = plan;
    self->walk = drift_walk_start(&plan->drift, stream_seed(plan, trial, SEED_DRIFT));
    uint64_t arrival_seed = stream_seed(plan, trial, SEED_ARRIVALS);
    if (!plan->file)
        self->clock =
            arrival_clock_start(&plan->arrivals, &self->walk,
                                generate->duration ? generate->duration : LAST_TIME, arrival_seed);
    else if (drift_has_target(&plan->drift, TARGET_ARRIVALS))
        self->repeats =
            (repeater){frame_create(&plan->file->shape, FRAME_ROWS), .random = arrival_seed};

    self->column_dice = memory_new(plan->shape.numbers, sizeof *self->column_dice);
    for (size_t i = 0; i < plan->shape.numbers; i++)
        self->column_dice[i] =
            column_dice(plan->columns[i].name, stream_seed(plan, trial, SEED_COLUMNS),
                        stream_seed(plan, trial, SEED_JOINT));
    self->key_random = stream_seed(plan, trial, SEED_KEYS);
    self->ties.random = stream_seed(plan, trial, SEED_TIES);
    if (plan->drift.count)
        self->drift =
            drifter_create(plan, &self->walk, stream_seed(plan, trial, SEED_DRIFTED_TUPLES));
    if (generate->deletions > 0)
        self->deletions = deleter_create(&plan->shape, plan->weight, generate->deletions,
                                         stream_seed(plan, trial, SEED_DELETIONS));

    bool descending = generate->order == ORDER_DESCENDING;
    if ((descending || generate->order == ORDER_ASCENDING) &&
        !(self->sorter = value_sorter_create(&plan->shape, plan->lead, descending, why))) {
        stream_run_destroy(self);
        return NULL;
    }
    return self;
}

void stream_run_destroy(stream_run *self)
{
    if (!self)
        return;
    drift_walk_end(&self->walk);
    frame_destroy(self->repeats.rows);
    free(self->column_dice);
    value_sorter_destroy(self->sorter);
    drifter_destroy(self->drift);
    deleter_destroy(self->deletions);
    free(self);
}

/* The file's next rows, as far as the stream's duration. */
static bool read_rows(stream_run *self, frame *rows, failure *why)
{
    const stream_plan *plan = self->plan;
    if (!spool_read_frame(plan->file, self->read, rows, why))
        return false;
    if (rows->time && !plan->file->shape.time)
        memset(rows->time, 0, rows->count * sizeof *rows->time);
    while (plan->generate.duration && rows->time && rows->count &&
           rows->time[rows->count - 1] > plan->facts.last_time)
        rows->count--;
    self->read += rows->count;
    return true;
}

/* A tuple comes as many times as the factor says, on average. */
static bool count_copies(stream_run *self, failure *why)
{
    repeater *repeats = &self->repeats;
    int64_t time = repeats->rows->time[repeats->next++] - self->plan->origin;
    double factor = drift_factor(&self->walk, TARGET_ARRIVALS, time);
    if (!(factor <= MAX_COPIES))
        return config_fail(why, self->plan->config,
                           "drift multiplies the arrivals by %.3g at %g s; the limit is %g", factor,
                           (double)time / 1e9, MAX_COPIES);
    double whole = floor(factor);
    repeats->copies_left = (uint64_t)whole + (weir_random_unit(&repeats->random) < factor - whole);
    return true;
}

static bool repeat_rows(stream_run *self, frame *rows, failure *why)
{
    repeater *repeats = &self->repeats;
    size_t count = 0;
    while (count < FRAME_ROWS) {
        if (repeats->copies_left) {
            self->picked[count++] = (uint32_t)repeats->next - 1;
            repeats->copies_left--;
        } else if (repeats->next < repeats->rows->count) {
            if (!count_copies(self, why))
                return false;
        } else if (count) {
            break;
        } else {
            repeats->next = 0;
            if (!read_rows(self, repeats->rows, why))
                return false;
            if (!repeats->rows->count)
                break;
        }
    }
    frame_gather(rows, 0, repeats->rows, self->picked, count);
    rows->count = count;
    return true;
}

static bool next_arrivals(stream_run *self, frame *rows, failure *why)
{
    const stream_plan *plan = self->plan;
    uint64_t left =
        plan->generate.tuples ? (uint64_t)plan->generate.tuples - self->arrived : UINT64_MAX;
    size_t wanted = rows->count = left < FRAME_ROWS ? (size_t)left : FRAME_ROWS;
    if (plan->file) {
        if (!(self->repeats.rows ? repeat_rows : read_rows)(self, rows, why))
            return false;
        rows->count = rows->count < wanted ? rows->count : wanted;
        return true;
    }
    if (rows->time && !arrival_clock_next(&self->clock, rows->time, &rows->count, why))
        return config_fail(why, plan->config, "%s", why->message);
    return rows->count == wanted || !plan->generate.tuples ||
           config_fail(why, plan->config,
                       "drift stops the arrivals after %" PRIu64 " of the %" PRId64
                       " tuples; give a duration instead",
                       self->arrived + rows->count, plan->generate.tuples);
}

static bool next_drawn(stream_run *self, frame *rows, failure *why)
{
    const stream_plan *plan = self->plan;
    if (!next_arrivals(self, rows, why))
        return false;
    size_t count = rows->count;
    for (size_t i = 0; i < plan->shape.numbers; i++)
        if (plan->columns[i].origin == ORIGIN_DRAWN)
            distribution_fill(&plan->columns[i].drawn, &self->column_dice[i], rows->numbers[i],
                              count);
    if (plan->generate.order == ORDER_TIED)
        tie_values(&self->ties, rows->numbers[plan->lead], count);

    const double *values = plan->keys.reads_values ? rows->numbers[plan->lead] : NULL;
    for (size_t row = 0; plan->keys.type && row < count; row++) {
        key_context tuple = {self->arrived + row, values ? values[row] : 0};
        rows->key[row] = key_law_draw(&plan->keys, tuple, &self->key_random);
    }
    self->arrived += count;
    return true;
}

static bool next_ordered(stream_run *self, frame *rows, failure *why)
{
    if (!self->sorter)
        return next_drawn(self, rows, why);
    while (!self->sorter_filled) {
        if (!next_drawn(self, rows, why) || !value_sorter_add(self->sorter, rows, why))
            return false;
        self->sorter_filled = rows->count == 0;
    }
    return value_sorter_next(self->sorter, rows, why);
}

static void copy_times_and_keys(const stream_plan *plan, frame *rows)
{
    for (size_t i = 0; i < plan->shape.numbers; i++) {
        for (size_t row = 0; plan->columns[i].origin == ORIGIN_TIME && row < rows->count; row++)
            rows->numbers[i][row] = (double)rows->time[row] / 1e9;
        for (size_t row = 0; plan->columns[i].origin == ORIGIN_KEY && row < rows->count; row++)
            rows->numbers[i][row] = (double)rows->key[row];
    }
}

/* where_holds, in a form that vectorises. */
WEIR_INLINE void compare_cells(const where_clause *clause, const double *cells, size_t count,
                               uint8_t *passed)
{
    double number = clause->number;
    int64_t if_less = where_accepts(clause, -1), if_equal = where_accepts(clause, 0),
            if_greater = where_accepts(clause, 1);
    WEIR_EACH_LANE(row, count) {
        int64_t unless_less = cells[row] > number ? if_greater : if_equal;
        passed[row] &= (uint8_t)(cells[row] < number ? if_less : unless_less);
    }
}
WEIR_KERNEL_CLONES(compare_cells,
                   (const where_clause *clause, const double *cells, size_t count, uint8_t *passed),
                   (clause, cells, count, passed))

static void run_test(const stream_plan *plan, const plan_test *test, const frame *rows,
                     uint8_t *passed)
{
    size_t count = rows->count;
    memset(passed, 1, count);
    for (size_t i = 0; i < test->condition.count; i++) {
        where_clause clause = test->condition.clauses[i];
        const double *cells = rows->numbers[test->columns[i]];
        bool is_key = plan->columns[test->columns[i]].origin == ORIGIN_KEY;
        if (!may_be_rounded(clause.number)) {
            compare_cells_on[weir_kernel_select()](&clause, cells, count, passed);
            continue;
        }
        for (size_t row = 0; row < count; row++)
            passed[row] &= where_holds_exactly(
                &clause, cells[row],
                is_key ? remainder_of((long double)rows->key[row], cells[row]) : 0);
    }
}

static void run_tests(stream_run *self, frame *rows)
{
    const stream_plan *plan = self->plan;
    if (plan->where.condition.count) {
        run_test(plan, &plan->where, rows, self->passed);
        size_t kept = 0;
        for (uint32_t row = 0; row < rows->count; row++) {
            self->picked[kept] = row;
            kept += self->passed[row];
        }
        frame_gather(rows, 0, rows, self->picked, kept);
        rows->count = kept;
    }
    for (size_t i = 0; plan->conditions && i < plan->shape.flags; i++)
        run_test(plan, &plan->conditions[i], rows, rows->flags[i]);
}

static bool pack_groups(const stream_plan *plan, frame *rows, failure *why)
{
    size_t bits = plan_group_bits(plan);
    double limit = ldexp(1, (int)bits);
    memset(rows->group, 0, rows->count * sizeof *rows->group);
    for (size_t i = 0; i < plan->group_column_count; i++) {
        const double *cells = rows->numbers[plan->group_columns[i]];
        for (size_t row = 0; row < rows->count; row++) {
            if (!(cells[row] >= 0 && cells[row] < limit && cells[row] == floor(cells[row])))
                return config_fail(why, plan->request.group_by,
                                   "%s is %s in a tuple, and group_by needs whole numbers from 0 "
                                   "to 2^%zu - 1 here",
                                   plan->columns[plan->group_columns[i]].name,
                                   spell_number(cells[row]).text, bits);
            rows->group[row] |= (uint64_t)cells[row] << (i * bits);
        }
    }
    return true;
}

static bool check_values(const stream_run *self, const frame *rows, failure *why)
{
    const stream_plan *plan = self->plan;
    for (size_t i = 0; i < plan->shape.numbers; i++) {
        bool declared = plan->request.has_range && plan->facts.value_count && i == plan->outputs[0];
        double min = declared ? fmax(plan->request.min, -WEIR_VALUE_MAX) : -WEIR_VALUE_MAX;
        double max = declared ? fmin(plan->request.max, WEIR_VALUE_MAX) : WEIR_VALUE_MAX;
        const double *values = rows->numbers[i];
        size_t row = count_leading_within(values, rows->count, min, max);
        if (row < rows->count)
            return config_fail(why, plan->config,
                               "row %" PRIu64 " of the stream: %s is %s, outside the %s range, "
                               "%g to %g",
                               self->given + row + 1, plan->columns[i].name,
                               spell_number(values[row]).text, declared ? "declared" : "supported",
                               declared ? plan->request.min : min,
                               declared ? plan->request.max : max);
    }
    return true;
}

bool stream_run_next(stream_run *self, frame *rows, failure *why)
{
    do {
        if (!next_ordered(self, rows, why))
            return false;
        if (!rows->count)
            return true;
        if (self->drift)
            drifter_apply(self->drift, rows);
        copy_times_and_keys(self->plan, rows);
        run_tests(self, rows);
    } while (!rows->count);
    if (self->plan->group_column_count && !pack_groups(self->plan, rows, why))
        return false;
    if (self->deletions)
        deleter_apply(self->deletions, rows);
    if (!check_values(self, rows, why))
        return false;
    self->given += rows->count;
    return true;
}
