/* An external merge sort by time. Runs that fit one buffer are radix-sorted; then the same buffer,
 * cut into a slice for each run, feeds a merge. So memory is the same for any number of rows, and
 * one merge suffices for 10^8 of them. */
#include "sources/spool/spool.h"

#include <stdlib.h>

enum {
    HELD_ROWS = 1 << 18,
    FAN_IN = 1 << 9,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS
};

typedef struct {
    const spool *input;
    spool *output;
    frame *held, *pending; /* rows on their way in, and on their way out */
    size_t capacity;       /* of `held` */
    uint32_t *order, *spare;
} sorter;

static size_t least(uint64_t a, size_t b)
{
    return a < b ? (size_t)a : b;
}

static bool flush(sorter *self, failure *why)
{
    bool written = spool_append(self->output, self->pending, why);
    self->pending->count = 0;
    return written;
}

/* Sends the first `count` held rows that `order` names to the output. */
static bool emit(sorter *self, size_t count, failure *why)
{
    frame *pending = self->pending;
    for (size_t done = 0, part; done < count; done += part) {
        part = least(count - done, FRAME_ROWS - pending->count);
        frame_gather(pending, pending->count, self->held, self->order + done, part);
        pending->count += part;
        if (pending->count == FRAME_ROWS && !flush(self, why))
            return false;
    }
    return true;
}

static size_t digit_of(int64_t time, int64_t earliest, unsigned shift)
{
    return (((uint64_t)time - (uint64_t)earliest) >> shift) % DIGITS;
}

static void order_by_time(sorter *self, size_t count)
{
    const int64_t *time = self->held->time;
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        self->order[i] = (uint32_t)i;
        earliest = time[i] < earliest ? time[i] : earliest;
    }
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= (uint64_t)time[i] - (uint64_t)earliest;

    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        uint32_t starts[DIGITS + 1] = {0}, *from = self->order;
        for (size_t i = 0; i < count; i++)
            starts[digit_of(time[i], earliest, shift) + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            self->spare[starts[digit_of(time[from[i]], earliest, shift)]++] = from[i];
        self->order = self->spare;
        self->spare = from;
    }
}

static bool write_runs(sorter *self, failure *why)
{
    for (uint64_t first = 0; first < self->input->rows; first += self->capacity) {
        size_t count = least(self->input->rows - first, self->capacity);
        if (!spool_read(self->input, first, count, self->held, 0, why))
            return false;
        order_by_time(self, count);
        if (!emit(self, count, why))
            return false;
    }
    return flush(self, why);
}

typedef struct {
    int64_t time;            /* of its next row */
    uint64_t unread, end;    /* rows of the input */
    size_t slice, next, top; /* rows of `held` */
} run;

static bool refill(sorter *self, run *from, size_t slice_rows, failure *why)
{
    size_t count = least(from->end - from->unread, slice_rows);
    if (!spool_read(self->input, from->unread, count, self->held, from->slice, why))
        return false;
    from->unread += count;
    from->next = from->slice;
    from->top = from->slice + count;
    from->time = self->held->time[from->next];
    return true;
}

static bool precedes(const run *a, const run *b)
{
    return a->time < b->time || (a->time == b->time && a < b);
}

static void sift_down(run **heap, size_t count, size_t at)
{
    run *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static bool drain(sorter *self, run **heap, size_t count, size_t slice_rows, failure *why)
{
    for (size_t at = count; at-- > 0;)
        sift_down(heap, count, at);
    for (size_t chosen = 0; count > 0; sift_down(heap, count, 0)) {
        run *earliest = heap[0];
        self->order[chosen++] = (uint32_t)earliest->next++;
        if (earliest->next < earliest->top) {
            earliest->time = self->held->time[earliest->next];
            continue;
        }
        if (!emit(self, chosen, why))
            return false;
        chosen = 0;
        if (earliest->unread == earliest->end)
            heap[0] = heap[--count];
        else if (!refill(self, earliest, slice_rows, why))
            return false;
    }
    return true;
}

static bool merge_runs(sorter *self, uint64_t run_rows, size_t fan_in, failure *why)
{
    run *runs = memory_new(fan_in, sizeof *runs), **heap = memory_new(fan_in, sizeof *heap);
    uint64_t rows = self->input->rows;
    bool merged = true;
    for (uint64_t first = 0; merged && first < rows;) {
        size_t count = least((rows - first + run_rows - 1) / run_rows, fan_in);
        size_t slice_rows = self->capacity / count;
        for (size_t i = 0; merged && i < count; i++) {
            uint64_t end = first + least(rows - first, run_rows);
            runs[i] = (run){.unread = first, .end = end, .slice = i * slice_rows};
            heap[i] = &runs[i];
            merged = refill(self, &runs[i], slice_rows, why);
            first = end;
        }
        merged = merged && drain(self, heap, count, slice_rows, why);
    }
    free(runs);
    free(heap);
    return merged && flush(self, why);
}

spool *spool_sort_within(const spool *self, size_t held, size_t fan_in, failure *why)
{
    sorter work = {.input = self,
                   .output = spool_create(&self->shape, why),
                   .held = frame_create(&self->shape, held),
                   .pending = frame_create(&self->shape, FRAME_ROWS),
                   .capacity = held,
                   .order = memory_resize(NULL, held, sizeof *work.order),
                   .spare = memory_resize(NULL, held, sizeof *work.spare)};
    bool sorted = work.output && write_runs(&work, why);
    for (uint64_t run_rows = held; sorted && run_rows < self->rows; run_rows *= fan_in) {
        spool *runs = work.output;
        work.input = runs;
        work.output = spool_create(&self->shape, why);
        sorted = work.output && merge_runs(&work, run_rows, fan_in, why);
        spool_destroy(runs);
    }
    frame_destroy(work.held);
    frame_destroy(work.pending);
    free(work.order);
    free(work.spare);
    if (!sorted)
        spool_destroy(work.output);
    return sorted ? work.output : NULL;
}

spool *spool_sort(const spool *self, failure *why)
{
    return spool_sort_within(self, HELD_ROWS, FAN_IN, why);
}
