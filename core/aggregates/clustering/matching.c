/* The pairing of least cost, by the Hungarian method (Kuhn, 1955) with shortest augmenting paths.
 * O(k^3) distances at worst, and O(k^2) when the centres have hardly moved. */
#include "aggregates/clustering/clustering.h"

#include <math.h>

enum {
    NOBODY = WEIR_CLUSTERS_MAX
};

/* The points of one side that are present. */
typedef struct {
    const double *points;
    size_t count;
    size_t index[WEIR_CLUSTERS_MAX];
    double price[WEIR_CLUSTERS_MAX]; /* no pair costs less than the sum of its two prices */
} side;

typedef struct {
    side *suitors, *partners; /* there are no more suitors than partners */
    size_t columns;
    size_t suitor_of[WEIR_CLUSTERS_MAX];
} matching;

static void find_present(side *self, const double *points, size_t k, size_t columns)
{
    self->points = points;
    self->count = 0;
    for (size_t i = 0; i < k; i++)
        if (!isnan(points[i * columns])) {
            self->price[self->count] = 0;
            self->index[self->count++] = i;
        }
}

static double excess_cost(const matching *self, size_t suitor, size_t partner)
{
    const side *from = self->suitors, *to = self->partners;
    return weir_squared_distance(from->points + from->index[suitor] * self->columns,
                                 to->points + to->index[partner] * self->columns, self->columns) -
           from->price[suitor] - to->price[partner];
}

/* Finds the cheapest chain of suitors that each take the next one's partner, ending at a free one.
 */
static void place(matching *self, size_t newcomer)
{
    size_t count = self->partners->count, came_from[WEIR_CLUSTERS_MAX], at = NOBODY;
    double slack[WEIR_CLUSTERS_MAX];
    bool reached[WEIR_CLUSTERS_MAX] = {false};
    for (size_t suitor = newcomer; suitor != NOBODY; suitor = self->suitor_of[at]) {
        size_t nearest = NOBODY;
        for (size_t partner = 0; partner < count; partner++) {
            if (reached[partner])
                continue;
            double cost = excess_cost(self, suitor, partner);
            if (at == NOBODY || cost < slack[partner]) {
                slack[partner] = cost;
                came_from[partner] = at;
            }
            if (nearest == NOBODY || slack[partner] < slack[nearest])
                nearest = partner;
        }
        if (nearest == NOBODY)
            return;
        double step = slack[nearest];
        self->suitors->price[newcomer] += step;
        for (size_t partner = 0; partner < count; partner++) {
            slack[partner] -= step;
            if (reached[partner]) {
                self->suitors->price[self->suitor_of[partner]] += step;
                self->partners->price[partner] -= step;
            }
        }
        reached[at = nearest] = true;
    }
    for (; at != NOBODY; at = came_from[at])
        self->suitor_of[at] = came_from[at] == NOBODY ? newcomer : self->suitor_of[came_from[at]];
}

void weir_match_centres(const double *reference, const double *centres, size_t k, size_t columns,
                        size_t *partner)
{
    side old, new;
    find_present(&old, reference, k, columns);
    find_present(&new, centres, k, columns);
    bool old_choose = old.count <= new.count;
    matching self = {old_choose ? &old : &new, old_choose ? &new : &old, columns, {0}};
    for (size_t i = 0; i < k; i++)
        partner[i] = self.suitor_of[i] = NOBODY;
    for (size_t suitor = 0; suitor < self.suitors->count; suitor++)
        place(&self, suitor);

    bool taken[WEIR_CLUSTERS_MAX] = {false};
    for (size_t i = 0; i < self.partners->count; i++) {
        size_t suitor = self.suitor_of[i];
        if (suitor == NOBODY)
            continue;
        size_t centre = new.index[old_choose ? i : suitor];
        partner[old.index[old_choose ? suitor : i]] = centre;
        taken[centre] = true;
    }
    for (size_t i = 0, next = 0; i < k; i++)
        if (partner[i] == NOBODY) {
            while (taken[next])
                next++;
            partner[i] = next++;
        }
}
