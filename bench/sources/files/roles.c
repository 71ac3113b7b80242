#include "sources/files/roles.h"

#include "sources/files/identity.h"
#include "util/date_scan.h"
#include "util/exact.h"

#include <math.h>

typedef struct {
    arena *memory;
    const config_node *config;
    const time_zone *zone;
    role_uses *roles;
    failure *why;
} planner;

static bool add_use(planner *self, column_use wanted)
{
    if (self->roles->use_count == MAX_USES)
        return config_fail(self->why, wanted.node, "more than %d columns are in use", MAX_USES);
    self->roles->uses[self->roles->use_count++] = wanted;
    return true;
}

static bool add_named(planner *self, const config_node *node, const char *role, use_type type)
{
    if (node->shape != CONFIG_SCALAR || !*node->text)
        return config_fail(self->why, node, "%s must be a column's name or number", role);
    return add_use(self, (column_use){.name = node->text, .node = node, .type = type});
}

typedef struct {
    const char *name;
    role_need need;
    const config_node *node;
    use_type type;
    bool many;
    bool has_default; /* the column that is called as the role is */
    use_run *run;
} role;

static bool add_role(planner *self, const role *wanted)
{
    size_t count = config_length(wanted->node);
    *wanted->run = (use_run){self->roles->use_count, 0};
    if (wanted->need == ROLE_UNUSED)
        return true;
    if (!wanted->node && wanted->has_default) {
        wanted->run->count = 1;
        return add_use(self, (column_use){.name = wanted->name,
                                          .node = self->config,
                                          .role = wanted->name,
                                          .type = wanted->type,
                                          .optional = wanted->need == ROLE_OPTIONAL});
    }
    if (!count && wanted->need == ROLE_REQUIRED)
        return config_fail(self->why, self->config, "%s is not set; it must name a column",
                           wanted->name);
    if (count > 1 && !wanted->many)
        return config_fail(self->why, wanted->node, "%s must be one column here, not %zu",
                           wanted->name, count);
    for (; wanted->run->count < count; wanted->run->count++)
        if (!add_named(self, config_item(wanted->node, wanted->run->count), wanted->name,
                       wanted->type))
            return false;
    return true;
}

static bool is_date(const char *literal)
{
    written_date date;
    int64_t time;
    return strchr(literal, '-') && date_scan(span_of(literal), &date) && !date.needs_order &&
           date_to_time(&date, DATE_ORDER_AUTO, &time);
}

/* The literal says how its column is read. */
static bool read_clause(planner *self, const where_clause *clause, column_use *wanted,
                        uint64_t *literal)
{
    bool only_equality =
        clause->accepts == WHERE_EQUAL || clause->accepts == (WHERE_LESS | WHERE_GREATER);
    uint64_t whole;
    /* A column of long identifiers may hold words too. */
    bool is_identifier = only_equality && clause->number >= 0x1p53 &&
                         !strpbrk(clause->literal, ".eE") &&
                         parse_unsigned(clause->literal, &whole);
    if (!isnan(clause->number) && !is_identifier) {
        wanted->type = AS_NUMBER;
        if (may_be_rounded(clause->number))
            wanted->remainders = arena_new(self->memory, BLOCK_ROWS, sizeof *wanted->remainders);
        return true;
    }
    if (is_date(clause->literal)) {
        wanted->type = AS_TIME;
        return date_parse(clause->literal, self->zone, (int64_t *)literal, self->why) ||
               config_fail(self->why, wanted->node, "where: %s", self->why->message);
    }
    wanted->type = AS_IDENTITY;
    return only_equality ||
           config_fail(self->why, wanted->node,
                       "where: '%.60s' is neither a number nor a date such as 2020-03-04, "
                       "so it takes only = and !=",
                       clause->literal);
}

static bool add_test(planner *self, const config_node *node, row_test *test)
{
    if (!where_parse(self->memory, node, &test->condition, self->why))
        return false;
    test->first = self->roles->use_count;
    test->literals = arena_new(self->memory, test->condition.count + 1, sizeof *test->literals);
    for (size_t i = 0; i < test->condition.count; i++) {
        const where_clause *clause = &test->condition.clauses[i];
        column_use wanted = {.name = clause->column, .node = node};
        if (!read_clause(self, clause, &wanted, &test->literals[i]) || !add_use(self, wanted))
            return false;
    }
    return true;
}

bool roles_plan(arena *memory, const config_node *config, const source_options *options,
                const source_request *request, const time_zone *zone, role_uses *roles,
                failure *why)
{
    *roles = (role_uses){
        .uses = arena_new(memory, MAX_USES, sizeof *roles->uses),
        .conditions = arena_new(memory, request->condition_count + 1, sizeof *roles->conditions),
        .condition_count = request->condition_count,
    };
    planner self = {memory, config, zone, roles, why};
    role_need value_need = options->flow ? ROLE_REQUIRED : request->value;
    const role all[] = {
        {"time", options->flow && !request->time ? ROLE_OPTIONAL : request->time, options->time,
         AS_TIME, false, true, &roles->time},
        {"key", request->key, options->key, AS_IDENTITY, true, false, &roles->key},
        {"weight", request->weight, options->weight, AS_NUMBER, false, false, &roles->weight},
        {"features", request->features, options->features, AS_IDENTITY, true, false,
         &roles->features},
        {"label", request->label, options->label, AS_IDENTITY, false, false, &roles->label},
        {"group_by", request->group_by ? ROLE_REQUIRED : ROLE_UNUSED, request->group_by,
         AS_IDENTITY, true, false, &roles->group},
        {"flow", options->flow ? ROLE_REQUIRED : ROLE_UNUSED, options->flow, AS_IDENTITY, true,
         false, &roles->flow},
        {"value", value_need, options->value, AS_NUMBER, request->many_values,
         value_need == ROLE_REQUIRED, &roles->values},
    };
    if (!add_test(&self, options->where, &roles->where))
        return false;
    for (size_t i = 0; i < LENGTH(all); i++)
        if (!add_role(&self, &all[i]))
            return false;
    if (request->exact_value && roles->values.count) {
        column_use *value = &roles->uses[roles->values.first];
        value->takes_dates = true;
        value->remainders = arena_new(memory, BLOCK_ROWS, sizeof *value->remainders);
    }
    roles->columns = (use_run){roles->use_count, request->column_count};
    for (size_t i = 0; i < request->column_count; i++)
        if (!add_named(&self, request->columns[i], "value", AS_NUMBER))
            return false;
    for (size_t i = 0; i < request->condition_count; i++)
        if (!add_test(&self, request->conditions[i], &roles->conditions[i]))
            return false;
    return add_test(&self, request->filter, &roles->filter);
}

static bool identify(row_test *test, const file_scan *scan, void *format_state, failure *why)
{
    for (size_t i = 0; i < test->condition.count; i++) {
        const char *literal = test->condition.clauses[i].literal;
        const column_use *tested = &scan->uses[test->first + i];
        if (tested->type != AS_IDENTITY)
            continue;
        test->literals[i] = cell_identity(span_trim(span_of(literal)));
        if (scan->format->identify &&
            !scan->format->identify(format_state, scan, tested, literal, &test->literals[i], why))
            return config_fail(why, tested->node, "where: %s", why->message);
    }
    return true;
}

bool roles_identify(role_uses *roles, const file_scan *scan, void *format_state, failure *why)
{
    for (size_t i = 0; i < roles->condition_count; i++)
        if (!identify(&roles->conditions[i], scan, format_state, why))
            return false;
    return identify(&roles->where, scan, format_state, why) &&
           identify(&roles->filter, scan, format_state, why);
}

static bool clause_holds(const where_clause *clause, int64_t literal, const column_use *tested,
                         size_t row)
{
    if (tested->type != AS_NUMBER)
        return where_accepts(clause,
                             (tested->times[row] > literal) - (tested->times[row] < literal));
    return tested->remainders
               ? where_holds_exactly(clause, tested->numbers[row], tested->remainders[row])
               : where_holds(clause, tested->numbers[row]);
}

bool row_test_holds(const row_test *test, const column_use *uses, size_t row)
{
    for (size_t i = 0; i < test->condition.count; i++)
        if (!clause_holds(&test->condition.clauses[i], (int64_t)test->literals[i],
                          &uses[test->first + i], row))
            return false;
    return true;
}
