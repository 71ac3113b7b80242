/* The planner's handle: its network, its queries' models and its last plan. */
#include "aggregates/summary.h"
#include "base/error.h"
#include "planning/planning.h"

#include <math.h>

#define PLANNER(name) extern const weir_planner_type weir_##name##_planner;
#include "planning/table.def"
#undef PLANNER

static const weir_descriptor *const entries[] = {
#define PLANNER(name) &weir_##name##_planner.descriptor,
#include "planning/table.def"
#undef PLANNER
    NULL};

const weir_registry weir_planner_registry = {"planner", "how a network's rates are chosen",
                                             entries};

const weir_planner_options weir_planner_defaults = WEIR_PLANNER_OPTIONS_INIT;

const weir_param weir_planner_params[] = {
    {.name = "objective",
     .type = WEIR_PARAM_CHOICE,
     .offset = offsetof(weir_planner_options, objective),
     .choices = (const char *const[]){"worst", "sum", NULL},
     .help = "minimise the largest relative error, or the sum of their squares"},
    {.name = "history",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_planner_options, history),
     .min = 1,
     .max = INFINITY,
     .help = "about how many windows a query's moments are averaged over"},
    {0},
};

weir_status weir_planner_create(const weir_planner_type *type, const weir_planner_options *options,
                                weir_planner **planner, weir_error *error)
{
    WEIR_REQUIRE(planner);
    *planner = NULL;
    weir_planner made = {.type = type};
    weir_status status = weir_options_load(&type->descriptor, options, &made.options, error);
    if (status)
        return status;
    made.heap = weir_heap_on(made.options.allocator);
    *planner = weir_heap_new(&made.heap, 1, sizeof made);
    if (!*planner)
        return WEIR_FAIL_MEMORY(error);
    **planner = made;
    return WEIR_OK;
}

void weir_planner_destroy(weir_planner *planner)
{
    if (!planner)
        return;
    weir_heap_free(&planner->heap, planner->nodes, planner->room, sizeof *planner->nodes);
    weir_heap_free(&planner->heap, planner, 1, sizeof *planner);
}

static weir_status add_node(weir_planner *self, weir_plan_node added, size_t *node,
                            weir_error *error)
{
    WEIR_REQUIRE(node);
    bool is_root = added.parent == WEIR_PLANNER_STREAM;
    if (!is_root && (added.parent >= self->count || self->nodes[added.parent].is_query))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "planner: parent %zu is no operator that has been added", added.parent);
    if (self->count == self->room) {
        size_t room = 2 * self->room + 4;
        weir_plan_node *nodes =
            weir_heap_resize(&self->heap, self->nodes, self->room, room, sizeof *nodes);
        if (!nodes)
            return WEIR_FAIL_MEMORY(error);
        self->nodes = nodes;
        self->room = room;
    }
    added.rate = is_root ? 1 : self->nodes[added.parent].rate;
    if (!is_root)
        self->nodes[added.parent].has_child = true;
    *node = self->count++;
    self->nodes[*node] = added;
    return WEIR_OK;
}

weir_status weir_planner_add_operator(weir_planner *planner, size_t parent, size_t *node,
                                      weir_error *error)
{
    WEIR_REQUIRE(planner);
    return add_node(planner, (weir_plan_node){.parent = parent}, node, error);
}

weir_status weir_planner_add_query(weir_planner *planner, size_t parent, double min_rate,
                                   size_t *node, weir_error *error)
{
    WEIR_REQUIRE(planner);
    if (!(min_rate > 0 && min_rate <= 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "planner: min_rate is %g; it must be above 0 and at most 1", min_rate);
    weir_plan_node query = {.parent = parent, .is_query = true, .min_rate = min_rate};
    return add_node(planner, query, node, error);
}

static weir_status check_amount(const char *name, double amount, weir_error *error)
{
    if (amount >= 0 && amount <= WEIR_VALUE_MAX)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "planner: %s is %g; it must be from 0 to %g", name,
                     amount, WEIR_VALUE_MAX);
}

static weir_status check_query(const weir_planner *planner, size_t node, weir_error *error)
{
    WEIR_REQUIRE(planner);
    if (node < planner->count && planner->nodes[node].is_query)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "planner: node %zu is no query", node);
}

weir_status weir_planner_set_load(weir_planner *planner, size_t node, double load,
                                  weir_error *error)
{
    WEIR_REQUIRE(planner);
    if (node >= planner->count)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "planner: there is no node %zu", node);
    weir_status status = check_amount("load", load, error);
    if (!status)
        planner->nodes[node].load = load;
    return status;
}

weir_status weir_planner_observe(weir_planner *planner, size_t query, const weir_summary *summary,
                                 const weir_answer *answer, weir_error *error)
{
    WEIR_REQUIRE(summary);
    weir_status status = check_query(planner, query, error);
    if (!status && answer)
        status = weir_struct_check(answer, WEIR_SIZE_THROUGH(weir_answer, sd), "answer", error);
    if (status)
        return status;
    const weir_query *asked = &summary->query;
    if (asked->shape.outputs != 1)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "planner: the query has %zu outputs; it must have one",
                         asked->shape.outputs);

    double block[WEIR_EVIDENCE_ARRAYS];
    weir_evidence evidence =
        weir_evidence_on(block, asked->aggregate->form, 1, WEIR_KERNEL_PORTABLE);
    if ((status = weir_summary_observe(summary, &planner->heap, &evidence, error)))
        return status;
    weir_plan_node *node = &planner->nodes[query];
    weir_query_record_add(&node->record, &evidence, answer ? answer->sd * answer->sd : NAN,
                          planner->options.history);
    node->has_model = weir_query_record_model(&node->record, &node->model);
    node->model_is_given = false;
    return WEIR_OK;
}

weir_status weir_planner_set_model(weir_planner *planner, size_t query,
                                   const weir_planner_model *model, weir_error *error)
{
    static const weir_descriptor descriptor = {.name = "planner", .options_size = sizeof *model};
    weir_planner_model loaded;
    weir_status status;
    if ((status = check_query(planner, query, error)) ||
        (status = weir_struct_check(model, WEIR_SIZE_THROUGH(weir_planner_model, jitter), "model",
                                    error)) ||
        (status = weir_options_load(&descriptor, model, &loaded, error)) ||
        (status = check_amount("squares", loaded.squares, error)) ||
        (status = check_amount("noise", loaded.noise, error)) ||
        (status = check_amount("drift", loaded.drift, error)) ||
        (status = check_amount("jitter", loaded.jitter, error)))
        return status;
    planner->nodes[query].model = loaded;
    planner->nodes[query].has_model = planner->nodes[query].model_is_given = true;
    return WEIR_OK;
}

/* Not as hard as can be: a query that no tuple reaches would then starve all the others. */
static void assume_missing_models(weir_planner *self)
{
    double hardest = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->nodes[i].has_model)
            hardest = fmax(hardest, self->nodes[i].model.squares);
    double squares = hardest > 0 ? hardest : 1;
    weir_planner_model unpredictable = {sizeof unpredictable, squares, squares, 0, WEIR_VALUE_MAX};
    for (size_t i = 0; i < self->count; i++)
        if (!self->nodes[i].has_model)
            self->nodes[i].model = unpredictable;
}

static weir_status check_feasible(weir_planner *self, double capacity, weir_error *error)
{
    for (size_t i = 0; i < self->count; i++) {
        weir_plan_node *node = &self->nodes[i];
        if (!node->is_query && !node->has_child)
            return WEIR_FAIL(error, WEIR_ERROR_STATE, "planner: operator %zu feeds no query", i);
        node->trial = node->floor = node->min_rate;
    }
    double least = weir_planner_place(self);
    if (least > capacity)
        return WEIR_FAIL(error, WEIR_ERROR_INFEASIBLE,
                         "no feasible plan: with every query at its min_rate the load is %.4g, "
                         "above the capacity of %g",
                         least, capacity);
    return WEIR_OK;
}

/* Takes the rates on trial, but does not shed in front of a subtree that costs nothing. */
static void adopt(weir_planner *self)
{
    weir_plan_node *nodes = self->nodes;
    self->load = weir_planner_place(self);
    for (size_t i = 0; i < self->count; i++)
        nodes[i].rate = 0;
    for (size_t i = self->count; i-- > 0;) {
        if (nodes[i].load == 0 && nodes[i].rate == 0)
            continue;
        nodes[i].rate = nodes[i].trial;
        if (nodes[i].parent != WEIR_PLANNER_STREAM)
            nodes[nodes[i].parent].rate = nodes[nodes[i].parent].trial;
    }
    for (size_t i = 0; i < self->count; i++)
        if (nodes[i].rate == 0)
            nodes[i].rate =
                nodes[i].parent == WEIR_PLANNER_STREAM ? 1 : nodes[nodes[i].parent].rate;
}

weir_status weir_planner_plan(weir_planner *planner, double capacity, weir_error *error)
{
    WEIR_REQUIRE(planner);
    const weir_planner_type *type = planner->type;
    weir_status status;
    if ((status = check_amount("capacity", capacity, error)) ||
        (status = check_feasible(planner, capacity, error)))
        return status;
    assume_missing_models(planner);
    if (type->floor_type) {
        if ((status = weir_planner_search(planner, type->floor_type, capacity, error)))
            return status;
        for (size_t i = 0; i < planner->count; i++) {
            weir_plan_node *node = &planner->nodes[i];
            if (!node->model_is_given)
                node->floor = fmax(node->floor, type->floor_share * node->trial);
        }
    }
    if (!(status = weir_planner_search(planner, type, capacity, error)))
        adopt(planner);
    return status;
}

double weir_planner_load(const weir_planner *planner)
{
    return planner ? planner->load : NAN;
}

double weir_planner_rate(const weir_planner *planner, size_t node)
{
    return planner && node < planner->count ? planner->nodes[node].rate : NAN;
}

double weir_planner_shedder_rate(const weir_planner *planner, size_t node)
{
    if (!planner || node >= planner->count)
        return NAN;
    size_t parent = planner->nodes[node].parent;
    return planner->nodes[node].rate /
           (parent == WEIR_PLANNER_STREAM ? 1 : planner->nodes[parent].rate);
}

double weir_planner_error(const weir_planner *planner, size_t query, double delta)
{
    if (check_query(planner, query, NULL) || !(delta > 0 && delta < 1))
        return NAN;
    const weir_plan_node *node = &planner->nodes[query];
    if (node->rate == 1)
        return 0;
    if (!node->has_model)
        return INFINITY;
    return planner->type->scale(delta) * sqrt(planner->type->curve(&node->model, node->rate));
}
