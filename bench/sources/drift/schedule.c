#include "sources/drift/schedule.h"

#include <stdlib.h>
#include <string.h>

#define MAX_DRAWS 1e8

enum {
    MAX_CHANGES = 1000
};

static bool read_change(arena *memory, const config_node *node, const value_range *values,
                        change *found, failure *why)
{
    component given;
    if (!config_component(memory, node, &change_registry, &given, why))
        return false;
    const change_type *type = (const change_type *)given.descriptor;
    const change_basics *basics = given.options;
    *found = (change){.type = type, .basics = basics, .node = node, .replaced_at = FOREVER};

    const char *fault = type->fault ? type->fault(basics) : NULL;
    if (!fault && basics->column && basics->target != TARGET_VALUES)
        fault = "only a change of values takes a column";
    if (!fault && basics->target == TARGET_RATE && type->range(basics).least == 0)
        fault = "it would take the sampling rate to 0";
    if (fault)
        return config_fail(why, node, "%s: %s", type->descriptor.name, fault);
    if (!basics->to)
        return true;
    return basics->target == TARGET_KEYS
               ? key_law_read(memory, basics->to, values, &found->keys, why)
               : distribution_read(memory, basics->to, &found->values, why);
}

static uint64_t branch_of(const change *changes, size_t index)
{
    const change *self = &changes[index];
    uint64_t branch = self->basics->target;
    for (const char *letter = self->type->descriptor.name; *letter; letter++)
        branch = weir_seed_branch(branch, (uint64_t)*letter);
    for (size_t i = 0; i < index; i++)
        branch +=
            changes[i].type == self->type && changes[i].basics->target == self->basics->target;
    return branch;
}

static int64_t turn_of(const change *self)
{
    return self->basics->to ? self->basics->at : FOREVER;
}

static bool replaces(const change_basics *later, const change_basics *earlier)
{
    return later->to && earlier->to && later->target == earlier->target &&
           string_equal(later->column ? later->column : "", earlier->column ? earlier->column : "");
}

static void put_in_order(change *changes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        change moving = changes[i];
        size_t place = i;
        for (; place > 0 && turn_of(&changes[place - 1]) > turn_of(&moving); place--)
            changes[place] = changes[place - 1];
        changes[place] = moving;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count && changes[i].replaced_at == FOREVER; j++)
            if (replaces(changes[j].basics, changes[i].basics))
                changes[i].replaced_at = changes[j].basics->at + changes[j].basics->duration;
}

bool drift_read(arena *memory, const config_node *list, const value_range *values,
                drift_schedule *found, failure *why)
{
    found->count = config_length(list);
    if (found->count > MAX_CHANGES)
        return config_fail(why, list, "the schedule has %zu changes; the limit is %d", found->count,
                           MAX_CHANGES);
    found->changes = arena_new(memory, found->count, sizeof *found->changes);
    for (size_t i = 0; i < found->count; i++) {
        if (!read_change(memory, config_item(list, i), values, &found->changes[i], why))
            return false;
        found->changes[i].branch = branch_of(found->changes, i);
    }
    put_in_order(found->changes, found->count);
    return true;
}

bool drift_check_length(const drift_schedule *self, double seconds, failure *why)
{
    for (const change *each = self->changes; each < self->changes + self->count; each++) {
        double draws = each->type->draw ? seconds * 1e9 / (double)each->basics->every : 0;
        if (draws > MAX_DRAWS)
            return config_fail(why, each->node,
                               "%s would be drawn %.3g times in a stream of %g s; the limit is %g, "
                               "so raise 'every'",
                               each->type->descriptor.name, draws, seconds, MAX_DRAWS);
    }
    return true;
}

bool drift_has_target(const drift_schedule *self, drift_target target)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->changes[i].basics->target == target)
            return true;
    return false;
}

/* Zero times infinity is zero here: a bound that is never reached. */
static double times(double bound, double factor)
{
    return bound == 0 || factor == 0 ? 0 : bound * factor;
}

value_range change_widen(const change *self, value_range range)
{
    if (self->basics->to)
        return value_range_join(range, self->values.range);
    factor_range factors = self->type->range(self->basics);
    return (value_range){times(range.min, range.min < 0 ? factors.most : factors.least),
                         times(range.max, range.max < 0 ? factors.least : factors.most), false};
}

drift_walk drift_walk_start(const drift_schedule *schedule, uint64_t seed)
{
    drift_walk self = {schedule, memory_new(schedule->count, sizeof *self.states)};
    for (size_t i = 0; i < schedule->count; i++)
        self.states[i] =
            (change_state){weir_seed_branch(seed, schedule->changes[i].branch), 0, NAN};
    return self;
}

void drift_walk_end(drift_walk *self)
{
    free(self->states);
}

static int64_t later_by(int64_t time, int64_t span)
{
    return span > FOREVER - time ? FOREVER : time + span;
}

stretch drift_stretch(drift_walk *self, size_t index, int64_t time)
{
    const change *changing = &self->schedule->changes[index];
    const change_basics *basics = changing->basics;
    if (time < basics->at)
        return (stretch){basics->to ? 0 : 1, basics->at, false};
    if (time >= changing->replaced_at)
        return (stretch){0, FOREVER, false};

    int64_t elapsed = time - basics->at;
    if (changing->type->evaluate) {
        stretch now = changing->type->evaluate(basics, elapsed);
        now.until = later_by(basics->at, now.until);
        now.until = now.until < changing->replaced_at ? now.until : changing->replaced_at;
        return now;
    }
    change_state *state = &self->states[index];
    for (int64_t due = elapsed / basics->every; state->draws <= due; state->draws++)
        state->factor = changing->type->draw(basics, state->factor, &state->random);
    return (stretch){state->factor, later_by(time - elapsed % basics->every, basics->every), false};
}

static stretch joint_stretch(drift_walk *self, drift_target target, int64_t time)
{
    stretch joint = {1, FOREVER, false};
    for (size_t i = 0; i < self->schedule->count; i++) {
        if (self->schedule->changes[i].basics->target != target)
            continue;
        stretch one = drift_stretch(self, i, time);
        joint.factor *= one.factor;
        joint.until = one.until < joint.until ? one.until : joint.until;
        joint.smooth |= one.smooth;
    }
    return joint;
}

double drift_factor(drift_walk *self, drift_target target, int64_t time)
{
    return joint_stretch(self, target, time).factor;
}

double drift_mean_factor(drift_walk *self, drift_target target, int64_t time, int64_t *end)
{
    stretch now = joint_stretch(self, target, time);
    *end = now.until < *end ? now.until : *end;
    return now.smooth ? drift_factor(self, target, time + (*end - time) / 2) : now.factor;
}

static int by_time(const void *left, const void *right)
{
    const stream_change *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return string_equal(a->target, b->target) ? strcmp(a->type, b->type)
                                              : strcmp(a->target, b->target);
}

size_t drift_change_points(const drift_schedule *self, uint64_t seed, int64_t last,
                           stream_change **points)
{
    drift_walk walk = drift_walk_start(self, seed);
    size_t count = 0, capacity = 0;
    *points = NULL;
    for (size_t i = 0; i < self->count; i++) {
        const change *each = &self->changes[i];
        double before = 1;
        for (int64_t time = each->basics->at; time <= last && time != FOREVER;) {
            stretch now = drift_stretch(&walk, i, time);
            if (time > 0 && (each->type->gradual || now.factor != before)) {
                *points = memory_reserve(*points, &capacity, count + 1, sizeof **points);
                (*points)[count++] = (stream_change){time, each->type->descriptor.name,
                                                     drift_target_names[each->basics->target]};
            }
            before = now.factor;
            time = each->type->gradual ? FOREVER : now.until;
        }
    }
    drift_walk_end(&walk);
    if (count)
        qsort(*points, count, sizeof **points, by_time);
    return count;
}
