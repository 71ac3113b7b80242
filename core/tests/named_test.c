/* Creation by name gives what the typed constructors give, for every component that is described.
 */
#include "tests/support.h"

#include <string.h>
#include <weir/weir.h>

#define NUMBER(name, ...)                                                                          \
    {                                                                                              \
        name, NULL, (const double[]){__VA_ARGS__}, LENGTH(((double[]){__VA_ARGS__}))               \
    }
#define TEXT(name, words)                                                                          \
    {                                                                                              \
        name, words, NULL, 0                                                                       \
    }

static weir_description param_named(weir_family family, const char *component, const char *name)
{
    weir_description found = WEIR_DESCRIPTION_INIT;
    for (size_t i = 0; !found.name || strcmp(found.name, name) != 0; i++)
        assert_ok(weir_describe(family, component, i, &found, NULL));
    return found;
}

START_TEST(defaults_are_those_of_the_init_macros)
{
    weir_law_zaniolo_options paper = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
    weir_correlated_options sketch = WEIR_CORRELATED_OPTIONS_INIT;
    weir_description slot = param_named(WEIR_FAMILY_METHOD, "law_zaniolo", "slot");
    ck_assert(slot.fallback == (double)paper.slot && slot.min == 2 && !slot.required);
    ck_assert_str_eq(slot.type, "int");
    ck_assert(param_named(WEIR_FAMILY_SKETCH, "grid", "epsilon").fallback == sketch.epsilon);
    ck_assert(param_named(WEIR_FAMILY_SHEDDER, "blocks", "seed").fallback == 1);
    ck_assert(param_named(WEIR_FAMILY_METHOD, "adaptive", "guard").fallback == 1);
    ck_assert(param_named(WEIR_FAMILY_QUERY, "quantile", "q").required);
}
END_TEST

START_TEST(every_component_and_parameter_is_described)
{
    weir_description component = WEIR_DESCRIPTION_INIT, param = WEIR_DESCRIPTION_INIT;
    size_t count = 0;
    weir_status status;
    for (; !(status = weir_describe((weir_family)_i, NULL, count, &component, NULL)); count++) {
        for (size_t i = 0; !weir_describe((weir_family)_i, component.name, i, &param, NULL); i++)
            ck_assert(*param.name && *param.type && param.min <= param.max);
        weir_bound bound;
        if (_i == WEIR_FAMILY_BOUND)
            assert_ok(weir_bound_named(component.name, &bound, NULL));
    }
    ck_assert(status == WEIR_ERROR_LIMIT && count >= 4);
}
END_TEST

START_TEST(a_named_shedder_draws_the_typed_ones_sample)
{
    weir_shedder_options options = WEIR_SHEDDER_OPTIONS_INIT;
    options.seed = UINT64_MAX;
    options.trial = 7;
    const weir_named_value settings[] = {TEXT("seed", "18446744073709551615"), NUMBER("trial", 7)};
    weir_shedder *shedders[2];
    assert_ok(weir_shedder_create(&options, &shedders[0], NULL));
    assert_ok(weir_shedder_create_named("bernoulli", settings, 2, NULL, &shedders[1], NULL));
    size_t kept[2][200] = {{0}}, counts[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(weir_shedder_select(shedders[i], 0.3, 200, kept[i], &counts[i], NULL));
        weir_shedder_destroy(shedders[i]);
    }
    ck_assert(counts[0] > 0 && counts[0] == counts[1]);
    ck_assert_mem_eq(kept[0], kept[1], counts[0] * sizeof **kept);
}
END_TEST

static weir_status create_each(const weir_allocator *allocator, void *context)
{
    (void)context;
    weir_query *query = NULL;
    weir_method *method = NULL;
    weir_correlated *sketch = NULL;
    const weir_named_value levels[] = {NUMBER("q", 0.1, 0.5, 0.9)},
                           period[] = {TEXT("period", "auto")};
    const weir_named_value asked[] = {TEXT("aggregate", "f0"), NUMBER("epsilon", 0.3)};
    weir_status status = weir_query_create_named("quantile", levels, 1, allocator, &query, NULL);
    if (!status)
        status = weir_method_create_named("adaptive", period, 1, allocator, &method, NULL);
    if (!status)
        status = weir_correlated_create_named("grid", asked, 2, allocator, &sketch, NULL);
    if (!status) {
        weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
        weir_correlated_describe(sketch, &options, NULL);
        ck_assert(options.aggregate == WEIR_CORRELATED_F0 && options.epsilon == 0.3);
        ck_assert_uint_eq(weir_query_outputs(query), 3);
    }
    weir_query_destroy(query);
    weir_method_destroy(method);
    weir_correlated_destroy(sketch);
    return status;
}

START_TEST(all_memory_comes_from_the_allocator)
{
    fail_each_allocation(create_each, NULL);
}
END_TEST

static const struct {
    const char *name;
    weir_named_value setting;
    const char *message;
} mistakes[] = {
    {"adaptiv", NUMBER("slot", 5), "there is no method 'adaptiv'"},
    {"raw", NUMBER("slot", 5), "raw has no parameter 'slot'"},
    {"law_zaniolo", NUMBER("slot", 2.5), "slot is of the type int"},
    {"law_zaniolo", NUMBER("slot", 5, 6), "slot is of the type int"},
    {"law_zaniolo", TEXT("slot", "auto"), "cannot be auto"},
    {"law_zaniolo", NUMBER("slot", 1), "slot is 1; it must be at least 2"},
    {"adaptive", NUMBER("guard", 2), "guard is of the type bool"},
    {"adaptive", TEXT("loss", "squared"), "cannot be squared"},
    {"adaptive", TEXT(NULL, "auto"), "name is NULL"},
    {NULL, NUMBER("slot", 5), "name is NULL"},
};

START_TEST(a_mistake_is_named)
{
    weir_method *method;
    weir_error error;
    ck_assert_int_eq(weir_method_create_named(mistakes[_i].name, &mistakes[_i].setting, 1, NULL,
                                              &method, &error),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_msg(!method && strstr(error.message, mistakes[_i].message), "%s", error.message);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(defaults_are_those_of_the_init_macros, a_named_shedder_draws_the_typed_ones_sample,
              all_memory_comes_from_the_allocator);
    ADD_LOOP_TEST(every_component_and_parameter_is_described, WEIR_FAMILY_SKETCH + 1);
    ADD_LOOP_TEST(a_mistake_is_named, LENGTH(mistakes));
}
