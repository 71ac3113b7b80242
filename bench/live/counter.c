/* A reading comes only with a sampled row, so three things are not known, and each is estimated
 * with a variance that widens the answer's interval:
 *
 * - How the tuples dropped between two readings fall about an edge. They are split by time.
 * - How many arrived where the counter says nothing: before the first reading, after the last, and
 *   across a restart. Each sampled tuple then stands for 1 / rate, as in a raw answer.
 * - How many arrived while the counter stood still, as it does on devices that update it at
 *   intervals. They are guessed in the same way, until it moves. */
#include "live/counter.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const double wrap = 0x1p32; /* sFlow's and SNMP's counters have 32 bits */

/* A step that stands for more samples than this is a break, and no run of lost datagrams. */
static const double most_lost_samples = 1000;

enum {
    /* Interleaved counters break at every other row, and one that restarts hardly ever. */
    FEW_BREAKS = 10,
    READINGS_PER_BREAK = 10
};

static double guess_variance(double units, double rate)
{
    return units * (1 - rate) / (rate * rate);
}

static arrival_count latest(const arrival_counter *self)
{
    return (arrival_count){self->now.count + self->expected, self->now.guessed,
                           self->expected_variance};
}

/* Both the counter and the rate say how many tuples arrive. */
static void compare_with_rate(arrival_counter *self, double step)
{
    self->excess += step - self->expected;
    self->excess_variance += self->expected_variance;
    self->compared += self->expected;
    /* Five standard errors, since it is looked at after every row, and a tenth for lost rows. */
    if (self->has_warned || self->compared * self->rate < 50 ||
        fabs(self->excess) <= 5 * sqrt(self->excess_variance) + self->compared / 10)
        return;
    self->has_warned = true;
    say_warning(
        "--arrived-column counts %.3g times the arrivals that the rate implies. The estimate "
        "trusts the count, which is wrong if rows were left out, as by --where, of a stream "
        "that it counts whole",
        1 + self->excess / self->compared);
}

static void move_to(arrival_counter *self, const live_row *row)
{
    double step = row->arrived - self->reading;
    double most = most_lost_samples / row->rate + 2 * self->expected;
    if (row->arrived < wrap && self->reading < wrap)
        step -= wrap * round(step / wrap);
    bool is_swapped = row->time == self->time && step < 0 && -step <= most;
    if (self->has_begun && (is_swapped || (step >= 0 && step < row->units)))
        return;
    if (self->has_begun && step > 0 && step <= most) {
        compare_with_rate(self, step);
        self->now.count += step;
    } else {
        self->breaks += self->has_begun;
        self->now.count += self->expected;
        self->now.guessed += self->expected_variance;
    }
    self->reading = row->arrived;
    self->expected = self->expected_variance = 0;
}

bool counter_read(arrival_counter *self, const live_setting *setting, const live_row *row,
                  failure *why)
{
    arrival_count before = latest(self);
    self->rate = row->rate;
    self->expected += row->units / row->rate;
    self->expected_variance += guess_variance(row->units, row->rate);
    move_to(self, row);
    if (!self->has_begun) {
        self->first_time = row->time;
    } else if (live_pane_of(setting, self->time) < live_pane_of(setting, row->time)) {
        self->crossings = memory_reserve(self->crossings, &self->crossing_capacity,
                                         self->crossing_count + 1, sizeof *self->crossings);
        self->crossings[self->crossing_count++] = (crossing){
            self->time, row->time, before, fmax(latest(self).count - row->units - before.count, 0),
            self->now.guessed - before.guessed};
    }
    self->has_begun = true;
    self->time = row->time;
    self->readings++;
    return self->breaks <= FEW_BREAKS || self->breaks * READINGS_PER_BREAK <= self->readings ||
           fail(why,
                "--arrived-column jumps in %" PRIu64 " of %" PRIu64 " rows, so it is not one "
                "running count; if each device or port has its own, choose one with --where",
                self->breaks, self->readings);
}

/* Traffic comes in bursts, and clocks are coarse, so the true share before the edge is taken to lie
 * anywhere from 0 to 1. The variance is the mean squared distance from such a share. */
static arrival_count count_within(const crossing *gap, __int128 edge)
{
    double share = (double)(edge - gap->from) / (double)((__int128)gap->to - gap->from);
    double distance = 1.0 / 12 + (share - 0.5) * (share - 0.5);
    return (arrival_count){gap->before.count + share * gap->dropped,
                           gap->before.guessed + share * gap->guessed,
                           gap->before.local + distance * gap->dropped * gap->dropped};
}

static arrival_count count_at(arrival_counter *self, __int128 edge)
{
    if (edge <= self->first_time)
        return (arrival_count){0};
    size_t past = 0;
    while (past < self->crossing_count && self->crossings[past].to < edge)
        past++;
    self->crossing_count -= past;
    if (past)
        memmove(self->crossings, self->crossings + past, self->crossing_count * sizeof(crossing));
    if (self->crossing_count)
        return count_within(self->crossings, edge);
    arrival_count after = latest(self);
    after.count += 1 / self->rate - 1;
    after.local += guess_variance(1, self->rate);
    return after;
}

void counter_span(arrival_counter *self, const live_setting *setting, int64_t pane,
                  arrival_count *start, arrival_count *end)
{
    __int128 from = live_pane_start(setting, pane, 0), to = live_pane_start(setting, pane, 1);
    *start = *end = (arrival_count){NAN, NAN, NAN};
    if (!self->has_begun || to <= self->first_time || from > self->time)
        return;
    *start = count_at(self, from);
    *end = count_at(self, to);
}

void counter_say_breaks(const arrival_counter *self)
{
    if (self->breaks)
        say_note("the count of arrivals restarted %" PRIu64 " time%s; the rate filled the gap%s",
                 self->breaks, self->breaks == 1 ? "" : "s", self->breaks == 1 ? "" : "s");
}

void count_save(const arrival_count *count, weir_writer *writer)
{
    weir_write_real(writer, count->count);
    weir_write_real(writer, count->guessed);
    weir_write_real(writer, count->local);
}

arrival_count count_load(weir_reader *reader)
{
    arrival_count count;
    count.count = weir_read_real(reader);
    count.guessed = weir_read_real(reader);
    count.local = weir_read_real(reader);
    return count;
}

void counter_save(const arrival_counter *self, weir_writer *writer)
{
    weir_write_varint(writer, self->has_begun);
    weir_write_u64(writer, (uint64_t)self->first_time);
    weir_write_u64(writer, (uint64_t)self->time);
    weir_write_real(writer, self->rate);
    weir_write_real(writer, self->reading);
    weir_write_real(writer, self->expected);
    weir_write_real(writer, self->expected_variance);
    count_save(&self->now, writer);
    weir_write_varint(writer, self->crossing_count);
    for (size_t i = 0; i < self->crossing_count; i++) {
        const crossing *gap = &self->crossings[i];
        weir_write_u64(writer, (uint64_t)gap->from);
        weir_write_u64(writer, (uint64_t)gap->to);
        count_save(&gap->before, writer);
        weir_write_real(writer, gap->dropped);
        weir_write_real(writer, gap->guessed);
    }
}

void counter_load(arrival_counter *self, weir_reader *reader)
{
    self->has_begun = weir_read_varint(reader) != 0;
    self->first_time = (int64_t)weir_read_u64(reader);
    self->time = (int64_t)weir_read_u64(reader);
    self->rate = weir_read_real(reader);
    self->reading = weir_read_real(reader);
    self->expected = weir_read_real(reader);
    self->expected_variance = weir_read_real(reader);
    self->now = count_load(reader);
    self->crossing_count = self->crossing_capacity = weir_read_count(reader, sizeof(crossing));
    self->crossings = memory_new(self->crossing_count, sizeof(crossing));
    for (size_t i = 0; i < self->crossing_count; i++) {
        crossing *gap = &self->crossings[i];
        gap->from = (int64_t)weir_read_u64(reader);
        gap->to = (int64_t)weir_read_u64(reader);
        gap->before = count_load(reader);
        gap->dropped = weir_read_real(reader);
        gap->guessed = weir_read_real(reader);
    }
}

void counter_free(arrival_counter *self)
{
    free(self->crossings);
}
