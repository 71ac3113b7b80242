/* Turns the readings of a running count of arrivals, such as sFlow's sample pool, into the arrivals
 * before each edge between two panes. */
#ifndef BENCH_LIVE_COUNTER_H
#define BENCH_LIVE_COUNTER_H

#include "live/setting.h"

/* The arrivals from the start of the stream up to some moment. Two errors are in that number: that
 * of the guesses so far, which carries on, and one of the moment alone. Both are variances. */
typedef struct {
    double count, guessed, local;
} arrival_count;

/* Two successive readings with an edge between them. */
typedef struct {
    int64_t from, to;
    arrival_count before;
    double dropped, guessed; /* between them */
} crossing;

/* Starts as {0}. */
typedef struct {
    bool has_begun;
    int64_t first_time, time; /* the latter is of the last reading */
    double rate;
    double reading;                     /* the last that moved */
    arrival_count now;                  /* at that reading */
    double expected, expected_variance; /* the arrivals since then, by the sample */
    crossing *crossings;
    size_t crossing_count, crossing_capacity;

    /* In this run. */
    uint64_t readings, breaks;
    double excess, excess_variance, compared; /* of the counted arrivals over the expected */
    bool has_warned;
} arrival_counter;

/* Takes the reading of a row that is no earlier than any before it. Fails if the readings are
 * plainly not those of one counter. */
bool counter_read(arrival_counter *self, const live_setting *setting, const live_row *row,
                  failure *why);

/* At the start and at the end of a pane; NaN if no reading lies in or on both sides of it. Panes
 * must be asked for in order. */
void counter_span(arrival_counter *self, const live_setting *setting, int64_t pane,
                  arrival_count *start, arrival_count *end);

void counter_say_breaks(const arrival_counter *self);

void count_save(const arrival_count *count, weir_writer *writer);
arrival_count count_load(weir_reader *reader);
void counter_save(const arrival_counter *self, weir_writer *writer);
void counter_load(arrival_counter *self, weir_reader *reader);
void counter_free(arrival_counter *self);

#endif
