/* Exact k-means on a line. The best clusters are runs of the sorted values, so dynamic programming
 * finds them (Wang and Song, 2011). The start of the last run never falls as the end rises, so each
 * round halves its search: O(k n log n) time and O(k n) space. */
#include "aggregates/clustering/clustering.h"
#include "internal/sort.h"

#include <math.h>

/* Sums over the first so many distinct values. The sum of squares is the same for every way to cut
 * them, so it is enough to raise the *merit*: the sum over runs of sum^2 / weight. */
typedef struct {
    double weight, sum;
    double merit[2]; /* the best for this round and the last, in turn */
    size_t points;
} prefix;

typedef struct {
    prefix *prefixes;
    size_t runs;    /* before the last */
    size_t *starts; /* of the last run, for each end */
} stage;

static double run_merit(const prefix *start, const prefix *end)
{
    double sum = end->sum - start->sum;
    return sum * (sum / (end->weight - start->weight));
}

/* Solves the ends from `first` to `last`, whose last runs start from `earliest` to `latest`. */
static void solve(const stage *self, size_t first, size_t last, size_t earliest, size_t latest)
{
    if (first > last)
        return;
    size_t end = first + (last - first) / 2, best_start = earliest;
    double best = -INFINITY;
    for (size_t start = earliest; start <= latest && start < end; start++) {
        const prefix *before = &self->prefixes[start];
        double merit =
            before->merit[(self->runs - 1) % 2] + run_merit(before, &self->prefixes[end]);
        if (merit > best) {
            best = merit;
            best_start = start;
        }
    }
    self->prefixes[end].merit[self->runs % 2] = best;
    self->starts[end] = best_start;
    solve(self, first, end - 1, earliest, best_start);
    solve(self, end + 1, last, best_start, latest);
}

/* Returns the number of distinct values. They are taken from the median, against cancellation. */
static size_t sum_prefixes(const weir_points *points, const size_t *order, prefix *prefixes)
{
    double median = points->values[order[points->count / 2]];
    size_t distinct = 0;
    prefix running = prefixes[0] = (prefix){0};
    for (size_t rank = 0; rank < points->count; rank++) {
        double value = points->values[order[rank]], weight = points->weights[order[rank]];
        distinct += rank == 0 || value != points->values[order[rank - 1]];
        running.weight += weight;
        running.sum += weight * (value - median);
        running.merit[0] = run_merit(prefixes, &running);
        running.points++;
        prefixes[distinct] = running;
    }
    return distinct;
}

static void label_runs(const weir_points *points, size_t k, const size_t *order, prefix *prefixes,
                       size_t *starts, size_t *labels)
{
    size_t end = sum_prefixes(points, order, prefixes), stride = points->count + 1;
    size_t runs = k < end ? k : end;
    for (size_t before = 1; before < runs; before++) {
        stage next = {prefixes, before, starts + (before - 1) * stride};
        solve(&next, before + 1 == runs ? end : before + 1, end, before, end - 1);
    }
    while (runs-- > 0) {
        size_t start = runs > 0 ? starts[(runs - 1) * stride + end] : 0;
        for (size_t rank = prefixes[start].points; rank < prefixes[end].points; rank++)
            labels[order[rank]] = runs;
        end = start;
    }
}

bool weir_cluster_line(const weir_points *points, size_t k, weir_heap *scratch, size_t *labels)
{
    size_t stride = points->count + 1;
    size_t *order = weir_heap_take(scratch, stride, k * sizeof *order); /* then the starts */
    if (!order)
        return false;
    prefix *prefixes = weir_sort_order(points->values, points->count, scratch, order)
                           ? weir_heap_take(scratch, stride, sizeof *prefixes)
                           : NULL;
    bool fits = prefixes != NULL;
    if (fits)
        label_runs(points, k, order, prefixes, order + stride, labels);
    weir_heap_free(scratch, prefixes, stride, sizeof *prefixes);
    weir_heap_free(scratch, order, stride, k * sizeof *order);
    return fits;
}
