/* Correlated F2 with deletions, by refining the thresholds pass by pass.
 *
 * For a fixed threshold a linear sketch (Alon, Matias and Szegedy, 1996; Thorup and Zhang, 2004)
 * takes deletions as it takes insertions. A pass keeps one for each of a few thresholds, its edges,
 * and leaves F2 at each. F2 never falls as the threshold rises, so between two edges with nearly
 * the same F2 it is known well enough. The next pass cuts every other gap into b = Y^(1/t) parts,
 * and after t passes each gap is either level or one value wide.
 *
 * Three quarters of epsilon go to the sketch, sized by Chebyshev's inequality, and the rest to the
 * gaps. At most about 2 ln(F2) / epsilon gaps are cut in a pass, and each takes b - 1 sketches. */
#include <weir/deletions.h>

#include "base/error.h"
#include "base/records.h"
#include "internal/correlated.h"
#include "internal/hash.h"
#include "internal/heap.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SKETCH_SHARE 0.75

enum {
    STRETCH = 64 /* tuples */
};

/* Values are handled as offsets from the end of the range at which the predicate starts. */
typedef struct {
    uint64_t offset;
    double f2; /* of the offsets up to this one; NaN while this pass measures it */
} edge;

struct weir_deletions {
    weir_heap heap;
    weir_deletions_options options;
    uint64_t salt;
    uint64_t span;      /* the greatest offset */
    uint64_t cuts;      /* in a gap: b - 1 */
    double width;       /* of a sketch */
    double level_ratio; /* a gap over which F2 grows by no more than this is left alone */

    edge *edges; /* rising, and the last is `span` */
    size_t edge_count;

    /* For each edge that this pass measures, a sketch of the tuples since the one before: `width`
     * counters and then the total weight, or NULL until a tuple comes. */
    uint64_t *measured;
    int64_t **sketches;
    size_t measured_count;

    int64_t passes_ended;
    uint64_t volume, checksum, first_checksum;
    bool broken;
};

#define FIELD(field) .name = #field, .offset = offsetof(weir_deletions_options, field)
static const weir_param params[] = {
    {FIELD(epsilon), .type = WEIR_PARAM_REAL, .max = 1, .above_min = true, .below_max = true},
    {FIELD(delta), .type = WEIR_PARAM_REAL, .max = 1, .above_min = true, .below_max = true},
    {FIELD(predicate), .type = WEIR_PARAM_CHOICE, .choices = weir_predicate_names},
    {FIELD(passes), .type = WEIR_PARAM_INT, .min = 1, .max = 64},
    {FIELD(max_bytes), .type = WEIR_PARAM_INT, .min = 1, .max = 1e12},
    {0}};

static const weir_deletions_options defaults = WEIR_DELETIONS_OPTIONS_INIT;
static const weir_descriptor descriptor = {
    .name = "deletions", .params = params, .options_size = sizeof defaults, .defaults = &defaults};

static weir_status check_room(const weir_deletions *self, double bytes, weir_error *error)
{
    if ((double)self->heap.live + bytes <= (double)self->options.max_bytes)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                     "deletions: pass %" PRId64 " of %" PRId64 " needs more than max_bytes, %g; "
                     "allow more passes or ask for less accuracy",
                     self->passes_ended + 1, self->options.passes, (double)self->options.max_bytes);
}

/* Offsets per part, less 1, when a gap of span + 1 offsets is cut into cuts + 1 parts. */
static uint64_t part_span(uint64_t span, uint64_t cuts)
{
    return cuts >= span ? 0 : span / (cuts + 1);
}

/* The fewest cuts in a gap that bring the whole range down to single values in time. */
static uint64_t cuts_needed(uint64_t span, int64_t passes)
{
    uint64_t low = 0, high = span;
    while (low < high) {
        uint64_t cuts = low + (high - low) / 2, left = span;
        for (int64_t pass = 0; pass < passes; pass++)
            left = part_span(left, cuts);
        if (left)
            low = cuts + 1;
        else
            high = cuts;
    }
    return low;
}

static uint64_t gap_start(const weir_deletions *self, size_t gap)
{
    return gap ? self->edges[gap - 1].offset + 1 : 0;
}

static double f2_before(const weir_deletions *self, size_t gap)
{
    return gap ? self->edges[gap - 1].f2 : 0;
}

/* How many new edges the next pass puts inside the gap that ends at this edge. */
static uint64_t cuts_in(const weir_deletions *self, size_t gap)
{
    uint64_t span = self->edges[gap].offset - gap_start(self, gap);
    bool level = self->edges[gap].f2 <= self->level_ratio * f2_before(self, gap);
    return level ? 0 : span / (part_span(span, self->cuts) + 1);
}

static void cut_gaps(const weir_deletions *self, edge *edges)
{
    for (size_t gap = 0; gap < self->edge_count; gap++) {
        uint64_t start = gap_start(self, gap), cuts = cuts_in(self, gap);
        uint64_t step = part_span(self->edges[gap].offset - start, self->cuts) + 1;
        for (uint64_t cut = 1; cut <= cuts; cut++)
            *edges++ = (edge){start + cut * step - 1, NAN};
        *edges++ = self->edges[gap];
    }
}

static void release_sketches(weir_deletions *self)
{
    for (size_t i = 0; self->sketches && i < self->measured_count; i++)
        weir_heap_free(&self->heap, self->sketches[i], (size_t)self->width + 1, sizeof(int64_t));
    weir_heap_free(&self->heap, self->sketches, self->measured_count, sizeof *self->sketches);
    weir_heap_free(&self->heap, self->measured, self->measured_count, sizeof *self->measured);
    self->sketches = NULL;
    self->measured = NULL;
}

static weir_status begin_pass(weir_deletions *self, weir_error *error)
{
    double cuts = 0;
    for (size_t gap = 0; gap < self->edge_count; gap++)
        cuts += (double)cuts_in(self, gap);
    double sketches = cuts + (self->passes_ended == 0);
    if (sketches == 0)
        return WEIR_OK;
    double edge_bytes = sizeof(edge) + sizeof *self->measured + sizeof *self->sketches;
    weir_status status = check_room(self, sketches * edge_bytes + self->width * 8, error);
    if (status)
        return status;

    size_t edge_count = self->edge_count + (size_t)cuts;
    edge *edges = weir_heap_take(&self->heap, edge_count, sizeof *edges);
    if (!edges)
        return WEIR_FAIL_MEMORY(error);
    cut_gaps(self, edges);
    weir_heap_free(&self->heap, self->edges, self->edge_count, sizeof *edges);
    self->edges = edges;
    self->edge_count = edge_count;

    self->measured_count = (size_t)sketches;
    self->measured = weir_heap_take(&self->heap, self->measured_count, sizeof *self->measured);
    self->sketches = weir_heap_new(&self->heap, self->measured_count, sizeof *self->sketches);
    if (!self->measured || !self->sketches)
        return WEIR_FAIL_MEMORY(error);
    for (size_t i = 0, count = 0; i < edge_count; i++)
        if (isnan(edges[i].f2))
            self->measured[count++] = edges[i].offset;
    return WEIR_OK;
}

weir_status weir_deletions_create(const weir_deletions_options *options, weir_deletions **sketch,
                                  weir_error *error)
{
    WEIR_REQUIRE(sketch);
    *sketch = NULL;
    weir_deletions_options checked;
    weir_status status = weir_options_load(&descriptor, options, &checked, error);
    if (status)
        return status;
    if (checked.predicate == WEIR_BETWEEN)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "deletions: it takes one threshold, not a range between two");
    if (checked.min > checked.max)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "deletions: min is %" PRId64 "; it must be at most max, %" PRId64,
                         checked.min, checked.max);
    weir_heap heap = weir_heap_on(checked.allocator);
    weir_deletions *self = weir_heap_new(&heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    uint64_t span = (uint64_t)checked.max - (uint64_t)checked.min;
    double noise = SKETCH_SHARE * checked.epsilon, gap_error = (1 + checked.epsilon) / (1 + noise);
    *self = (weir_deletions){.heap = heap,
                             .options = checked,
                             .salt = weir_seed_branch(checked.seed, 0),
                             .span = span,
                             .cuts = cuts_needed(span, checked.passes),
                             .width = fmin(ceil(2 / (checked.delta * noise * noise)), 1e18),
                             .level_ratio = gap_error * gap_error,
                             .edge_count = 1};
    if ((self->edges = weir_heap_take(&self->heap, 1, sizeof *self->edges))) {
        self->edges[0] = (edge){span, NAN};
        status = begin_pass(self, error);
    } else {
        status = WEIR_FAIL_MEMORY(error);
    }
    if (status)
        weir_deletions_destroy(self);
    else
        *sketch = self;
    return status;
}

void weir_deletions_destroy(weir_deletions *sketch)
{
    if (!sketch)
        return;
    release_sketches(sketch);
    weir_heap_free(&sketch->heap, sketch->edges, sketch->edge_count, sizeof *sketch->edges);
    weir_heap_free(&sketch->heap, sketch, 1, sizeof *sketch);
}

bool weir_deletions_needs_pass(const weir_deletions *sketch)
{
    return sketch && !sketch->broken && sketch->sketches;
}

static weir_status check_state(const weir_deletions *self, bool complete, weir_error *error)
{
    if (self->broken)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "deletions: an earlier pass failed");
    if (weir_deletions_needs_pass(self) == complete)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "deletions: the sketch %s",
                         complete ? "needs another pass" : "is complete, and takes no more passes");
    return WEIR_OK;
}

static uint64_t offset_of(const weir_deletions *self, int64_t value)
{
    return self->options.predicate == WEIR_AT_MOST ? (uint64_t)value - (uint64_t)self->options.min
                                                   : (uint64_t)self->options.max - (uint64_t)value;
}

/* Bounding the sizes of all weights together keeps every counter, and every sum of them, in range.
 */
static weir_status admit(weir_deletions *self, const int64_t *values, const int64_t *weights,
                         size_t count, weir_error *error)
{
    uint64_t volume = self->volume;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < self->options.min || values[i] > self->options.max)
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "deletions: a value is %" PRId64 "; it must be from min, %" PRId64
                             ", to max, %" PRId64,
                             values[i], self->options.min, self->options.max);
        uint64_t weight = weights ? (uint64_t)weights[i] : 1;
        if ((volume += weight > INT64_MAX ? -weight : weight) > INT64_MAX)
            return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                             "deletions: the sizes of the weights add up to 2^63 or more");
    }
    self->volume = volume;
    return WEIR_OK;
}

/* For each offset, the first measured edge at or above it, or measured_count. The searches go side
 * by side and do not branch on the edges, so they hide each other's waits. */
static void find_sketches(const weir_deletions *self, const uint64_t *offsets, size_t count,
                          size_t *found)
{
    const uint64_t *measured = self->measured;
    memset(found, 0, count * sizeof *found);
    for (size_t left = self->measured_count; left > 1; left -= left / 2)
        for (size_t i = 0; i < count; i++)
            found[i] += left / 2 & -(size_t)(measured[found[i] + left / 2 - 1] < offsets[i]);
    for (size_t i = 0; i < count; i++)
        found[i] += measured[found[i]] < offsets[i];
}

static weir_status add_sketch(weir_deletions *self, size_t index, weir_error *error)
{
    weir_status status = check_room(self, (self->width + 1) * sizeof(int64_t), error);
    if (!status && !(self->sketches[index] =
                         weir_heap_new(&self->heap, (size_t)self->width + 1, sizeof(int64_t))))
        status = WEIR_FAIL_MEMORY(error);
    self->broken = status != WEIR_OK;
    return status;
}

/* The sketches outgrow the caches, so all the counters are found and fetched before any is changed.
 */
static weir_status add_stretch(weir_deletions *self, const uint64_t *keys, const int64_t *values,
                               const int64_t *weights, size_t count, weir_error *error)
{
    struct {
        int64_t *counter, *total, change, weight;
    } adds[STRETCH];
    size_t width = (size_t)self->width, add_count = 0;
    uint64_t offsets[STRETCH];
    size_t found[STRETCH];
    for (size_t i = 0; i < count; i++)
        offsets[i] = offset_of(self, values[i]);
    find_sketches(self, offsets, count, found);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = weir_mix(keys[i] ^ self->salt);
        int64_t weight = weights ? weights[i] : 1;
        self->checksum += weir_mix(hash + offsets[i] + WEIR_GOLDEN_GAMMA) * (uint64_t)weight;
        size_t index = found[i];
        if (index == self->measured_count)
            continue;
        weir_status status = self->sketches[index] ? WEIR_OK : add_sketch(self, index, error);
        if (status)
            return status;
        adds[add_count].counter = &self->sketches[index][(hash >> 32) * width >> 32];
        adds[add_count].total = &self->sketches[index][width];
        adds[add_count].change = ((int64_t)(hash & 2) - 1) * weight;
        adds[add_count].weight = weight;
        __builtin_prefetch(adds[add_count].counter);
        __builtin_prefetch(adds[add_count++].total);
    }
    for (size_t i = 0; i < add_count; i++) {
        *adds[i].counter += adds[i].change;
        *adds[i].total += adds[i].weight;
    }
    return WEIR_OK;
}

weir_status weir_deletions_update(weir_deletions *sketch, const uint64_t *keys,
                                  const int64_t *values, const int64_t *weights, size_t count,
                                  weir_error *error)
{
    WEIR_REQUIRE(sketch);
    if (count && (!keys || !values))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "deletions: the %s are NULL",
                         keys ? "values" : "keys");
    weir_status status;
    if ((status = check_state(sketch, false, error)) ||
        (status = admit(sketch, values, weights, count, error)))
        return status;
    for (size_t done = 0; done < count && !status; done += STRETCH)
        status = add_stretch(sketch, keys + done, values + done, weights ? weights + done : NULL,
                             count - done < STRETCH ? count - done : STRETCH, error);
    return status;
}

static weir_status refuse_surplus(const weir_deletions *self, uint64_t offset, weir_error *error)
{
    bool at_most = self->options.predicate == WEIR_AT_MOST;
    uint64_t value =
        at_most ? (uint64_t)self->options.min + offset : (uint64_t)self->options.max - offset;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                     "deletions: more is deleted than inserted at or %s value %" PRId64
                     "; a deletion must have the key and value of an insertion",
                     at_most ? "below" : "above", (int64_t)value);
}

/* Adds up the sketches from the left, and reads each edge's F2 from the running sum. */
static weir_status read_sketches(weir_deletions *self, weir_error *error)
{
    size_t width = (size_t)self->width, index = 0;
    const int64_t *running = NULL;
    double f2 = 0;
    for (edge *at = self->edges; at < self->edges + self->edge_count; at++) {
        if (!isnan(at->f2))
            continue;
        int64_t *counters = self->sketches[index++];
        if (counters && counters[width] < 0)
            return refuse_surplus(self, at->offset, error);
        if (counters) {
            f2 = 0;
            for (size_t i = 0; i < width; i++) {
                counters[i] += running ? running[i] : 0;
                f2 += (double)counters[i] * (double)counters[i];
            }
            running = counters;
        }
        at->f2 = f2;
    }
    return WEIR_OK;
}

weir_status weir_deletions_end_pass(weir_deletions *sketch, weir_error *error)
{
    WEIR_REQUIRE(sketch);
    weir_status status = check_state(sketch, false, error);
    if (status)
        return status;
    if (!sketch->passes_ended++)
        sketch->first_checksum = sketch->checksum;
    if (sketch->checksum != sketch->first_checksum)
        status = WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                           "deletions: pass %" PRId64 " brought other tuples than the first",
                           sketch->passes_ended);
    else
        status = read_sketches(sketch, error);
    release_sketches(sketch);
    sketch->volume = sketch->checksum = 0;
    if (!status && sketch->passes_ended < sketch->options.passes)
        status = begin_pass(sketch, error);
    sketch->broken = status != WEIR_OK;
    return status;
}

static double f2_up_to(const weir_deletions *self, uint64_t offset)
{
    size_t gap = weir_count_records_to(self->edges, self->edge_count, sizeof(edge), offset);
    if (gap && self->edges[gap - 1].offset == offset)
        return self->edges[gap - 1].f2;
    return sqrt(f2_before(self, gap) * self->edges[gap].f2);
}

weir_status weir_deletions_query(const weir_deletions *sketch, int64_t threshold,
                                 weir_correlated_answer *answer, weir_error *error)
{
    WEIR_REQUIRE(sketch);
    weir_status status;
    if ((status = weir_correlated_check_answer(answer, "answer", error)) ||
        (status = check_state(sketch, true, error)))
        return status;
    const weir_deletions_options *options = &sketch->options;
    bool none =
        options->predicate == WEIR_AT_MOST ? threshold < options->min : threshold > options->max;
    bool inside = threshold >= options->min && threshold <= options->max;
    weir_correlated_answer found = WEIR_CORRELATED_ANSWER_INIT;
    if (!none)
        found.estimate = f2_up_to(sketch, inside ? offset_of(sketch, threshold) : sketch->span);
    found.low = found.estimate / (1 + options->epsilon);
    found.high = found.estimate / (1 - options->epsilon);
    weir_result_store(&found, sizeof found, answer);
    return WEIR_OK;
}

size_t weir_deletions_bytes(const weir_deletions *sketch)
{
    return sketch ? sketch->heap.live : 0;
}
