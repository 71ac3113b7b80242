/* The table of groups: their sums by pane and by window, their fading history, and their eviction.
 *
 * History is kept at five lengths at once. After each pane, every length is asked to predict each
 * new tuple from all the others, and the one that has lately done best gives the answers. The
 * predictions are in totals.c and means.c.
 *
 * Each pane in which a group is sampled lengthens its stay by WEIR_GROUP_LEASE panes. So the table
 * holds, on average, at most that many times the groups of a window's sample. Adding a tuple takes
 * constant time, and closing a pane takes time in proportion to the table. */
#include "groups/table.h"

#include "aggregates/summary.h"
#include "base/error.h"
#include "internal/hash.h"

#include <math.h>

/* Histories of about 1, 2, 8, 32 and 500 windows. */
const double weir_group_keeps[MEMORIES] = {0, 0.5, 0.875, 0.96875, 0.998};

/* A memory is judged on about its last 20 windows. */
static const double loss_keep = 0.95;

enum {
    LEAST_ROOM = 16,
    LONGEST_STAY = 1024 /* windows, after which the longest memory has faded to an eighth */
};

static const weir_groups_options defaults = WEIR_GROUPS_OPTIONS_INIT;
static const weir_param params[] = {
    {.name = "panes",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_groups_options, panes),
     .min = 1,
     .max = MOST_PANES},
    {0},
};
static const weir_descriptor descriptor = {
    .name = "groups", .params = params, .options_size = sizeof defaults, .defaults = &defaults};

weir_groups *weir_groups_new(weir_form form, uint64_t panes, const weir_allocator *allocator)
{
    weir_heap heap = weir_heap_on(allocator);
    weir_groups *self = weir_heap_new(&heap, 1, sizeof *self);
    if (self)
        *self = (weir_groups){
            .heap = heap, .form = form, .panes = panes, .probe_step = 1, .magnification = 1};
    return self;
}

weir_status weir_groups_create(const weir_query *query, const weir_groups_options *options,
                               weir_groups **groups, weir_error *error)
{
    WEIR_REQUIRE(groups);
    *groups = NULL;
    WEIR_REQUIRE(query);
    weir_groups_options chosen;
    weir_status status = weir_options_load(&descriptor, options, &chosen, error);
    if (status)
        return status;
    if (!weir_groups_serve(query->aggregate->form) || query->shape.outputs != 1)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "the query '%s' cannot be grouped; sum, count and avg can",
                         query->aggregate->descriptor.name);
    *groups = weir_groups_new(query->aggregate->form, (uint64_t)chosen.panes, chosen.allocator);
    return *groups ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

void weir_groups_destroy(weir_groups *groups)
{
    if (!groups)
        return;
    weir_heap *heap = &groups->heap;
    weir_heap_free(heap, groups->groups, groups->room, sizeof(group));
    weir_heap_free(heap, groups->slots, 2 * groups->room, sizeof(uint32_t));
    weir_heap_free(heap, groups->entries, groups->entry_room, sizeof(pane_entry));
    weir_heap_free(heap, groups->probes, groups->probe_room, sizeof(probe));
    weir_heap_free(heap, groups, 1, sizeof *groups);
}

bool weir_groups_fit(const weir_groups *groups, const weir_query *query, size_t panes)
{
    return groups->form == query->aggregate->form && groups->panes == panes;
}

static uint32_t *slot_of(const weir_groups *self, uint64_t key)
{
    size_t mask = 2 * self->room - 1, slot = weir_mix(key) & mask;
    while (self->slots[slot] && self->groups[self->slots[slot] - 1].key != key)
        slot = (slot + 1) & mask;
    return &self->slots[slot];
}

group *weir_group_of(const weir_groups *self, uint64_t key)
{
    uint32_t found = self->room ? *slot_of(self, key) : 0;
    return found ? &self->groups[found - 1] : NULL;
}

static void index_groups(weir_groups *self)
{
    size_t mask = 2 * self->room - 1;
    memset(self->slots, 0, 2 * self->room * sizeof *self->slots);
    for (size_t i = 0; i < self->count; i++) {
        size_t slot = weir_mix(self->groups[i].key) & mask;
        while (self->slots[slot])
            slot = (slot + 1) & mask;
        self->slots[slot] = (uint32_t)i + 1;
    }
}

/* Leaves the index to be rebuilt. On failure nothing changes. */
static bool resize_table(weir_groups *self, size_t room)
{
    uint32_t *slots = weir_heap_take(&self->heap, 2 * room, sizeof *slots);
    group *groups =
        slots ? weir_heap_resize(&self->heap, self->groups, self->room, room, sizeof *groups)
              : NULL;
    if (!groups) {
        weir_heap_free(&self->heap, slots, 2 * room, sizeof *slots);
        return false;
    }
    weir_heap_free(&self->heap, self->slots, 2 * self->room, sizeof *slots);
    self->groups = groups;
    self->slots = slots;
    self->room = room;
    return true;
}

weir_status weir_group_append(weir_groups *self, uint64_t key, group **appended, weir_error *error)
{
    if (self->count == WEIR_GROUPS_MAX)
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                         "more than %d groups are alive, which is the limit", WEIR_GROUPS_MAX);
    if (self->count == self->room) {
        if (!resize_table(self, self->room ? 2 * self->room : LEAST_ROOM))
            return WEIR_FAIL_MEMORY(error);
        index_groups(self);
    }
    *slot_of(self, key) = (uint32_t)self->count + 1;
    *appended = &self->groups[self->count++];
    /* NOLINTNEXTLINE(clang-analyzer-core.*): a table with room has groups. */
    **appended = (group){.key = key};
    return WEIR_OK;
}

static bool resize_entries(weir_groups *self, size_t room)
{
    pane_entry *entries =
        weir_heap_resize(&self->heap, self->entries, self->entry_room, room, sizeof *entries);
    if (!entries)
        return false;
    self->entries = entries;
    self->entry_room = room;
    return true;
}

bool weir_entry_append(weir_groups *self, group *owner, uint64_t pane)
{
    if (self->entry_count == self->entry_room &&
        !resize_entries(self, self->entry_room ? 2 * self->entry_room : LEAST_ROOM))
        return false;
    owner->entry = self->entry_count++;
    self->entries[owner->entry] = (pane_entry){.key = owner->key, .pane = pane};
    return true;
}

bool weir_group_is_open(const weir_groups *self, const group *one)
{
    return one->entry < self->entry_count && self->entries[one->entry].key == one->key &&
           self->entries[one->entry].pane == self->closed;
}

static bool make_room_for_probe(weir_groups *self)
{
    if (self->probe_count < self->probe_room)
        return true;
    if (self->probe_count == MOST_PROBES) {
        self->probe_count /= 2;
        self->probe_step *= 2;
        for (size_t i = 0; i < self->probe_count; i++)
            self->probes[i] = self->probes[2 * i];
        return true;
    }
    size_t room = self->probe_room ? 2 * self->probe_room : LEAST_ROOM;
    probe *probes =
        weir_heap_resize(&self->heap, self->probes, self->probe_room, room, sizeof *probes);
    if (!probes)
        return false;
    self->probes = probes;
    self->probe_room = room;
    return true;
}

/* Multiplies each sum by `factor` once for each value in its terms. */
static void magnify_sums(const weir_groups *self, double *sums, size_t count, double factor)
{
    static const unsigned char of_mean[SAMPLE_SUMS] = {
        [SUM_FIRST] = 1,     [SUM_SECOND] = 2,     [SUM_KEPT] = 1,
        [SUM_KEPT_SIZE] = 1, [SUM_MASS_FIRST] = 1, [SUM_MASS_SECOND] = 2};
    static const unsigned char of_total[SAMPLE_SUMS] = {
        [SUM_MASS] = 1,   [SUM_MASS_SQUARED] = 2, [SUM_FIRST] = 1,
        [SUM_SECOND] = 2, [SUM_KEPT] = 1,         [SUM_KEPT_SIZE] = 1};
    const unsigned char *degrees = self->form == WEIR_FORM_MEAN ? of_mean : of_total;
    for (size_t sum = 0; sum < count; sum++)
        for (int degree = 0; degree < degrees[sum]; degree++)
            sums[sum] *= factor;
}

/* The squares of tiny values would underflow. */
static void fit_magnification(weir_groups *self, double largest)
{
    double factor = weir_magnification_for(largest) / self->magnification;
    self->largest = largest;
    if (factor == 1)
        return;
    self->magnification *= factor;
    self->scatter = self->scatter * factor * factor;
    for (size_t i = 0; i < self->count; i++) {
        self->groups[i].origin *= factor;
        memset(self->groups[i].window, 0, sizeof self->groups[i].window);
        for (size_t memory = 0; memory < MEMORIES - 1; memory++)
            magnify_sums(self, self->groups[i].past[memory], HISTORY_SUMS, factor);
    }
    for (size_t i = 0; i < self->entry_count; i++)
        magnify_sums(self, self->entries[i].sums, SAMPLE_SUMS, factor);
    for (size_t i = 0; i < self->probe_count; i++)
        self->probes[i].value *= factor;
    weir_groups_gather(self);
}

/* Adds `units` tuples of this value each. */
static weir_status add_units(weir_groups *groups, uint64_t key, double value, double chance,
                             double units, weir_error *error)
{
    bool is_mean = groups->form == WEIR_FORM_MEAN;
    if (fabs(value) > groups->largest)
        fit_magnification(groups, fabs(value));
    value *= groups->magnification;
    double weight = 1 / chance - 1, mass = is_mean ? weight : weight * fabs(value);
    if (mass > 0 && !make_room_for_probe(groups))
        return WEIR_FAIL_MEMORY(error);
    group *owner = weir_group_of(groups, key);
    if (!owner) {
        weir_status status = weir_group_append(groups, key, &owner, error);
        if (status)
            return status;
        owner->origin = is_mean ? value : 0;
    }
    if (!weir_group_is_open(groups, owner) && !weir_entry_append(groups, owner, groups->closed))
        return WEIR_FAIL_MEMORY(error);

    groups->has_positive |= value > 0;
    groups->has_negative |= value < 0;
    value -= owner->origin;
    double *sums = groups->entries[owner->entry].sums, first = units * weight * value;
    sums[SUM_MASS] += units * mass;
    sums[SUM_MASS_SQUARED] += units * mass * mass;
    sums[SUM_FIRST] += first;
    sums[SUM_SECOND] += first * value;
    sums[SUM_SAMPLED] += units;
    sums[SUM_KEPT] += units * value;
    sums[SUM_KEPT_SIZE] += units * fabs(value);
    if (is_mean) {
        sums[SUM_MASS_FIRST] += mass * first;
        sums[SUM_MASS_SECOND] += mass * first * value;
    }
    if (mass > 0 && groups->probed++ % groups->probe_step == 0)
        groups->probes[groups->probe_count++] = (probe){key, value, weight, units};
    return WEIR_OK;
}

static weir_status add_tuples(weir_groups *groups, const weir_kept *kept, const uint64_t *keys,
                              weir_error *error)
{
    WEIR_REQUIRE(groups);
    const double *values = kept->tuples;
    bool has_values = groups->form != WEIR_FORM_COUNT;
    weir_status status = weir_rate_check(kept->rate, error);
    if (status || !kept->count)
        return status;
    WEIR_REQUIRE(keys);
    if (has_values && (!values || !kept->columns))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "the tuples have no values");
    for (size_t i = 0; i < kept->count && !status; i++) {
        if (kept->passes && !kept->passes[i])
            continue;
        if (has_values && !(fabs(values[i * kept->columns]) <= WEIR_VALUE_MAX))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "a value is %g; it must be at most %g in size",
                             values[i * kept->columns], WEIR_VALUE_MAX);
        if (kept->units && !(kept->units[i] >= 1 && kept->units[i] <= 0x1p53))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "a row has %g units; it must have from 1 to 2^53", kept->units[i]);
        if (kept->chances)
            status = weir_rate_check(kept->chances[i], error);
    }
    for (size_t i = 0; i < kept->count && !status; i++) {
        double units = kept->units ? kept->units[i] : 1;
        if (!kept->passes || kept->passes[i])
            status = add_units(groups, keys[i], has_values ? values[i * kept->columns] / units : 1,
                               kept->chances ? kept->chances[i] : kept->rate, units, error);
    }
    return status;
}

weir_status weir_groups_add(weir_groups *groups, double rate, const uint64_t *keys,
                            const double *values, size_t count, weir_error *error)
{
    weir_kept kept = {.count = count, .columns = 1, .tuples = values, .rate = rate};
    return add_tuples(groups, &kept, keys, error);
}

weir_status weir_groups_add_kept(weir_groups *groups, const weir_kept *kept, const uint64_t *keys,
                                 weir_error *error)
{
    weir_status status;
    if ((status = weir_struct_check(kept, WEIR_SIZE_THROUGH(weir_kept, units), "kept", error)) ||
        (status = weir_tail_check(kept, sizeof *kept, "kept", error)))
        return status;
    return add_tuples(groups, kept, keys, error);
}

/* What a memory leaves of each sum. A total's SECOND is compared with its MASS_SQUARED, and so must
 * fade as that does. */
static void fill_keeps(const weir_groups *self, double windows,
                       double keeps[MEMORIES - 1][HISTORY_SUMS])
{
    for (size_t memory = 1; memory < MEMORIES; memory++) {
        double keep = pow(weir_group_keeps[memory], windows), *of_sum = keeps[memory - 1];
        of_sum[SUM_MASS] = of_sum[SUM_FIRST] = keep;
        of_sum[SUM_MASS_SQUARED] = keep * keep;
        of_sum[SUM_SECOND] = self->form == WEIR_FORM_MEAN ? keep : keep * keep;
    }
}

/* Moves the pane that has left the window into the past. */
static void retire(weir_groups *self)
{
    double keeps[MEMORIES - 1][HISTORY_SUMS];
    fill_keeps(self, 1, keeps);
    size_t gone = 0;
    for (; gone < self->entry_count && self->closed - self->entries[gone].pane > self->panes;
         gone++) {
        group *owner = weir_group_of(self, self->entries[gone].key);
        for (size_t memory = 0; owner && memory < MEMORIES - 1; memory++)
            for (size_t sum = 0; sum < HISTORY_SUMS; sum++)
                owner->past[memory][sum] += keeps[memory][sum] * self->entries[gone].sums[sum];
    }
    self->entry_count -= gone;
    if (gone)
        memmove(self->entries, self->entries + gone, self->entry_count * sizeof(pane_entry));
}

/* A group without mass has no history, and stays only while it is in the window. */
static void renew_leases(weir_groups *self)
{
    uint64_t now = self->closed;
    for (size_t i = self->entry_count; i-- > 0 && self->entries[i].pane + 1 == now;) {
        group *owner = weir_group_of(self, self->entries[i].key);
        bool has_mass = self->entries[i].sums[SUM_MASS] > 0;
        uint64_t least = now + (has_mass ? WEIR_GROUP_LEASE : 1) * self->panes;
        uint64_t most = now + LONGEST_STAY * self->panes;
        uint64_t earned = owner->expiry + (has_mass ? WEIR_GROUP_LEASE : 0);
        owner->expiry = earned < least ? least : earned > most ? most : earned;
    }
}

static void fade(group *one, double keeps[MEMORIES - 1][HISTORY_SUMS])
{
    for (size_t memory = 0; memory < MEMORIES - 1; memory++) {
        /* Smaller sums would soon be denormal, and slow. */
        bool lasts = one->past[memory][SUM_MASS] > 0x1p-900;
        for (size_t sum = 0; sum < HISTORY_SUMS; sum++)
            one->past[memory][sum] *= lasts ? keeps[memory][sum] : 0;
    }
}

/* Evicts the groups whose leases have run out, fades the others, and empties their windows. A large
 * table lies outside the caches, so all three share one pass. */
static void age(weir_groups *self)
{
    double keeps[MEMORIES - 1][HISTORY_SUMS];
    fill_keeps(self, 1 / (double)self->panes, keeps);
    size_t staying = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->groups[i].expiry <= self->closed)
            continue;
        group *one = &self->groups[staying];
        if (staying++ < i)
            *one = self->groups[i];
        fade(one, keeps);
        memset(one->window, 0, sizeof one->window);
    }
    if (staying == self->count)
        return;
    self->count = staying;
    /* If smaller blocks cannot be had, the large ones still serve. */
    while (self->room > LEAST_ROOM && self->count < self->room / 4 &&
           resize_table(self, self->room / 2))
        continue;
    while (self->entry_room > LEAST_ROOM && self->entry_count < self->entry_room / 8 &&
           resize_entries(self, self->entry_room / 2))
        continue;
    index_groups(self);
}

void weir_groups_gather(weir_groups *self)
{
    self->kept = self->kept_size = 0;
    for (size_t i = 0; i < self->entry_count && self->entries[i].pane < self->closed; i++) {
        const double *sums = self->entries[i].sums;
        group *owner = weir_group_of(self, self->entries[i].key);
        for (size_t sum = 0; sum < SAMPLE_SUMS; sum++)
            owner->window[sum] += sums[sum];
        self->kept += sums[SUM_KEPT];
        self->kept_size += sums[SUM_KEPT_SIZE];
    }
    model_of(self)->pool(self);
}

void weir_groups_choose(weir_groups *self)
{
    self->best = 0;
    for (size_t memory = 1; memory < MEMORIES; memory++)
        if (self->pools[memory].sums[SUM_MASS] > 0 &&
            (self->pools[self->best].sums[SUM_MASS] <= 0 ||
             self->losses[memory] < self->losses[self->best]))
            self->best = memory;
}

void weir_groups_close(weir_groups *groups)
{
    if (!groups)
        return;
    groups->closed++;
    renew_leases(groups);
    age(groups);
    retire(groups);
    groups->answered = groups->count;
    weir_groups_gather(groups);
    if (groups->probe_count) {
        double keep = pow(loss_keep, 1 / (double)groups->panes);
        for (size_t memory = 0; memory < MEMORIES; memory++)
            groups->losses[memory] *= keep;
        groups->scatter *= keep;
        groups->freedom *= keep;
        model_of(groups)->score(groups);
    }
    groups->probe_count = groups->probed = 0;
    groups->probe_step = 1;
    weir_groups_choose(groups);
}
