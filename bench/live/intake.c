#include "live/intake.h"

#include "internal/bound.h"
#include "internal/groups.h"

#include <ctype.h>
#include <stdlib.h>

/* Counts above this are not exact as doubles. */
static const double largest_count = 0x1p53;

/* As in packets, ipkt (nfdump), orig_pkts (Zeek), dPkts (NetFlow 5) and packetDeltaCount (IPFIX).
 */
static bool names_packets(const char *name)
{
    static const char *const endings[] = {"packets",  "pkts",        "pkt",
                                          "pktcount", "packetcount", "packetdeltacount"};
    text letters = {0};
    for (; *name; name++)
        if (isalpha((unsigned char)*name))
            text_printf(&letters, "%c", tolower((unsigned char)*name));
    bool found = false;
    for (size_t i = 0; i < LENGTH(endings); i++)
        found |= string_ends_with(text_string(&letters), endings[i]);
    free(letters.bytes);
    return found;
}

static bool lists(const config_node *names, const char *name)
{
    for (size_t i = 0; i < config_length(names); i++)
        if (string_equal(config_item(names, i)->text, name))
            return true;
    return false;
}

static const char *find_unused_packets(const intake *self, arena *memory)
{
    const char *const *names;
    for (size_t i = 0, count = file_reader_column_names(self->reader, &names); i < count; i++) {
        bool is_used =
            lists(config_find(self->source, "value"), names[i]) || lists(self->group_by, names[i]);
        for (sampling_column column = 0; column < SAMPLING_COLUMNS; column++)
            is_used |= lists(self->columns[column], names[i]);
        if (!is_used && names_packets(names[i]))
            return arena_printf(memory, "%s", names[i]);
    }
    return NULL;
}

bool intake_open(intake *self, const live_setting *setting, arena *memory, failure *why)
{
    size_t columns = setting->query->shape.columns;
    source_request request = {.time = ROLE_REQUIRED,
                              .value = columns ? ROLE_REQUIRED : ROLE_UNUSED,
                              .many_values = columns > 1,
                              .columns = self->asked,
                              .group_by = self->group_by,
                              .may_be_empty = self->may_be_empty,
                              .has_range = true,
                              .min = -WEIR_VALUE_MAX,
                              .max = WEIR_VALUE_MAX};
    if (setting->bound.descriptor) {
        const weir_bound_options *declared = setting->bound.options;
        request.min = fmax(request.min, declared->min);
        request.max = fmin(request.max, declared->max);
    }
    for (sampling_column column = 0; column < SAMPLING_COLUMNS; column++) {
        self->places[column] = columns + request.column_count;
        if (self->columns[column])
            self->asked[request.column_count++] = self->columns[column];
    }
    if (!(self->reader = file_reader_open(self->source, NULL, &request, why)))
        return false;
    if (!setting->has_units && weir_groups_serve(setting->query->aggregate->form))
        self->packets = find_unused_packets(self, memory);
    return file_reader_facts(self->reader)->value_count == columns ||
           fail(why, "this query needs --value %zu times", columns);
}

static bool is_count(double number, double least)
{
    return number >= least && number <= largest_count && number == floor(number);
}

/* Fails for a cell that its option cannot mean. */
static bool read_sampling(const intake *self, const batch *tuples, size_t index, live_row *row,
                          failure *why)
{
    double cells[SAMPLING_COLUMNS] = {[COLUMN_RATE] = self->rate, 1, 1, 0};
    for (sampling_column column = 0; column < SAMPLING_COLUMNS; column++)
        if (self->columns[column])
            cells[column] = tuples->values[self->places[column]][index];
    row->rate = self->columns[COLUMN_ONE_IN] ? 1 / cells[COLUMN_ONE_IN] : cells[COLUMN_RATE];
    row->units = cells[COLUMN_UNITS];
    row->arrived = cells[COLUMN_ARRIVED];
    if (cells[COLUMN_ONE_IN] < 1)
        return fail(why, "the rate is 1 in %.10g; N must be at least 1%s", cells[COLUMN_ONE_IN],
                    cells[COLUMN_ONE_IN] > 0 ? ". For a probability, use --rate-column" : "");
    if (!(row->rate > 0 && row->rate <= 1))
        return fail(why, "rate is %.10g; it must be above 0 and at most 1%s", row->rate,
                    row->rate > 1 ? ". If it means 1 in N, use --one-in-column" : "");
    if (!is_count(row->units, 1))
        return fail(why, "--units-column is %.10g; it must be a whole number from 1 to 2^53",
                    row->units);
    return is_count(row->arrived, 0) ||
           fail(why, "--arrived-column is %.10g; it must be a whole number from 0 to 2^53",
                row->arrived);
}

static void warn_of_packets(intake *self)
{
    say_warning(
        "the column '%s' suggests that these rows are flows, and that packets were sampled. "
        "If so, add --units-column %s: without it the estimates can be far worse than raw",
        self->packets, self->packets);
    self->packets = NULL;
}

/* By chance, a row's units are a multiple of N at most about half the time. */
static void watch_for_scaling(intake *self, const live_row *row)
{
    enum {
        ENOUGH_ROWS = 100
    };
    double one_in = round(1 / row->rate);
    if (self->multiples >= ENOUGH_ROWS || one_in < 2)
        return;
    if (fmod(row->units, one_in) != 0)
        self->multiples = ENOUGH_ROWS;
    else if (++self->multiples == ENOUGH_ROWS)
        say_warning(
            "--units-column is a multiple of %.0f in every row so far. If the collector has "
            "scaled its counts up already, the answers are %.0f times too large: divide the "
            "units and the values by that first",
            one_in, one_in);
}

static bool take_tuple(intake *self, live_stream *stream, const batch *tuples, size_t index,
                       live_row *row, failure *why)
{
    const live_setting *setting = stream->setting;
    if (!read_sampling(self, tuples, index, row, why))
        return file_reader_reject(self->reader, index, why);
    row->time = tuples->time[index];
    for (size_t at = 0; at < setting->query->shape.columns; at++)
        row->values[at] = tuples->values[at][index];
    if (!order_check_time(&stream->order, row->time, why))
        return file_reader_blame(self->reader, index, why);
    if (self->packets && row->rate < 1)
        warn_of_packets(self);
    if (setting->has_units)
        watch_for_scaling(self, row);
    if (setting->has_groups) {
        group_roster *names = &stream->answers.names;
        int64_t pane = live_pane_of(setting, row->time);
        row->group = tuples->group[index];
        if (!roster_touch(names, row->group, pane))
            roster_add(names, row->group, pane, file_reader_group_name(self->reader, index));
    }
    return stream_add(stream, row, why);
}

bool intake_read(intake *self, live_stream *stream, state_keeper *keeper, failure *why)
{
    live_row *row = memory_new(1, live_row_size(stream->setting));
    batch tuples = {0};
    bool ok;
    while ((ok = keeper_rest(keeper, stream, why))) {
        ok = file_reader_next(self->reader, &tuples, why);
        keeper_resume(keeper);
        for (size_t index = 0; ok && index < tuples.count; index++)
            ok = take_tuple(self, stream, &tuples, index, row, why);
        if (!ok || !tuples.count)
            break;
    }
    free(row);
    return ok;
}
