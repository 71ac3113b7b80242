#include "live/stream.h"

#include "live/lines.h"

#include <inttypes.h>
#include <xxhash.h>

bool stream_start(live_stream *self, const live_setting *setting, failure *why)
{
    *self = (live_stream){.setting = setting, .order = {.setting = setting, .to = &self->answers}};
    return estimator_start(&self->answers, setting, why);
}

void stream_free(live_stream *self)
{
    order_free(&self->order);
    estimator_free(&self->answers);
}

static void mark(input_mark *read, const live_row *row, size_t size)
{
    read->hash = XXH3_64bits_withSeed(row, size, read->hash);
    if (!read->rows++) {
        read->first_hash = read->hash;
        read->first_time = row->time;
    }
    read->spans_time |= row->time != read->first_time;
}

static bool begins_alike(const live_stream *self)
{
    return self->earlier.spans_time && self->read.first_hash == self->earlier.first_hash;
}

bool stream_is_rereading(const live_stream *self)
{
    return !self->read.rows || (begins_alike(self) && self->read.rows < self->earlier.rows);
}

static bool end_rereading(const live_stream *self, failure *why)
{
    if (self->read.hash != self->earlier.hash)
        return fail(why,
                    "the input begins as the last run's did, but its first %" PRIu64 " rows differ "
                    "from those that --state holds; give only new rows, or another state",
                    self->read.rows);
    say_note("passed over the first %" PRIu64 " rows, which the last run read", self->read.rows);
    return true;
}

bool stream_add(live_stream *self, const live_row *row, failure *why)
{
    if (self->has_state) {
        mark(&self->read, row, live_row_size(self->setting));
        if (begins_alike(self) && self->read.rows <= self->earlier.rows)
            return self->read.rows < self->earlier.rows || end_rereading(self, why);
        /* The row changes its own window and, through history, every later one. */
        int64_t pane = live_pane_of(self->setting, row->time);
        if (pane <= self->answers.printed_through)
            self->answers.printed_through = pane - (pane > INT64_MIN);
    }
    return order_add(&self->order, row, why);
}

bool stream_finish(live_stream *self, failure *why)
{
    /* Only the hash of all the earlier rows is kept, so fewer cannot be checked against it. */
    if (self->read.rows && stream_is_rereading(self))
        say_warning("passed over all %" PRIu64
                    " rows, as the input begins like the last run's, which had %" PRIu64
                    "; if some are new, give those alone",
                    self->read.rows, self->earlier.rows);
    /* A later run may yet reach a stray's window. */
    if (!order_finish(&self->order, !self->has_state, why))
        return false;
    if (!self->answers.windows && !self->has_state)
        return fail(why, "the stream is shorter than one window");
    if (self->order.has_clock)
        self->answers.printed_through = self->order.open;
    print_header(&self->answers);
    return true;
}
