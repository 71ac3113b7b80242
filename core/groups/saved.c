/* The saved form of a table of groups: all that does not follow from the rest. */
#include "base/error.h"
#include "groups/table.h"
#include "internal/saved_options.h"

static const weir_envelope envelope = {"WEIRGRPS", 1, "saved table of groups"};

/* By the number that the saved form gives each. */
static const weir_form forms[] = {WEIR_FORM_COUNT, WEIR_FORM_TOTAL, WEIR_FORM_MEAN};

/* The least that each takes in the saved form. */
enum {
    GROUP_BYTES = 8 * (2 + (MEMORIES - 1) * HISTORY_SUMS),
    ENTRY_BYTES = 8 * (1 + SAMPLE_SUMS),
    PROBE_BYTES = 8 * 4
};

static void write_table(const weir_groups *self, weir_writer *writer)
{
    weir_write_varint(writer, self->closed);
    weir_write_varint(writer, self->has_positive + 2U * self->has_negative);
    weir_write_reals(writer, (double[]){self->scatter, self->freedom, self->largest}, 3);
    weir_write_reals(writer, self->losses, MEMORIES);
    weir_write_varint(writer, self->count);
    weir_write_varint(writer, self->answered);
    for (size_t i = 0; i < self->count; i++) {
        const group *one = &self->groups[i];
        weir_write_u64(writer, one->key);
        weir_write_varint(writer, one->expiry);
        weir_write_real(writer, one->origin);
        for (size_t memory = 0; memory < MEMORIES - 1; memory++)
            weir_write_reals(writer, one->past[memory], HISTORY_SUMS);
    }
    weir_write_varint(writer, self->entry_count);
    for (size_t i = 0; i < self->entry_count; i++) {
        weir_write_u64(writer, self->entries[i].key);
        weir_write_varint(writer, self->entries[i].pane);
        weir_write_reals(writer, self->entries[i].sums, SAMPLE_SUMS);
    }
    weir_write_varint(writer, self->probe_step);
    weir_write_varint(writer, self->probed);
    weir_write_varint(writer, self->probe_count);
    for (size_t i = 0; i < self->probe_count; i++) {
        const probe *tested = &self->probes[i];
        weir_write_u64(writer, tested->key);
        weir_write_reals(writer, (double[]){tested->value, tested->weight, tested->units}, 3);
    }
}

weir_status weir_groups_save(const weir_groups *groups, void *buffer, size_t capacity,
                             size_t *length, weir_error *error)
{
    WEIR_REQUIRE(groups);
    WEIR_REQUIRE(length);
    weir_writer writer = {buffer, capacity, 0};
    uint64_t form = 0;
    while (form + 1 < sizeof forms / sizeof *forms && forms[form] != groups->form)
        form++;
    weir_envelope_begin(&envelope, &writer);
    weir_write_varint(&writer, form);
    weir_write_varint(&writer, groups->panes);
    write_table(groups, &writer);
    weir_status status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

static weir_status read_groups(weir_groups *self, weir_reader *reader, weir_error *error)
{
    size_t count = weir_read_count(reader, GROUP_BYTES);
    uint64_t answered = weir_read_varint(reader);
    weir_read_require(reader, answered <= count && count <= WEIR_GROUPS_MAX);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = weir_read_u64(reader);
        if (!weir_read_require(reader, !weir_group_of(self, key)))
            return WEIR_OK;
        group *one;
        weir_status status = weir_group_append(self, key, &one, error);
        if (status)
            return status;
        one->expiry = weir_read_varint(reader);
        one->origin = weir_read_real(reader);
        for (size_t memory = 0; memory < MEMORIES - 1; memory++)
            weir_read_reals(reader, one->past[memory], HISTORY_SUMS);
    }
    self->answered = self->count < answered ? self->count : (size_t)answered;
    return WEIR_OK;
}

/* An entry's group must outlast it. That of an open entry gets its lease at the close. */
static weir_status read_entries(weir_groups *self, weir_reader *reader, weir_error *error)
{
    uint64_t previous = 0;
    for (size_t left = weir_read_count(reader, ENTRY_BYTES); left > 0; left--) {
        group *owner = weir_group_of(self, weir_read_u64(reader));
        uint64_t pane = weir_read_varint(reader);
        bool fits = owner && pane >= previous && pane <= self->closed &&
                    self->closed - pane <= self->panes &&
                    (pane == self->closed || owner->expiry > pane + self->panes);
        if (!weir_read_require(reader, fits) || !owner)
            return WEIR_OK;
        if (!weir_entry_append(self, owner, pane))
            return WEIR_FAIL_MEMORY(error);
        weir_read_reals(reader, self->entries[owner->entry].sums, SAMPLE_SUMS);
        previous = pane;
    }
    return WEIR_OK;
}

static weir_status read_probes(weir_groups *self, weir_reader *reader, weir_error *error)
{
    self->probe_step = weir_read_varint(reader);
    self->probed = weir_read_varint(reader);
    size_t count = weir_read_count(reader, PROBE_BYTES);
    if (!weir_read_require(reader, count <= MOST_PROBES && self->probe_step > 0 &&
                                       self->probe_step <= UINT64_C(1) << 50) ||
        !count)
        return WEIR_OK;
    if (!(self->probes = weir_heap_new(&self->heap, MOST_PROBES, sizeof(probe))))
        return WEIR_FAIL_MEMORY(error);
    self->probe_room = MOST_PROBES;
    while (self->probe_count < count) {
        uint64_t key = weir_read_u64(reader);
        double reals[3];
        weir_read_reals(reader, reals, 3);
        const group *owner = weir_group_of(self, key);
        if (!weir_read_require(reader, owner && weir_group_is_open(self, owner)))
            return WEIR_OK;
        self->probes[self->probe_count++] = (probe){key, reals[0], reals[1], reals[2]};
    }
    return WEIR_OK;
}

static weir_status read_table(weir_groups *self, weir_reader *reader, weir_error *error)
{
    self->closed = weir_read_varint(reader);
    uint64_t signs = weir_read_varint(reader);
    weir_read_require(reader, self->closed <= INT64_MAX && signs <= 3);
    self->has_positive = signs & 1;
    self->has_negative = signs & 2;
    self->scatter = weir_read_real(reader);
    self->freedom = weir_read_real(reader);
    self->largest = weir_read_real(reader);
    self->magnification = weir_magnification_for(self->largest);
    weir_read_reals(reader, self->losses, MEMORIES);
    weir_status status;
    if ((status = read_groups(self, reader, error)) ||
        (status = read_entries(self, reader, error)) || (status = read_probes(self, reader, error)))
        return status;
    if ((status = weir_envelope_verdict(&envelope, reader, WEIR_OK, error)))
        return status;
    weir_groups_gather(self);
    weir_groups_choose(self);
    return WEIR_OK;
}

weir_status weir_groups_load(const void *saved, size_t length, const weir_allocator *allocator,
                             weir_groups **groups, weir_error *error)
{
    WEIR_REQUIRE(groups);
    *groups = NULL;
    WEIR_REQUIRE(saved);
    weir_reader reader;
    weir_status status = weir_envelope_open(&envelope, saved, length, &reader, error);
    if (status)
        return status;
    uint64_t form = weir_read_varint(&reader), panes = weir_read_varint(&reader);
    if (form >= sizeof forms / sizeof *forms || panes < 1 || panes > MOST_PANES)
        return weir_envelope_verdict(&envelope, &reader, WEIR_ERROR_CORRUPT, error);
    weir_groups *self = weir_groups_new(forms[form], panes, allocator);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    if ((status = read_table(self, &reader, error)))
        weir_groups_destroy(self);
    else
        *groups = self;
    return status;
}
