#include "live/bounding.h"

#include "internal/bound.h"

#include <stdlib.h>

bool sample_add(window_sample *self, const weir_kept *kept, const uint64_t *groups, uint64_t pane,
                failure *why)
{
    if (self->count + kept->count > MAX_BOUND_TUPLES)
        return fail(why, "a window has over %d tuples, which is the limit with --bound",
                    MAX_BOUND_TUPLES);
    self->tuples = memory_reserve(self->tuples, &self->capacity, self->count + kept->count,
                                  sizeof *self->tuples);
    for (size_t i = 0; i < kept->count; i++)
        self->tuples[self->count++] = (sampled_tuple){
            pane, groups[i], kept->columns ? kept->tuples[i * kept->columns] : 1, kept->rate};
    self->is_arranged = false;
    return true;
}

void sample_drop_pane(window_sample *self, uint64_t pane)
{
    size_t staying = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->tuples[i].pane != pane)
            self->tuples[staying++] = self->tuples[i];
    self->count = staying;
    self->is_arranged = false;
}

/* A full order, so that a bootstrap's draws do not depend on how qsort treats ties. */
static int compare_tuples(const void *left, const void *right)
{
    const sampled_tuple *one = left, *other = right;
    if (one->group != other->group)
        return one->group < other->group ? -1 : 1;
    if (one->value != other->value)
        return one->value < other->value ? -1 : 1;
    return (one->chance > other->chance) - (one->chance < other->chance);
}

static void arrange(window_sample *self)
{
    if (self->count)
        qsort(self->tuples, self->count, sizeof *self->tuples, compare_tuples);
    self->values = memory_resize(self->values, 2 * self->count + 1, sizeof(double));
    self->chances = self->values + self->count;
    self->least_chance = 1;
    for (size_t i = 0; i < self->count; i++) {
        self->values[i] = self->tuples[i].value;
        self->chances[i] = self->tuples[i].chance;
        self->least_chance = fmin(self->least_chance, self->chances[i]);
    }
    self->is_arranged = true;
}

static size_t first_of_group(const window_sample *self, uint64_t group)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->tuples[middle].group < group)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sample_bound(window_sample *self, const live_setting *setting, const bound_question *asked,
                  weir_answer *raw, failure *why)
{
    if (!self->is_arranged)
        arrange(self);
    size_t first = first_of_group(self, asked->group), end = first;
    while (end < self->count && self->tuples[end].group == asked->group)
        end++;
    const weir_query *query = setting->query;
    const weir_aggregate *aggregate = query->aggregate;
    weir_sampled_window window = {
        .aggregate = aggregate,
        .q = aggregate->quantile_level ? aggregate->quantile_level(query->options, asked->output)
                                       : 0,
        .estimate = raw->estimate,
        .sd = raw->sd,
        .values = query->shape.columns ? self->values + first : NULL,
        .chances = self->chances + first,
        .count = end - first,
        .least_chance = self->count ? self->least_chance : asked->idle_rate,
        .arrived = setting->has_groups ? 0 : asked->arrived,
        .number = asked->number,
    };
    weir_bound_interval interval;
    weir_error error;
    if (weir_bound_window((const weir_bound_descriptor *)setting->bound.descriptor,
                          setting->bound.options, &window, setting->delta, &interval, &error))
        return fail(why, "%s", error.message);
    raw->low = interval.low;
    raw->high = interval.high;
    return true;
}

void sample_save(const window_sample *self, weir_writer *writer)
{
    weir_write_varint(writer, self->count);
    for (size_t i = 0; i < self->count; i++) {
        weir_write_u64(writer, self->tuples[i].pane);
        weir_write_u64(writer, self->tuples[i].group);
        weir_write_real(writer, self->tuples[i].value);
        weir_write_real(writer, self->tuples[i].chance);
    }
}

void sample_load(window_sample *self, weir_reader *reader)
{
    self->count = self->capacity = weir_read_count(reader, sizeof(sampled_tuple));
    self->tuples = memory_new(self->count, sizeof(sampled_tuple));
    for (size_t i = 0; i < self->count; i++) {
        sampled_tuple *tuple = &self->tuples[i];
        tuple->pane = weir_read_u64(reader);
        tuple->group = weir_read_u64(reader);
        tuple->value = weir_read_real(reader);
        tuple->chance = weir_read_real(reader);
        weir_read_require(reader, fabs(tuple->value) <= WEIR_VALUE_MAX && tuple->chance > 0 &&
                                      tuple->chance <= 1);
    }
}

void sample_free(window_sample *self)
{
    free(self->tuples);
    free(self->values);
}
