#include "live/order.h"

#include "live/lines.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* The rows after a suspect vote on it. Two votes decide, so that two strays in a row are known
     * as such, and a real pause delays an answer by only two rows. */
    VOTES = 2,
    MOST_WAITING = 2 * VOTES
};

static size_t count_rows(const row_order *self, const text *rows)
{
    return rows->length / live_row_size(self->setting);
}

static const live_row *row_at(const row_order *self, const text *rows, size_t index)
{
    return (const live_row *)(const void *)(rows->bytes + index * live_row_size(self->setting));
}

/* A step of the clock that is taken on trust: one that closes at most three panes, and costs at
 * most ten minutes of rows. One within the lateness costs none. */
static uint64_t trusted_step(const row_order *self)
{
    const int64_t most = 600 * SECOND, slide = self->setting->shape.slide;
    int64_t step = slide > most / 3 ? most : 3 * slide;
    return (uint64_t)(step > self->setting->lateness ? step : self->setting->lateness);
}

static bool is_suspect(const row_order *self, int64_t time)
{
    return !self->has_clock || excess(time, self->clock) > trusted_step(self);
}

bool order_check_time(const row_order *self, int64_t time, failure *why)
{
    if (!is_suspect(self, time) || (!self->has_clock && !self->waiting.length))
        return true;
    int64_t latest = self->has_clock ? self->clock : INT64_MIN;
    for (size_t i = 0; i < count_rows(self, &self->waiting); i++)
        if (row_at(self, &self->waiting, i)->time > latest)
            latest = row_at(self, &self->waiting, i)->time;
    uint64_t panes = excess(live_pane_of(self->setting, time), live_pane_of(self->setting, latest));
    return panes <= MAX_EMPTY_PANES ||
           fail(why,
                "this time is %" PRIu64 " windows after the one before it, and the limit is %d; "
                "if either is a stray, drop it with --where",
                panes, MAX_EMPTY_PANES);
}

static bool hold(row_order *self, const live_row *row, int64_t pane, failure *why)
{
    if (self->held_rows == MAX_HELD_ROWS)
        return fail(
            why,
            "%d rows are waiting for their windows, which is the limit; shorten --lateness, "
            "or drop the rows of a wrong clock with --where",
            MAX_HELD_ROWS);
    size_t low = 0, high = self->held_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->held[middle].pane < pane)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == self->held_count || self->held[low].pane != pane) {
        self->held = memory_reserve(self->held, &self->held_capacity, self->held_count + 1,
                                    sizeof *self->held);
        memmove(self->held + low + 1, self->held + low,
                (self->held_count++ - low) * sizeof *self->held);
        self->held[low] = (held_pane){.pane = pane};
    }
    text_add_bytes(&self->held[low].rows, row, live_row_size(self->setting));
    self->held_rows++;
    return true;
}

static bool take(row_order *self, const live_row *row, failure *why)
{
    self->has_begun = true;
    return estimator_take(self->to, row, why);
}

/* Hands on the rows that were held for the open pane. */
static bool release(row_order *self, failure *why)
{
    if (!self->held_count || self->held[0].pane > self->open)
        return true;
    text rows = self->held[0].rows;
    memmove(self->held, self->held + 1, --self->held_count * sizeof *self->held);
    self->held_rows -= count_rows(self, &rows);
    bool ok = true;
    for (size_t i = 0; ok && i < count_rows(self, &rows); i++)
        ok = take(self, row_at(self, &rows, i), why);
    free(rows.bytes);
    return ok;
}

/* Closes the panes before this one. */
static bool open_pane(row_order *self, int64_t pane, failure *why)
{
    if (!self->has_begun) {
        self->open = self->held_count && self->held[0].pane < pane ? self->held[0].pane : pane;
        if (!release(self, why))
            return false;
    }
    if (excess(pane, self->open) > (uint64_t)(MOST_WAITING + 1) * MAX_EMPTY_PANES)
        return fail(why, "the times jump by %" PRIu64 " windows, and the limit is %d",
                    excess(pane, self->open), MAX_EMPTY_PANES);
    while (self->open < pane)
        if (!estimator_close_pane(self->to, self->open++, why) || !release(self, why))
            return false;
    return true;
}

static void count_late(row_order *self, int64_t pane)
{
    __int128 behind = self->clock - live_pane_start(self->setting, pane, 1);
    if (behind >= self->lateness_needed)
        self->lateness_needed = (uint64_t)behind + 1;
    estimator_count_late(self->to);
    if (!self->late++)
        say_warning("a tuple came after its window had closed, at %s, and is left out as late; "
                    "%s--lateness TIME keeps windows open for longer",
                    spell_seconds(self->clock).text, self->setting->lateness ? "a larger " : "");
}

/* As in a sweep's source, far is three times the span of the rest. A short gap needs no words. */
static void watch_for_leap(row_order *self, int64_t time)
{
    enum {
        FEWEST_EMPTY_PANES = 1000,
        FAR_OUT = 3
    };
    if (!self->has_clock || self->has_leapt || !is_suspect(self, time))
        return;
    uint64_t panes =
        excess(live_pane_of(self->setting, time), live_pane_of(self->setting, self->clock));
    self->has_leapt = panes > FEWEST_EMPTY_PANES && panes / FAR_OUT > self->to->panes_closed;
    if (self->has_leapt)
        say_warning("the times leap from %s to %s, and the windows between are empty; if the rows "
                    "before are strays, drop them with --where",
                    spell_seconds(self->clock).text, spell_seconds(time).text);
}

static bool place(row_order *self, const live_row *row, bool is_stray, failure *why)
{
    const live_setting *setting = self->setting;
    if (!is_stray && (!self->has_clock || row->time >= self->clock)) {
        watch_for_leap(self, row->time);
        self->has_clock = true;
        self->clock = row->time;
        int64_t settled =
            row->time < INT64_MIN + setting->lateness ? INT64_MIN : row->time - setting->lateness;
        if (!estimator_follow_clock(self->to, row, why) ||
            !open_pane(self, live_pane_of(setting, settled), why))
            return false;
    }
    int64_t pane = live_pane_of(setting, row->time);
    if (self->has_clock && pane < self->open) {
        count_late(self, pane);
        return true;
    }
    if (self->has_clock && pane == self->open)
        return take(self, row, why);
    if (is_stray && !self->strays++)
        say_warning(
            "the time %s is far ahead of the rows around it, so it closes no window; the row "
            "waits for its own, and --where can drop it",
            spell_seconds(row->time).text);
    return hold(self, row, pane, why);
}

/* Places the waiting rows as far as their fates are known. At the end nothing speaks against those
 * that are still in doubt. */
static bool settle(row_order *self, bool has_ended, failure *why)
{
    text *waiting = &self->waiting;
    while (waiting->length) {
        const live_row *first = row_at(self, waiting, 0);
        size_t against = 0, votes = count_rows(self, waiting) - 1;
        for (size_t i = 1; i <= votes; i++)
            against += excess(first->time, row_at(self, waiting, i)->time) > trusted_step(self);
        bool is_stray = is_suspect(self, first->time) && against >= VOTES;
        /* The first row is suspect only for want of a clock, and must not delay the first answer.
         */
        bool is_due =
            !self->has_clock && live_pane_of(self->setting, first->time) <
                                    live_pane_of(self->setting, row_at(self, waiting, votes)->time);
        if (is_suspect(self, first->time) && !is_stray && !has_ended && !is_due &&
            votes - against < VOTES)
            return true;
        if (!place(self, first, is_stray, why))
            return false;
        waiting->length -= live_row_size(self->setting);
        memmove(waiting->bytes, row_at(self, waiting, 1), waiting->length);
    }
    return true;
}

bool order_add(row_order *self, const live_row *row, failure *why)
{
    if (!self->waiting.length && !is_suspect(self, row->time))
        return place(self, row, false, why);
    text_add_bytes(&self->waiting, row, live_row_size(self->setting));
    return settle(self, false, why);
}

bool order_finish(row_order *self, bool with_strays, failure *why)
{
    if (!settle(self, true, why))
        return false;
    if (!self->has_clock)
        return true;
    if (!open_pane(self, live_pane_of(self->setting, self->clock), why))
        return false;
    while (with_strays && self->held_count &&
           excess(self->held[0].pane, self->open) <= MAX_EMPTY_PANES)
        if (!open_pane(self, self->held[0].pane, why))
            return false;
    if (with_strays && self->held_rows)
        say_warning("%zu tuple%s left out, as over %d windows ahead of the rest", self->held_rows,
                    self->held_rows == 1 ? " was" : "s were", MAX_EMPTY_PANES);
    return estimator_close_pane(self->to, self->open, why);
}

void order_say_losses(const row_order *self)
{
    if (self->late)
        say_warning("%" PRIu64 " late tuple%s left out: each came after its window had closed. "
                    "--lateness %" PRIu64 "s would have waited for all",
                    self->late, self->late == 1 ? " was" : "s were",
                    (self->lateness_needed - 1) / SECOND + 1);
}

static void save_rows(const row_order *self, const text *rows, weir_writer *writer)
{
    for (size_t i = 0; i < count_rows(self, rows); i++) {
        const live_row *row = row_at(self, rows, i);
        weir_write_u64(writer, (uint64_t)row->time);
        weir_write_u64(writer, row->group);
        weir_write_real(writer, row->rate);
        weir_write_real(writer, row->units);
        weir_write_real(writer, row->arrived);
        for (size_t at = 0; at < self->setting->query->shape.columns; at++)
            weir_write_real(writer, row->values[at]);
    }
}

void order_save(const row_order *self, weir_writer *writer)
{
    weir_write_varint(writer, (uint64_t)self->has_clock + self->has_begun);
    weir_write_u64(writer, (uint64_t)self->clock);
    weir_write_u64(writer, (uint64_t)self->open);
    weir_write_varint(writer, count_rows(self, &self->waiting));
    weir_write_varint(writer, self->held_rows);
    save_rows(self, &self->waiting, writer);
    for (size_t i = 0; i < self->held_count; i++)
        save_rows(self, &self->held[i].rows, writer);
}

static void load_row(const row_order *self, weir_reader *reader, live_row *row)
{
    row->time = (int64_t)weir_read_u64(reader);
    row->group = weir_read_u64(reader);
    row->rate = weir_read_real(reader);
    row->units = weir_read_real(reader);
    row->arrived = weir_read_real(reader);
    for (size_t at = 0; at < self->setting->query->shape.columns; at++)
        row->values[at] = weir_read_real(reader);
}

void order_load(row_order *self, weir_reader *reader)
{
    size_t size = live_row_size(self->setting);
    uint64_t stage = weir_read_varint(reader);
    self->has_clock = stage >= 1;
    self->has_begun = stage >= 2;
    self->clock = (int64_t)weir_read_u64(reader);
    self->open = (int64_t)weir_read_u64(reader);
    size_t waiting = weir_read_count(reader, size), held = weir_read_count(reader, size);
    weir_read_require(
        reader, waiting < MOST_WAITING &&
                    (!self->has_clock || self->open <= live_pane_of(self->setting, self->clock)));
    live_row *row = memory_new(1, size);
    failure unused;
    for (size_t i = 0; i < waiting + held && !reader->failed; i++) {
        load_row(self, reader, row);
        int64_t pane = live_pane_of(self->setting, row->time);
        if (i < waiting)
            text_add_bytes(&self->waiting, row, size);
        else
            weir_read_require(reader, (!self->has_clock || pane > self->open) &&
                                          hold(self, row, pane, &unused));
    }
    free(row);
}

void order_free(row_order *self)
{
    for (size_t i = 0; i < self->held_count; i++)
        free(self->held[i].rows.bytes);
    free(self->held);
    free(self->waiting.bytes);
}
