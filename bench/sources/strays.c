/* The bulk is what is left when a twentieth of the tuples is cut from each end. A stray lies
 * further from it than three times its length, which is Tukey's factor for "far out". */
#include "sources/strays.h"

#include "util/dates.h"

#include <inttypes.h>

enum {
    FEWEST_TUPLES = 10, /* fewer have no bulk to speak of */
    CUT_ONE_IN = 20,
    FAR_OUT = 3
};

typedef struct {
    const spool *tuples;
    frame *row;
    bool failed;
    failure *why;
} prober;

static int64_t time_at(prober *self, uint64_t index)
{
    self->failed = self->failed || !spool_read(self->tuples, index, 1, self->row, 0, self->why);
    return self->failed ? 0 : self->row->time[0];
}

static uint64_t count_before(prober *self, __int128 limit)
{
    uint64_t low = 0, high = self->tuples->rows;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (time_at(self, middle) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_time(text *words, const char *before, int64_t time, const source_facts *facts)
{
    text_add(words, before);
    if (facts->has_dates)
        text_printf(words, "%s (%" PRId64 " s)", date_spell(time, facts->zone).text, time / SECOND);
    else
        text_printf(words, "%s s", spell_number(time_in_seconds(time)).text);
}

bool strays_describe(const spool *by_time, const source_facts *facts, text *words, failure *why)
{
    uint64_t count = by_time->rows, cut = count / CUT_ONE_IN + 1;
    if (count < FEWEST_TUPLES)
        return true;
    prober self = {by_time, frame_create(&by_time->shape, 1), false, why};
    __int128 start = time_at(&self, cut), end = time_at(&self, count - 1 - cut);
    uint64_t early = count_before(&self, start - FAR_OUT * (end - start));
    uint64_t late = count - count_before(&self, end + FAR_OUT * (end - start) + 1);
    if (end > start && early + late) {
        text_printf(words, "%" PRIu64 " of the %" PRIu64 " times %s far from the rest",
                    early + late, count, early + late == 1 ? "lies" : "lie");
        add_time(words, early + late == 1 ? ": " : ", such as ",
                 time_at(&self, early ? 0 : count - 1), facts);
        add_time(words, ". The rest run from ", time_at(&self, early), facts);
        add_time(words, " to ", time_at(&self, count - 1 - late), facts);
        text_add(words, ", so most time windows are empty; drop strays with 'where'");
    }
    frame_destroy(self.row);
    return !self.failed;
}
