#include "experiments/correlated/thresholds.h"

#include "internal/hash.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void append(threshold_list *list, size_t *capacity, const double *values, size_t count)
{
    list->values = memory_reserve(list->values, capacity, list->count + count, sizeof *values);
    memcpy(list->values + list->count, values, count * sizeof *values);
    list->count += count;
}

void thresholds_sort(threshold_list *list)
{
    gsl_sort(list->values, 1, list->count);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->values[i] != list->values[kept - 1])
            list->values[kept++] = list->values[i];
    list->count = kept;
}

static bool read_values(const question *asked, threshold_list *all, failure *why)
{
    source_reader *reader = source_read(asked->tuples, 0, why);
    size_t capacity = 0;
    batch next;
    bool ok = reader;
    while (ok && (ok = source_next(reader, &next, why)) && next.count) {
        append(all, &capacity, next.values[0], next.count);
        if (!asked->all_thresholds || all->count <= 2 * MAX_THRESHOLDS)
            continue;
        thresholds_sort(all);
        if (all->count > MAX_THRESHOLDS)
            break;
    }
    source_close(reader);
    return ok && (all->count || config_fail(why, asked->node, "the stream has no tuples"));
}

/* Moves the values below `bound` to the front, and returns where they end. It does not branch on
 * them, which makes it several times as fast as the selection of GSL. */
static size_t partition(double *values, size_t first, size_t end, double bound)
{
    for (size_t i = first; i < end; i++) {
        double value = values[i];
        values[i] = values[first];
        values[first] = value;
        first += value < bound;
    }
    return first;
}

/* Puts the values of these rising ranks where sorting would: a quicksort that enters only the
 * parts that hold one. Its pivots are medians of three at random, so no order of a stream is slow.
 */
static void place_ranks(double *values, size_t first, size_t end, const double *ranks, size_t count)
{
    if (!count || end - first < 2)
        return;
    uint64_t random = first + end;
    double three[3];
    for (size_t i = 0; i < LENGTH(three); i++)
        three[i] = values[first + weir_random_next(&random) % (end - first)];
    double pivot = fmax(fmin(three[0], three[1]), fmin(fmax(three[0], three[1]), three[2]));
    size_t split = partition(values, first, end, pivot), below = 0;
    /* The least values are in place once they are in front. */
    bool is_least = split == first;
    if (is_least)
        split = pivot < INFINITY ? partition(values, first, end, nextafter(pivot, INFINITY)) : end;
    while (below < count && (size_t)ranks[below] < split)
        below++;
    place_ranks(values, first, split, ranks, is_least ? 0 : below);
    place_ranks(values, split, end, ranks + below, count - below);
}

/* Half select 1% of the tuples, 2%, and so on. The others select from one tuple to all of them in
 * equal ratios, as small selections are where relative error is hard to keep. */
static threshold_list spread_by_rank(threshold_list *all, weir_predicate predicate)
{
    threshold_list spread = {memory_new(DEFAULT_THRESHOLDS, sizeof(double)), NULL,
                             DEFAULT_THRESHOLDS};
    size_t half = DEFAULT_THRESHOLDS / 2;
    double tuples = (double)all->count;
    for (size_t i = 0; i < DEFAULT_THRESHOLDS; i++) {
        double selected = i < half ? ceil(tuples * (double)(i + 1) / (double)half)
                                   : floor(pow(tuples, (double)(i - half) / (double)half));
        spread.values[i] = predicate == WEIR_AT_MOST ? selected - 1 : tuples - selected;
    }
    thresholds_sort(&spread);
    place_ranks(all->values, 0, all->count, spread.values, spread.count);
    for (size_t i = 0; i < spread.count; i++)
        spread.values[i] = all->values[(size_t)spread.values[i]];
    free(all->values);
    return spread;
}

static threshold_list make_ranges(size_t count)
{
    return (threshold_list){memory_new(count, sizeof(double)), memory_new(count, sizeof(double)),
                            count};
}

/* Ranges that hold a half, a tenth and a hundredth of the tuples, each at evenly spread places. */
static threshold_list ranges_by_rank(threshold_list *all)
{
    enum {
        PLACES = 10
    };
    static const double shares[] = {0.5, 0.1, 0.01};
    threshold_list ranges = make_ranges(PLACES * LENGTH(shares));
    gsl_sort(all->values, 1, all->count);
    for (size_t i = 0; i < ranges.count; i++) {
        size_t held = (size_t)ceil(shares[i / PLACES] * (double)all->count);
        size_t first = (all->count - held) * (i % PLACES) / (PLACES - 1);
        ranges.lows[i] = all->values[first];
        ranges.values[i] = all->values[first + held - 1];
    }
    free(all->values);
    return ranges;
}

static threshold_list listed(const question *asked)
{
    threshold_list list = make_ranges(asked->threshold_count);
    for (size_t i = 0; i < list.count; i++) {
        const selection *item = &asked->thresholds[i];
        list.lows[i] = (double)item->low;
        list.values[i] = (double)(asked->predicate == WEIR_AT_LEAST ? item->low : item->high);
    }
    if (asked->predicate != WEIR_BETWEEN) {
        free(list.lows);
        list.lows = NULL;
    }
    return list;
}

void thresholds_free(threshold_list *self)
{
    free(self->values);
    free(self->lows);
}

bool thresholds_choose(const question *asked, threshold_list *chosen, failure *why)
{
    *chosen = (threshold_list){0};
    if (asked->thresholds)
        *chosen = listed(asked);
    else if (!read_values(asked, chosen, why))
        return false;
    else if (asked->predicate == WEIR_BETWEEN)
        *chosen = ranges_by_rank(chosen);
    else if (!asked->all_thresholds)
        *chosen = spread_by_rank(chosen, asked->predicate);
    if (!chosen->lows)
        thresholds_sort(chosen);
    if (chosen->count > MAX_THRESHOLDS)
        return config_fail(why, asked->node,
                           "there are more than %d thresholds; list fewer, or leave the key out",
                           MAX_THRESHOLDS);
    return true;
}
