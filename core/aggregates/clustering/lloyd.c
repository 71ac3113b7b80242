/* Lloyd's algorithm from k-means++ starts (Arthur and Vassilvitskii, 2007), each centre being the
 * best of a few draws. The result is a local optimum. The draws have a fixed seed, so that the
 * clusters are a function of the points. A step takes O(n k columns) time. */
#include "aggregates/clustering/clustering.h"
#include "internal/hash.h"
#include "internal/lanes.h"

#include <math.h>
#include <string.h>

enum {
    STARTS = 4,
    DRAWS_PER_CENTRE = 4,
    MAX_STEPS = 100
};

typedef struct {
    const weir_points *points;
    size_t k;
    uint64_t random;
    double *centres, *best_centres;
    double *masses;
    double *costs; /* of each point: its weight times its squared distance to a centre */
} search;

void weir_cluster_means(const weir_points *points, const size_t *labels, size_t k, double *centres,
                        double *masses)
{
    size_t columns = points->columns;
    memset(masses, 0, k * sizeof *masses);
    memset(centres, 0, k * columns * sizeof *centres);
    /* A running mean, which is exact for equal points. */
    for (size_t i = 0; i < points->count; i++) {
        double *centre = centres + labels[i] * columns;
        double share = points->weights[i] / (masses[labels[i]] += points->weights[i]);
        for (size_t column = 0; column < columns; column++)
            centre[column] += share * (points->values[i * columns + column] - centre[column]);
    }
    for (size_t i = 0; i < k * columns; i++)
        if (masses[i / columns] == 0)
            centres[i] = NAN;
}

size_t weir_nearest_centre(const double *centres, size_t k, size_t columns, const double *point,
                           double magnification)
{
    size_t nearest = k;
    double least = INFINITY;
    for (size_t centre = 0; centre < k; centre++) {
        double distance = 0;
        for (size_t column = 0; column < columns; column++) {
            double gap = (centres[centre * columns + column] - point[column]) * magnification;
            distance += gap * gap;
        }
        nearest = distance < least ? centre : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

static double cost_at(const weir_points *points, size_t index, const double *centre)
{
    return points->weights[index] *
           weir_squared_distance(points->values + index * points->columns, centre, points->columns);
}

/* A point, with a chance in proportion to its share of `total`. */
static const double *draw_point(search *self, const double *shares, double total)
{
    double left = weir_random_unit(&self->random) * total;
    size_t index = 0;
    while (index + 1 < self->points->count && (left -= shares[index]) > 0)
        index++;
    return self->points->values + index * self->points->columns;
}

/* The total cost if `centre` were added. With `costs` it is. */
static double cost_with(const search *self, const double *centre, double *costs)
{
    double total = 0;
    for (size_t i = 0; i < self->points->count; i++) {
        double cost = weir_smaller(self->costs[i], cost_at(self->points, i, centre));
        total += cost;
        if (costs)
            costs[i] = cost;
    }
    return total;
}

static void seed_centres(search *self)
{
    const weir_points *points = self->points;
    double total = 0;
    for (size_t i = 0; i < points->count; i++) {
        total += points->weights[i];
        self->costs[i] = INFINITY;
    }
    for (size_t i = 0; i < self->k * points->columns; i++)
        self->centres[i] = NAN;

    for (size_t centre = 0; centre < self->k && total > 0; centre++) {
        const double *best = draw_point(self, centre ? self->costs : points->weights, total);
        double least = cost_with(self, best, NULL);
        for (int draw = 1; centre > 0 && draw < DRAWS_PER_CENTRE; draw++) {
            const double *candidate = draw_point(self, self->costs, total);
            double cost = cost_with(self, candidate, NULL);
            best = cost < least ? candidate : best;
            least = weir_smaller(cost, least);
        }
        memcpy(self->centres + centre * points->columns, best, points->columns * sizeof *best);
        total = cost_with(self, best, self->costs);
    }
}

/* Returns the cost of the new labels. */
static double relabel(const search *self, const double *centres, size_t *labels)
{
    const weir_points *points = self->points;
    size_t columns = points->columns;
    double total = 0;
    for (size_t i = 0; i < points->count; i++) {
        labels[i] = weir_nearest_centre(centres, self->k, columns, points->values + i * columns, 1);
        total += cost_at(points, i, centres + labels[i] * columns);
    }
    return total;
}

static double descend(search *self, size_t *labels)
{
    double cost = relabel(self, self->centres, labels), last_cost = INFINITY;
    for (int step = 0; step < MAX_STEPS && cost < last_cost; step++) {
        weir_cluster_means(self->points, labels, self->k, self->centres, self->masses);
        last_cost = cost;
        cost = relabel(self, self->centres, labels);
    }
    return cost;
}

bool weir_cluster_lloyd(const weir_points *points, size_t k, weir_heap *scratch, size_t *labels)
{
    size_t coordinates = k * points->columns, doubles = 2 * coordinates + k + points->count;
    double *block = weir_heap_new(scratch, doubles, sizeof *block);
    if (!block)
        return false;
    search self = {points,
                   k,
                   0,
                   block,
                   block + coordinates,
                   block + 2 * coordinates,
                   block + 2 * coordinates + k};
    double least = INFINITY;
    for (int start = 0; start < STARTS; start++) {
        seed_centres(&self);
        double cost = descend(&self, labels);
        if (cost < least) {
            least = cost;
            memcpy(self.best_centres, self.centres, coordinates * sizeof *block);
        }
    }
    relabel(&self, self.best_centres, labels);
    weir_heap_free(scratch, block, doubles, sizeof *block);
    return true;
}
