/* What the tests of <weir/groups.h> share. */
#ifndef WEIR_TESTS_GROUP_PIPELINE_H
#define WEIR_TESTS_GROUP_PIPELINE_H

#include "tests/support.h"

#include <weir/adaptive.h>
#include <weir/groups.h>
#include <weir/window.h>

enum {
    SUM,
    COUNT,
    AVG,
    QUERIES
};

/* A table, with the window and the methods that it needs beside it. */
typedef struct {
    weir_query *query;
    weir_window *window;
    weir_groups *groups;
    weir_method *raw, *adaptive;
} pipeline;

static inline pipeline start(size_t query, int64_t panes, const weir_allocator *allocator)
{
    static weir_status (*const query_makers[])(const weir_query_options *, weir_query **,
                                               weir_error *) = {
        weir_query_create_sum, weir_query_create_count, weir_query_create_avg};
    pipeline made;
    weir_window_options window = {sizeof window, NULL, panes, 1};
    weir_groups_options groups = {sizeof groups, allocator, panes};
    assert_ok(query_makers[query](NULL, &made.query, NULL));
    assert_ok(weir_window_create(made.query, &window, &made.window, NULL));
    assert_ok(weir_groups_create(made.query, &groups, &made.groups, NULL));
    assert_ok(weir_method_create_raw(NULL, &made.raw, NULL));
    assert_ok(weir_method_create_adaptive(NULL, &made.adaptive, NULL));
    return made;
}

static inline void stop(pipeline *self)
{
    weir_method_destroy(self->raw);
    weir_method_destroy(self->adaptive);
    weir_groups_destroy(self->groups);
    weir_window_destroy(self->window);
    weir_query_destroy(self->query);
}

/* Check's assertions write to a pipe even when they hold, which is too slow for each tuple. */
static inline void add(pipeline *self, double rate, uint64_t key, double value)
{
    if (weir_window_add(self->window, rate, &value, 1, NULL) ||
        weir_groups_add(self->groups, rate, &key, &value, 1, NULL))
        ck_abort_msg("cannot add %g", value);
}

static inline bool close_pane(pipeline *self)
{
    const weir_summary *summary;
    assert_ok(weir_window_close(self->window, &summary, NULL));
    weir_groups_close(self->groups);
    if (summary) {
        assert_ok(weir_method_update(self->raw, summary, NULL));
        assert_ok(weir_method_update(self->adaptive, summary, NULL));
    }
    return summary != NULL;
}

static inline weir_answer answer_of(const pipeline *self, const weir_method *method, uint64_t key)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_groups_answer(self->groups, method, key, 0.05, &answer, NULL))
        ck_abort_msg("no answer");
    return answer;
}

#endif
