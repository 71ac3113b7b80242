/* The best rates for a capacity.
 *
 * An operator must see every tuple that a query below it samples, so its rate is the largest below
 * it, and no placement of shedders costs less (Babcock, Datar and Motwani, 2004). What remains is a
 * rate for each query. Both objectives have one number that trades error for load, found by
 * bisection: the error that every query must reach, or the price of load. */
#include "base/error.h"
#include "planning/planning.h"

#include <math.h>

enum {
    ROUNDS = 28,
    GRID = 256 /* rates, spaced geometrically, for the summed objective */
};

typedef struct {
    double curve[GRID]; /* a query's; 0 for an operator */
    double cost[GRID];  /* of the subtree at the present price, by this node's rate */
    size_t choice;
} priced_node;

typedef struct {
    weir_planner *planner;
    const weir_planner_type *type;
    priced_node *priced; /* NULL for the worst-query objective */
    double grid[GRID];
} search;

double weir_planner_place(weir_planner *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (!self->nodes[i].is_query)
            self->nodes[i].trial = 0;
    double load = 0;
    for (size_t i = self->count; i-- > 0;) {
        const weir_plan_node *node = &self->nodes[i];
        load += node->load * node->trial;
        if (node->parent != WEIR_PLANNER_STREAM && self->nodes[node->parent].trial < node->trial)
            self->nodes[node->parent].trial = node->trial;
    }
    return load;
}

/* Earlier rounds have bracketed the rate at which the curve falls to `target`. */
static double rate_for_error(const search *self, const weir_plan_node *query, double target)
{
    double low = query->fits, high = query->exceeds;
    if (self->type->curve(&query->model, low) <= target)
        return low;
    while (high > low * (1 + 1e-7)) {
        double middle = (low + high) / 2;
        if (self->type->curve(&query->model, middle) <= target)
            high = middle;
        else
            low = middle;
    }
    return high;
}

static void try_error(const search *self, double target)
{
    for (size_t i = 0; i < self->planner->count; i++) {
        weir_plan_node *node = &self->planner->nodes[i];
        if (node->is_query)
            node->trial = rate_for_error(self, node, target);
    }
}

/* Minimises the summed curves plus price * load: costs from the leaves up, where a child may run at
 * any rate up to its parent's, and then choices from the roots down. */
static void try_price(const search *self, double price)
{
    weir_plan_node *nodes = self->planner->nodes;
    priced_node *priced = self->priced;
    size_t count = self->planner->count;
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < GRID; at++)
            priced[i].cost[at] = priced[i].curve[at] + price * nodes[i].load * self->grid[at];

    for (size_t i = count; i-- > 0;) {
        double least = INFINITY;
        for (size_t at = 0; at < GRID && nodes[i].parent != WEIR_PLANNER_STREAM; at++) {
            least = priced[i].cost[at] < least ? priced[i].cost[at] : least;
            priced[nodes[i].parent].cost[at] += least;
        }
    }
    for (size_t i = 0; i < count; i++) {
        bool is_root = nodes[i].parent == WEIR_PLANNER_STREAM;
        size_t best = is_root ? GRID - 1 : priced[nodes[i].parent].choice;
        for (size_t at = best; at-- > 0;)
            if (priced[i].cost[at] < priced[i].cost[best])
                best = at;
        priced[i].choice = best;
        nodes[i].trial = fmax(self->grid[best], nodes[i].floor);
    }
}

static void tabulate_curves(search *self)
{
    const weir_plan_node *nodes = self->planner->nodes;
    double lowest = 1;
    for (size_t i = 0; i < self->planner->count; i++)
        if (nodes[i].is_query)
            lowest = fmin(lowest, nodes[i].floor);
    for (size_t at = 0; at < GRID; at++)
        self->grid[at] = pow(lowest, (double)(GRID - 1 - at) / (GRID - 1));

    /* The last point at or below a query's floor stands for the floor. */
    for (size_t i = 0; i < self->planner->count; i++) {
        for (size_t at = 0; at < GRID && nodes[i].is_query; at++) {
            bool allowed = at == GRID - 1 || self->grid[at + 1] > nodes[i].floor;
            self->priced[i].curve[at] =
                allowed ? self->type->curve(&nodes[i].model, self->grid[at]) : INFINITY;
        }
    }
}

static void try_between(weir_planner *planner, double share)
{
    for (size_t i = 0; i < planner->count; i++) {
        weir_plan_node *node = &planner->nodes[i];
        node->trial = node->fits + share * (node->exceeds - node->fits);
    }
}

/* Keeps the rates on trial as one end of the bracket. */
static bool narrow(weir_planner *planner, double capacity)
{
    bool fits = weir_planner_place(planner) <= capacity;
    for (size_t i = 0; i < planner->count; i++) {
        weir_plan_node *node = &planner->nodes[i];
        *(fits ? &node->fits : &node->exceeds) = node->trial;
    }
    return fits;
}

static void bisect(const search *self, double capacity)
{
    double low = 1e-40, high = 1e40;
    for (int round = 0; round < ROUNDS; round++) {
        double middle = sqrt(low * high);
        (self->priced ? try_price : try_error)(self, middle);
        *(narrow(self->planner, capacity) ? &high : &low) = middle;
    }
    /* A grid, or a curve that is straight, leaves a gap between the two ends. Both are best for
     * their own loads, and so for convex curves is every plan between them. */
    for (int round = 0; round < ROUNDS; round++) {
        try_between(self->planner, 0.5);
        narrow(self->planner, capacity);
    }
    try_between(self->planner, 0);
}

weir_status weir_planner_search(weir_planner *self, const weir_planner_type *type, double capacity,
                                weir_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        self->nodes[i].fits = self->nodes[i].floor;
        self->nodes[i].exceeds = self->nodes[i].trial = 1;
    }
    if (weir_planner_place(self) <= capacity)
        return WEIR_OK;

    search state = {.planner = self, .type = type};
    if (self->options.objective == WEIR_OBJECTIVE_SUM) {
        state.priced = weir_heap_new(&self->heap, self->count, sizeof *state.priced);
        if (!state.priced)
            return WEIR_FAIL_MEMORY(error);
        tabulate_curves(&state);
    }
    bisect(&state, capacity);
    weir_heap_free(&self->heap, state.priced, self->count, sizeof *state.priced);
    return WEIR_OK;
}
