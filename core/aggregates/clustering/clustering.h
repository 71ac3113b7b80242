/* The algorithms behind k-means. A point is `columns` doubles, and an absent one begins with NaN.
 */
#ifndef WEIR_AGGREGATES_CLUSTERING_H
#define WEIR_AGGREGATES_CLUSTERING_H

#include "internal/heap.h"

#define WEIR_CLUSTERS_MAX 256

typedef struct {
    size_t count, columns;
    const double *values;
    const double *weights;
} weir_points;

static inline double weir_squared_distance(const double *first, const double *second,
                                           size_t columns)
{
    double sum = 0;
    for (size_t column = 0; column < columns; column++)
        sum += (first[column] - second[column]) * (first[column] - second[column]);
    return sum;
}

/* Both label each of one or more points with one of k clusters, and return false if `scratch` runs
 * out. Equal points share a cluster, so some may stay empty. */
WEIR_MUST_USE bool weir_cluster_line(const weir_points *points, size_t k, weir_heap *scratch,
                                     size_t *labels);
WEIR_MUST_USE bool weir_cluster_lloyd(const weir_points *points, size_t k, weir_heap *scratch,
                                      size_t *labels);

/* The weighted mean of each cluster, absent if it is empty. `masses` gets their weights. */
void weir_cluster_means(const weir_points *points, const size_t *labels, size_t k, double *centres,
                        double *masses);

/* The first of the nearest centres; k if all are absent. Gaps are magnified before they are
 * squared. */
size_t weir_nearest_centre(const double *centres, size_t k, size_t columns, const double *point,
                           double magnification);

/* Pairs reference[i] with centres[partner[i]]: as many present ones as can be, with the least sum
 * of squared distances, and the rest in order. */
void weir_match_centres(const double *reference, const double *centres, size_t k, size_t columns,
                        size_t *partner);

#endif
