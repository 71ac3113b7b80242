/* The saved form, which docs/correlated.md lays out, and the comparison of options that it shares
 * with merging. Both follow the descriptors, and see each parameter as one 64-bit word. */
#include "correlated/front.h"

#include "base/error.h"
#include "internal/saved_options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const weir_envelope envelope = {"WEIRCORR", 1, "saved sketch"};

typedef struct {
    char text[32];
} param_text;

static param_text spell_param(const weir_param *param, const void *options)
{
    param_text spelled;
    uint64_t word = weir_param_word(param, options);
    double real;
    memcpy(&real, &word, sizeof real);
    if (param->type == WEIR_PARAM_CHOICE)
        snprintf(spelled.text, sizeof spelled.text, "%s", param->choices[word]);
    else if (param->type == WEIR_PARAM_REAL)
        snprintf(spelled.text, sizeof spelled.text, "%.15g", real);
    else if (param->type == WEIR_PARAM_INT)
        snprintf(spelled.text, sizeof spelled.text, "%" PRId64, (int64_t)word);
    else
        snprintf(spelled.text, sizeof spelled.text, "%" PRIu64, word);
    return spelled;
}

static weir_status refuse_difference(const char *what, const char *one, const char *other,
                                     weir_error *error)
{
    return WEIR_FAIL(error, WEIR_ERROR_MISMATCH, "the sketches differ in %s: %s and %s", what, one,
                     other);
}

static weir_status compare_param(const weir_param *param, const void *one, const void *other,
                                 weir_error *error)
{
    if (weir_param_word(param, one) == weir_param_word(param, other))
        return WEIR_OK;
    return refuse_difference(param->name, spell_param(param, one).text,
                             spell_param(param, other).text, error);
}

static weir_status compare_params(const weir_descriptor *descriptor, const void *one,
                                  const void *other, weir_error *error)
{
    weir_status status = WEIR_OK;
    for (const weir_param *param = descriptor->params; param && param->name && !status; param++)
        status = compare_param(param, one, other, error);
    return status;
}

weir_status weir_correlated_check_alike(const weir_correlated *one, const weir_correlated *other,
                                        weir_error *error)
{
    const weir_descriptor *descriptor = &one->method->descriptor;
    if (one->method != other->method)
        return refuse_difference("method", descriptor->name, other->method->descriptor.name, error);
    weir_status status =
        compare_params(&weir_correlated_descriptor, &one->options, &other->options, error);
    return status ? status
                  : compare_params(descriptor, one->method_options, other->method_options, error);
}

/* `share`, the last of them, is left out while it is 0, so that such a sketch keeps the bytes that
 * release 1.0 gave it. */
static void write_common_options(weir_writer *writer, const weir_correlated_options *options)
{
    enum {
        FIRST_RELEASED = 7
    };
    weir_descriptor descriptor = weir_correlated_descriptor;
    weir_param first[FIRST_RELEASED + 1] = {0};
    if (options->share == 0)
        descriptor.params = memcpy(first, descriptor.params, FIRST_RELEASED * sizeof *first);
    weir_write_params(writer, &descriptor, options);
}

weir_status weir_correlated_save(weir_correlated *sketch, void *buffer, size_t capacity,
                                 size_t *length, weir_error *error)
{
    WEIR_REQUIRE(length);
    *length = 0;
    WEIR_REQUIRE(sketch);
    const weir_descriptor *descriptor = &sketch->method->descriptor;
    weir_writer writer = {.buffer = buffer, .capacity = capacity};
    weir_status status = weir_correlated_check_usable(sketch, error);
    if (status)
        return status;
    weir_envelope_begin(&envelope, &writer);
    weir_write_name(&writer, descriptor);
    write_common_options(&writer, &sketch->options);
    weir_write_params(&writer, descriptor, sketch->method_options);
    weir_write_u64(&writer, sketch->tuples);
    weir_write_u64(&writer, sketch->skipped);
    weir_write_real(&writer, sketch->weight);
    for (size_t i = 0; i < sketch->copy_count; i++)
        if ((status = sketch->engine->save(sketch->copies[i].state, &writer, error)))
            return status;
    status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

static weir_status refuse_content(weir_error *error)
{
    return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                     "the saved sketch is damaged: its content breaks the format's rules");
}

/* `*method` is the one that is expected, or NULL for any in the table. */
static weir_status read_method(weir_reader *reader, const weir_correlated_method **method,
                               weir_error *error)
{
    weir_saved_name saved = weir_read_name(reader);
    const char *name = saved.text;
    if (reader->failed)
        return refuse_content(error);
    if (*method && strcmp(name, (*method)->descriptor.name) != 0)
        return refuse_difference("method", name, (*method)->descriptor.name, error);
    if (!*method)
        *method =
            (const weir_correlated_method *)weir_registry_find(&weir_correlated_methods, name);
    if (!*method)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                         "the saved sketch is of method '%s', which is not built into this release",
                         name);
    return WEIR_OK;
}

static weir_status read_options(weir_reader *reader, const weir_correlated_method *method,
                                const void *expected, const weir_allocator *allocator,
                                weir_correlated **sketch, weir_error *error)
{
    const weir_descriptor *descriptor = &method->descriptor;
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.allocator = allocator;
    weir_heap heap = weir_heap_on(allocator);
    void *method_options = weir_heap_new(&heap, 1, descriptor->options_size);
    if (!method_options)
        return WEIR_FAIL_MEMORY(error);
    weir_status status = descriptor->options_size
                             ? weir_options_load(descriptor, expected, method_options, NULL)
                             : WEIR_OK;
    weir_read_params(reader, &weir_correlated_descriptor, &options);
    weir_read_params(reader, descriptor, method_options);
    for (const weir_param *param = descriptor->params; expected && param->name && !status; param++)
        if (param->required && !reader->failed)
            status = compare_param(param, method_options, expected, error);
    if (!status && !reader->failed)
        status = weir_correlated_prepare(method, &options, method_options, sketch, error);
    weir_heap_free(&heap, method_options, 1, descriptor->options_size);
    if (reader->failed || (status && status != WEIR_ERROR_MEMORY && status != WEIR_ERROR_MISMATCH))
        return refuse_content(error);
    return status;
}

static weir_status read_states(weir_reader *reader, weir_correlated *self, weir_error *error)
{
    self->tuples = weir_read_u64(reader);
    self->skipped = weir_read_u64(reader);
    self->weight = weir_read_real(reader);
    weir_read_require(reader, weir_correlated_check_total(self, self->weight, NULL) == WEIR_OK);
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < self->copy_count && !status && !reader->failed; i++)
        status = self->engine->load(self->copies[i].state, &self->copies[i].setup, reader, error);
    return weir_envelope_verdict(&envelope, reader, status, error);
}

weir_status weir_correlated_load_as(const weir_correlated_method *method, const void *expected,
                                    const void *saved, size_t length,
                                    const weir_allocator *allocator, weir_correlated **sketch,
                                    weir_error *error)
{
    WEIR_REQUIRE(sketch);
    *sketch = NULL;
    if (length)
        WEIR_REQUIRE(saved);
    weir_reader reader;
    weir_correlated *self = NULL;
    weir_status status = weir_envelope_open(&envelope, saved, length, &reader, error);
    if (!status)
        status = read_method(&reader, &method, error);
    if (!status)
        status = read_options(&reader, method, expected, allocator, &self, error);
    if (!status)
        status = read_states(&reader, self, error);
    if (status)
        weir_correlated_destroy(self);
    else
        *sketch = self;
    return status;
}

weir_status weir_correlated_load(const void *saved, size_t length, const weir_allocator *allocator,
                                 weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_load_as(NULL, NULL, saved, length, allocator, sketch, error);
}
