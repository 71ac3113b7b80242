/* The reduction over a user's own sketch. No config can name it, so it is not in the table. */
#include "base/error.h"
#include "correlated/front.h"
#include "correlated/reduction/reduction.h"
#include "internal/hash.h"

#include <string.h>
#include <weir/reduction.h>

typedef struct {
    weir_multilevel_options constants;
    weir_whole_sketch whole;
    int64_t identity; /* a hash of the name, the words and the degree */
} custom_options;

typedef struct {
    weir_sketch_family base;
    const weir_whole_sketch *whole;
} custom_family;

typedef struct {
    weir_reduction reduction;
    custom_family family;
} custom_reduction;

static const weir_whole_sketch *whole_of(const weir_sketch_family *family)
{
    return ((const custom_family *)family)->whole;
}

static void locate(const weir_sketch_family *family, const uint64_t *keys, size_t count,
                   uint64_t *cells)
{
    (void)family;
    memcpy(cells, keys, count * sizeof *keys);
}

static bool make_roomy(const weir_sketch_family *family, weir_sketch *sketch)
{
    if (!sketch->data)
        sketch->data = weir_heap_new(family->heap, whole_of(family)->words, sizeof(uint64_t));
    return sketch->data != NULL;
}

static bool add(const weir_sketch_family *family, weir_sketch *sketch, uint64_t key, double weight)
{
    const weir_whole_sketch *whole = whole_of(family);
    if (!make_roomy(family, sketch))
        return false;
    whole->add(whole->context, sketch->data, key, weight);
    sketch->estimate = whole->estimate(whole->context, sketch->data);
    return true;
}

static bool merge(const weir_sketch_family *family, weir_sketch *into, const weir_sketch *from)
{
    const weir_whole_sketch *whole = whole_of(family);
    if (!from->data)
        return true;
    if (!make_roomy(family, into))
        return false;
    whole->merge(whole->context, into->data, from->data);
    into->estimate = whole->estimate(whole->context, into->data);
    return true;
}

static void release(const weir_sketch_family *family, weir_sketch *sketch)
{
    weir_heap_free(family->heap, sketch->data, whole_of(family)->words, sizeof(uint64_t));
    *sketch = (weir_sketch){0};
}

/* Only sketches that hold something are saved. */
static void save(const weir_sketch_family *family, const weir_sketch *sketch, weir_writer *writer)
{
    for (size_t i = 0; i < whole_of(family)->words; i++) {
        uint64_t word;
        memcpy(&word, (const uint64_t *)sketch->data + i, sizeof word);
        weir_write_u64(writer, word);
    }
}

static bool load_sketch(const weir_sketch_family *family, weir_sketch *sketch, weir_reader *reader)
{
    const weir_whole_sketch *whole = whole_of(family);
    if (!weir_read_require(reader, whole->words <= reader->left / sizeof(uint64_t)))
        return true;
    if (!make_roomy(family, sketch))
        return false;
    for (size_t i = 0; i < whole->words; i++) {
        uint64_t word = weir_read_u64(reader);
        memcpy((uint64_t *)sketch->data + i, &word, sizeof word);
    }
    sketch->estimate = whole->estimate(whole->context, sketch->data);
    return true;
}

static double footprint(const weir_correlated_setup *setup)
{
    const weir_whole_sketch *whole = &((const custom_options *)setup->method_options)->whole;
    return weir_reduction_footprint(setup, whole->degree, (double)whole->words * sizeof(uint64_t));
}

static uint64_t identity_of(const weir_whole_sketch *whole)
{
    uint64_t hash = weir_seed_branch(whole->words, (uint64_t)(whole->degree * 0x1p52));
    for (const char *letter = whole->name; *letter; letter++)
        hash = weir_seed_branch(hash, (unsigned char)*letter);
    return hash >> 1;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    custom_reduction *self = state;
    const weir_whole_sketch *whole = &((const custom_options *)setup->method_options)->whole;
    self->family = (custom_family){{setup->heap, whole->degree, whole->noise, locate, add, merge,
                                    make_roomy, release, save, load_sketch},
                                   whole};
    return weir_reduction_start(&self->reduction, &self->family.base, setup, reader, error);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    return load(state, setup, NULL, error);
}

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    static const weir_correlated_engine engine = {
        WEIR_REDUCTION_OPERATIONS, .state_size = sizeof(custom_reduction), .footprint = footprint,
        .init = init, .load = load};
    return options->aggregate == WEIR_CORRELATED_CUSTOM ? &engine : NULL;
}

static const weir_param params[] = {
    {.name = "the name, words or degree of the whole-stream sketch, by hash",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(custom_options, identity),
     .required = true},
    WEIR_REDUCTION_PARAMS,
    {0}};

static const custom_options defaults = {.constants = WEIR_MULTILEVEL_OPTIONS_INIT};

static const weir_correlated_method method = {
    {"reduction", NULL, params, sizeof defaults, &defaults}, "custom", engine_for, NULL};

static const weir_param whole_params[] = {{.name = "degree",
                                           .type = WEIR_PARAM_REAL,
                                           .offset = offsetof(weir_whole_sketch, degree),
                                           .min = 1,
                                           .max = 8},
                                          {.name = "noise",
                                           .type = WEIR_PARAM_REAL,
                                           .offset = offsetof(weir_whole_sketch, noise),
                                           .max = 1,
                                           .below_max = true},
                                          {0}};

static const weir_whole_sketch whole_defaults = WEIR_WHOLE_SKETCH_INIT;

static const weir_descriptor whole_descriptor = {"reduction", NULL, whole_params,
                                                 sizeof whole_defaults, &whole_defaults};

static weir_status join_options(const weir_multilevel_options *multilevel,
                                const weir_whole_sketch *given, custom_options *joined,
                                weir_error *error)
{
    weir_whole_sketch *whole = &joined->whole;
    weir_status status;
    if ((status = weir_options_load(&weir_multilevel_correlated.descriptor, multilevel,
                                    &joined->constants, error)) ||
        (status = weir_options_load(&whole_descriptor, given, whole, error)))
        return status;
    if (!whole->name || !whole->words || !whole->add || !whole->merge || !whole->estimate)
        return WEIR_FAIL(
            error, WEIR_ERROR_ARGUMENT,
            "reduction: the whole-stream sketch needs a name, words, add, merge and estimate");
    joined->constants.size = sizeof *joined;
    joined->identity = (int64_t)identity_of(whole);
    whole->name = NULL; /* it was only borrowed */
    return WEIR_OK;
}

weir_status weir_correlated_create_reduction(const weir_correlated_options *options,
                                             const weir_multilevel_options *multilevel,
                                             const weir_whole_sketch *whole,
                                             weir_correlated **sketch, weir_error *error)
{
    WEIR_REQUIRE(sketch);
    *sketch = NULL;
    weir_correlated_options common;
    custom_options joined;
    weir_status status;
    if ((status = weir_options_load(&weir_correlated_descriptor, options, &common, error)) ||
        (status = join_options(multilevel, whole, &joined, error)))
        return status;
    common.aggregate = WEIR_CORRELATED_CUSTOM;
    return weir_correlated_create(&method, &common, &joined, sketch, error);
}

weir_status weir_correlated_load_reduction(const void *saved, size_t length,
                                           const weir_whole_sketch *whole,
                                           const weir_allocator *allocator,
                                           weir_correlated **sketch, weir_error *error)
{
    WEIR_REQUIRE(sketch);
    *sketch = NULL;
    custom_options joined;
    weir_status status = join_options(NULL, whole, &joined, error);
    return status
               ? status
               : weir_correlated_load_as(&method, &joined, saved, length, allocator, sketch, error);
}
