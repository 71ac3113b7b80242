/* k-means over a window, as in Law and Zaniolo (2008), section 4.2. The paper gives no error model,
 * so each coordinate of a centre is treated as the mean of its cluster. That ignores doubt about
 * where one cluster ends, and so understates the error where clusters overlap. */
#include <weir/kmeans.h>

#include "aggregates/clustering/clustering.h"
#include "aggregates/location.h"
#include "base/error.h"
#include "internal/method.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    weir_points points;
    size_t k;
    size_t *labels;
    double *centres, *squares; /* the weighted squared deviations, for each coordinate */
    weir_support supports[WEIR_CLUSTERS_MAX];
} clusters;

static void measure(clusters *self)
{
    const weir_points *points = &self->points;
    size_t columns = points->columns;
    double masses[WEIR_CLUSTERS_MAX];
    weir_cluster_means(points, self->labels, self->k, self->centres, masses);
    for (size_t i = 0; i < points->count; i++) {
        size_t first = self->labels[i] * columns;
        weir_support_add(&self->supports[self->labels[i]], points->weights[i]);
        for (size_t column = 0; column < columns; column++) {
            double deviation = points->values[i * columns + column] - self->centres[first + column];
            self->squares[first + column] += points->weights[i] * deviation * deviation;
        }
    }
}

/* By the first coordinate that differs, and absent centres last. */
static bool precedes(const clusters *self, size_t first, size_t second)
{
    size_t columns = self->points.columns, column = 0;
    const double *one = self->centres + first * columns, *other = self->centres + second * columns;
    while (column + 1 < columns && one[column] == other[column])
        column++;
    return !isnan(one[column]) && !(one[column] >= other[column]);
}

static void store(const clusters *self, weir_rate_range rates, const weir_evidence *evidence)
{
    size_t columns = self->points.columns, order[WEIR_CLUSTERS_MAX];
    for (size_t centre = 0; centre < self->k; centre++) {
        size_t place = centre;
        for (; place > 0 && precedes(self, centre, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = centre;
    }
    for (size_t place = 0; place < self->k; place++) {
        weir_support support = self->supports[order[place]];
        double scale = support.sampled / (support.sampled - 1) / support.weights;
        for (size_t column = 0; column < columns; column++) {
            size_t at = order[place] * columns + column;
            weir_location_store(evidence, place * columns + column, rates, support,
                                self->centres[at], self->squares[at] * scale);
        }
    }
}

static bool find_labels(clusters *self, weir_heap *scratch)
{
    if (self->points.count == 0)
        return true;
    if (self->points.columns == 1)
        return weir_cluster_line(&self->points, self->k, scratch, self->labels);
    return weir_cluster_lloyd(&self->points, self->k, scratch, self->labels);
}

static weir_status observe(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error)
{
    const weir_kmeans_options *asked = options;
    size_t k = (size_t)asked->k, columns = (size_t)asked->columns;
    clusters self = {.points = {sample->count, columns, sample->tuples, sample->weights}, .k = k};
    self.labels = weir_heap_take(scratch, sample->count, sizeof *self.labels);
    self.centres = weir_heap_new(scratch, 2 * k * columns, sizeof *self.centres);
    bool found = self.labels && self.centres && find_labels(&self, scratch);
    if (found) {
        self.squares = self.centres + k * columns;
        measure(&self);
        store(&self, sample->rates, evidence);
    }
    weir_heap_free(scratch, self.centres, 2 * k * columns, sizeof *self.centres);
    weir_heap_free(scratch, self.labels, sample->count, sizeof *self.labels);
    return found ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static void match(const void *options, const double *reference, const double *estimates,
                  size_t *order)
{
    const weir_kmeans_options *self = options;
    size_t k = (size_t)self->k, columns = (size_t)self->columns, partner[WEIR_CLUSTERS_MAX];
    weir_match_centres(reference, estimates, k, columns, partner);
    for (size_t output = 0; output < k * columns; output++)
        order[output] = partner[output / columns] * columns + output % columns;
}

static weir_status shape(const void *options, weir_shape *found, weir_error *error)
{
    const weir_kmeans_options *self = options;
    if (self->columns < 1 || self->columns > 256)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "kmeans: columns is %lld; it must be from 1 to 256",
                         (long long)self->columns);
    *found = (weir_shape){(size_t)self->columns, (size_t)(self->k * self->columns), 0};
    return WEIR_OK;
}

static void set_columns(void *options, size_t columns)
{
    ((weir_kmeans_options *)options)->columns = (int64_t)columns;
}

static weir_output_name name_output(const void *options, size_t output)
{
    size_t columns = (size_t)((const weir_kmeans_options *)options)->columns;
    weir_output_name name;
    if (columns == 1)
        snprintf(name.text, sizeof name.text, "centre%zu", output);
    else
        snprintf(name.text, sizeof name.text, "centre%zu.%zu", output / columns, output % columns);
    return name;
}

static const weir_param params[] = {
    {.name = "k",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_kmeans_options, k),
     .min = 1,
     .max = WEIR_CLUSTERS_MAX,
     .help = "number of centres"},
    {0},
};
static const weir_kmeans_options defaults = WEIR_KMEANS_OPTIONS_INIT;

const weir_aggregate weir_kmeans_aggregate = {
    .descriptor = {"kmeans", "the centres of k clusters, in one or several value columns", params,
                   sizeof defaults, &defaults},
    .form = WEIR_FORM_LOCATION,
    .keeps_tuples = true,
    .shape = shape,
    .set_columns = set_columns,
    .name_output = name_output,
    .observe = observe,
    .match = match,
};

weir_status weir_query_create_kmeans(const weir_kmeans_options *options, weir_query **query,
                                     weir_error *error)
{
    return weir_query_create(&weir_kmeans_aggregate, options, query, error);
}

/* Distances are magnified as the centres were, unless the tuple is too large for that. */
static size_t nearest_centre(const weir_latest *latest, const double *tuple)
{
    size_t columns = latest->shape.columns, k = latest->shape.outputs / columns;
    size_t nearest =
        weir_nearest_centre(latest->estimates, k, columns, tuple, latest->magnification);
    return nearest < k ? nearest : weir_nearest_centre(latest->estimates, k, columns, tuple, 1);
}

weir_status weir_kmeans_assign(const weir_method *method, const double *values, size_t count,
                               size_t *centres, weir_error *error)
{
    if (count > 0) {
        WEIR_REQUIRE(values);
        WEIR_REQUIRE(centres);
    }
    weir_latest latest;
    weir_status status = weir_method_latest(method, &weir_kmeans_aggregate, &latest, error);
    if (status)
        return status;
    size_t columns = latest.shape.columns, k = latest.shape.outputs / columns;
    for (size_t i = 0; i < count * columns; i++)
        if (!(fabs(values[i]) <= WEIR_VALUE_MAX))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "kmeans: tuple %zu has the value %g; it must be at most %g in size",
                             i / columns, values[i], WEIR_VALUE_MAX);
    for (size_t i = 0; i < count; i++) {
        centres[i] = nearest_centre(&latest, values + i * columns);
        if (centres[i] == k)
            return WEIR_FAIL(error, WEIR_ERROR_STATE, "kmeans: the last answer has no centre");
    }
    return WEIR_OK;
}
