/* From a caller's question to the engines', and from their answers to one. */
#include "correlated/front.h"

#include "base/error.h"
#include "base/records.h"
#include "internal/order.h"

#include <math.h>

void weir_answer_share(weir_correlated_answer *answer, double share, double margin)
{
    answer->estimate = share;
    answer->low = fmax(0, share - margin);
    answer->high = fmin(1, share + margin);
}

static double total_of(const weir_key_weights *found)
{
    double total = 0;
    for (size_t i = 0; i < found->count; i++)
        total += found->items[i].weight;
    return total;
}

static weir_status find_greatest_share(weir_correlated *self, uint64_t threshold,
                                       weir_correlated_answer *answer, weir_error *error)
{
    weir_key_weights found = {0};
    weir_status status = self->engine->weigh_keys(self->copies->state, threshold, &found, error);
    double greatest = 0;
    for (size_t i = 0; i < found.count; i++)
        greatest = fmax(greatest, found.items[i].weight);
    if (found.count)
        weir_answer_share(answer, greatest / total_of(&found), found.margin);
    weir_heap_free(&self->heap, found.items, found.capacity, sizeof *found.items);
    return status;
}

static weir_status ask_copy(weir_correlated *self, void *state, weir_code_range range,
                            weir_correlated_answer *answer, weir_error *error)
{
    if (self->engine->weigh_keys)
        return find_greatest_share(self, range.to, answer, error);
    return self->engine->query && !range.from
               ? self->engine->query(state, range.to, answer, error)
               : self->engine->query_range(state, range, answer, error);
}

static double median(double *numbers, size_t count)
{
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j && numbers[j - 1] > numbers[j]; j--) {
            double larger = numbers[j - 1];
            numbers[j - 1] = numbers[j];
            numbers[j] = larger;
        }
    return numbers[count / 2];
}

/* When most copies are right, so are the medians of their estimates and of their intervals' ends.
 */
static weir_status ask_all(weir_correlated *self, weir_code_range range,
                           weir_correlated_answer *answer, weir_error *error)
{
    weir_status status = weir_correlated_check_answer(answer, "answer", error);
    if (status)
        return status;
    double estimates[WEIR_MAX_COPIES] = {0}, lows[WEIR_MAX_COPIES] = {0},
           highs[WEIR_MAX_COPIES] = {0};
    size_t count = self->copy_count, doubts = 0;
    weir_correlated_answer joined = WEIR_CORRELATED_ANSWER_INIT;
    for (size_t i = 0; i < count; i++) {
        weir_correlated_answer one = WEIR_CORRELATED_ANSWER_INIT;
        if ((status = ask_copy(self, self->copies[i].state, range, &one, error)))
            return status;
        estimates[i] = one.estimate;
        lows[i] = one.low;
        highs[i] = one.high;
        doubts += one.doubtful;
        joined.sample_size = one.sample_size;
    }
    joined.estimate = median(estimates, count);
    joined.low = median(lows, count);
    joined.high = median(highs, count);
    joined.doubtful = 2 * doubts > count;
    weir_result_store(&joined, sizeof joined, answer);
    return WEIR_OK;
}

static weir_status query(weir_correlated *self, weir_value_type type, uint64_t code,
                         weir_correlated_answer *answer, weir_error *error)
{
    weir_status status = weir_correlated_check_type(self, type, error);
    if (status)
        return status;
    if (self->options.predicate == WEIR_BETWEEN)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "the sketch's predicate is between, which takes a range with two ends");
    return ask_all(self, (weir_code_range){0, code ^ weir_predicate_mask(self->options.predicate)},
                   answer, error);
}

static weir_status between(weir_correlated *self, weir_value_type type, uint64_t low, uint64_t high,
                           weir_correlated_answer *answer, weir_error *error)
{
    weir_status status = weir_correlated_check_type(self, type, error);
    if (status)
        return status;
    if (!self->engine->query_range)
        return WEIR_FAIL(
            error, WEIR_ERROR_ARGUMENT,
            "%s: this sketch takes one threshold; for ranges, build one with the predicate between",
            self->method->descriptor.name);
    if (low > high)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "the range's low end is above its high end");
    bool reversed = self->options.predicate == WEIR_AT_LEAST;
    return ask_all(self, (weir_code_range){reversed ? ~high : low, reversed ? ~low : high}, answer,
                   error);
}

/* Moves the keys of at least this share to the front, heaviest first, and returns their number. */
static size_t rank_keys(weir_key_weights *found, double total, double share)
{
    /* The same room serves records that sort by falling weight, and then by key. */
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i].weight / total >= share) {
            uint64_t record[] = {~weir_order_real(found->items[i].weight), found->items[i].key};
            memcpy(&found->items[count++], record, sizeof record);
        }
    weir_sort_records(found->items, count, sizeof *found->items);
    for (size_t i = 0; i < count; i++) {
        uint64_t record[2];
        memcpy(record, &found->items[i], sizeof record);
        found->items[i] = (weir_weighed_key){record[1], weir_real_of_order(~record[0])};
    }
    return count;
}

static weir_status list(weir_correlated *self, weir_value_type type, uint64_t code,
                        weir_heavy_hitter *hitters, size_t capacity, size_t *count,
                        weir_error *error)
{
    WEIR_REQUIRE(count);
    *count = 0;
    weir_status status = weir_correlated_check_type(self, type, error);
    if (status)
        return status;
    if (!self->engine->weigh_keys)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "the sketch is of %s; only one of heavy_hitters lists keys",
                         weir_correlated_aggregate_names[self->options.aggregate]);
    weir_key_weights found = {0};
    status = self->engine->weigh_keys(
        self->copies->state, code ^ weir_predicate_mask(self->options.predicate), &found, error);
    double total = total_of(&found);
    *count = rank_keys(&found, total, self->options.share);
    if (hitters && *count > capacity)
        status =
            WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                      "there is room for %zu heavy hitters, and there are %zu", capacity, *count);
    for (size_t i = 0; hitters && !status && i < *count; i++) {
        weir_correlated_answer share;
        weir_answer_share(&share, found.items[i].weight / total, found.margin);
        hitters[i] = (weir_heavy_hitter){found.items[i].key, share.estimate, share.low, share.high};
    }
    weir_heap_free(&self->heap, found.items, found.capacity, sizeof *found.items);
    return status;
}

bool weir_correlated_visit_keys(const weir_correlated *sketch, weir_key_visitor *visit,
                                void *context)
{
    if (sketch->engine->visit_keys)
        sketch->engine->visit_keys(sketch->copies->state, visit, context);
    return sketch->engine->visit_keys;
}

static weir_status refuse_nan(weir_error *error)
{
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "the threshold is NaN");
}

weir_status weir_correlated_query_real(weir_correlated *sketch, double threshold,
                                       weir_correlated_answer *answer, weir_error *error)
{
    if (isnan(threshold))
        return refuse_nan(error);
    return query(sketch, WEIR_VALUE_REAL, weir_order_real(threshold), answer, error);
}

weir_status weir_correlated_between_real(weir_correlated *sketch, double low, double high,
                                         weir_correlated_answer *answer, weir_error *error)
{
    if (isnan(low) || isnan(high))
        return refuse_nan(error);
    return between(sketch, WEIR_VALUE_REAL, weir_order_real(low), weir_order_real(high), answer,
                   error);
}

weir_status weir_correlated_hitters_real(weir_correlated *sketch, double threshold,
                                         weir_heavy_hitter *hitters, size_t capacity, size_t *count,
                                         weir_error *error)
{
    if (isnan(threshold))
        return refuse_nan(error);
    return list(sketch, WEIR_VALUE_REAL, weir_order_real(threshold), hitters, capacity, count,
                error);
}

weir_status weir_correlated_query_int(weir_correlated *sketch, int64_t threshold,
                                      weir_correlated_answer *answer, weir_error *error)
{
    return query(sketch, WEIR_VALUE_INT, weir_order_int(threshold), answer, error);
}

weir_status weir_correlated_between_int(weir_correlated *sketch, int64_t low, int64_t high,
                                        weir_correlated_answer *answer, weir_error *error)
{
    return between(sketch, WEIR_VALUE_INT, weir_order_int(low), weir_order_int(high), answer,
                   error);
}

weir_status weir_correlated_hitters_int(weir_correlated *sketch, int64_t threshold,
                                        weir_heavy_hitter *hitters, size_t capacity, size_t *count,
                                        weir_error *error)
{
    return list(sketch, WEIR_VALUE_INT, weir_order_int(threshold), hitters, capacity, count, error);
}

weir_status weir_correlated_query_uint(weir_correlated *sketch, uint64_t threshold,
                                       weir_correlated_answer *answer, weir_error *error)
{
    return query(sketch, WEIR_VALUE_UINT, threshold, answer, error);
}

weir_status weir_correlated_between_uint(weir_correlated *sketch, uint64_t low, uint64_t high,
                                         weir_correlated_answer *answer, weir_error *error)
{
    return between(sketch, WEIR_VALUE_UINT, low, high, answer, error);
}

weir_status weir_correlated_hitters_uint(weir_correlated *sketch, uint64_t threshold,
                                         weir_heavy_hitter *hitters, size_t capacity, size_t *count,
                                         weir_error *error)
{
    return list(sketch, WEIR_VALUE_UINT, threshold, hitters, capacity, count, error);
}
