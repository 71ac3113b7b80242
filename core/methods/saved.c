/* A saved method is its name and options and, once it has had a window, its query, its last answers
 * and its states. A state is saved word by word, so a change of its layout is a change of format.
 */
#include "aggregates/saved.h"

#include "base/error.h"
#include "methods/handle.h"

#include <math.h>

static const weir_envelope envelope = {"WEIRMETH", 1, "saved method"};

bool weir_method_same_options(const weir_method *one, const weir_method *other)
{
    if (one->type != other->type)
        return false;
    for (const weir_param *param = one->type->descriptor.params; param && param->name; param++)
        if (weir_param_word(param, one->options) != weir_param_word(param, other->options))
            return false;
    return true;
}

static size_t saved_words(const weir_method *self, const weir_method_setting *setting)
{
    const weir_method_type *type = self->type;
    return type->state_size
               ? (type->state_size(self->options, setting) - type->unsaved_bytes) / sizeof(uint64_t)
               : 0;
}

static char *word_of(const weir_method *self, size_t state, size_t word)
{
    return (char *)weir_method_state(self, state) + self->type->unsaved_bytes +
           word * sizeof(uint64_t);
}

static void write_memory(weir_writer *writer, const weir_method *self)
{
    const method_memory *memory = &self->memory;
    weir_write_query(writer, memory->query, memory->panes);
    weir_write_u64(writer, memory->updates);
    weir_write_real(writer, memory->magnification);
    weir_write_reals(writer, memory->arrays, EVIDENCE * memory->setting.series);
    size_t words = saved_words(self, &memory->setting);
    for (size_t state = 0; state < memory->state_count; state++)
        for (size_t i = 0; i < words; i++) {
            uint64_t word;
            memcpy(&word, word_of(self, state, i), sizeof word);
            weir_write_u64(writer, word);
        }
}

weir_status weir_method_save(const weir_method *method, void *buffer, size_t capacity,
                             size_t *length, weir_error *error)
{
    WEIR_REQUIRE(length);
    *length = 0;
    WEIR_REQUIRE(method);
    const weir_descriptor *descriptor = &method->type->descriptor;
    if (weir_registry_find(&weir_method_registry, descriptor->name) != descriptor)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "%s: only the built-in methods can be saved",
                         descriptor->name);
    weir_writer writer = {.buffer = buffer, .capacity = capacity};
    weir_envelope_begin(&envelope, &writer);
    weir_write_name(&writer, descriptor);
    weir_write_params(&writer, descriptor, method->options);
    weir_write_varint(&writer, method->memory.query != NULL);
    if (method->memory.query)
        write_memory(&writer, method);
    weir_status status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

static void read_states(weir_reader *reader, weir_method *self, size_t words)
{
    method_memory *memory = &self->memory;
    memory->updates = weir_read_u64(reader);
    memory->magnification = weir_read_real(reader);
    weir_read_require(reader, memory->magnification == 0 ||
                                  (memory->magnification >= 1 && isfinite(memory->magnification)));
    weir_read_reals(reader, memory->arrays, EVIDENCE * memory->setting.series);
    /* A mean of the largest values may round to a little more. */
    for (size_t series = 0; series < memory->setting.series; series++)
        weir_read_require(reader,
                          !(fabs(weir_method_array(self, PREVIOUS)[series]) > 2 * WEIR_VALUE_MAX));
    for (size_t state = 0; state < memory->state_count; state++) {
        for (size_t i = 0; i < words; i++) {
            uint64_t word = weir_read_u64(reader);
            memcpy(word_of(self, state, i), &word, sizeof word);
        }
        if (self->type->is_sound)
            weir_read_require(
                reader, self->type->is_sound(&memory->setting, weir_method_state(self, state)));
    }
}

static weir_status read_memory(weir_reader *reader, weir_method *self)
{
    weir_query *query;
    size_t panes;
    weir_status status = weir_read_query(reader, self->heap.allocator, &query, &panes);
    if (status)
        return status;
    weir_method_setting setting = {query->aggregate->form, query->shape.outputs, self->kernel};
    size_t words = saved_words(self, &setting), states = self->type->rotates ? panes : 1;
    /* Nothing is allocated for states that the bytes cannot hold. */
    if (weir_read_require(reader, words <= reader->left / sizeof(uint64_t) / states))
        status = weir_method_settle(self, setting, query, panes, NULL);
    weir_query_destroy(query);
    if (!status && !reader->failed)
        read_states(reader, self, words);
    return status;
}

static weir_status read_method(weir_reader *reader, const weir_method_type *type,
                               const weir_allocator *allocator, weir_method **method)
{
    weir_heap heap = weir_heap_on(allocator);
    void *options = weir_read_options(reader, &type->descriptor, &heap);
    if (!options)
        return WEIR_ERROR_MEMORY;
    weir_status status = weir_method_create(type, options, method, NULL);
    weir_heap_free(&heap, options, 1, type->descriptor.options_size);
    return !status && weir_read_flag(reader) ? read_memory(reader, *method) : status;
}

weir_status weir_method_load(const void *saved, size_t length, const weir_allocator *allocator,
                             weir_method **method, weir_error *error)
{
    WEIR_REQUIRE(method);
    *method = NULL;
    WEIR_REQUIRE(saved);
    weir_reader reader;
    weir_status status = weir_envelope_open(&envelope, saved, length, &reader, error);
    if (status)
        return status;
    weir_saved_name name = weir_read_name(&reader);
    const weir_descriptor *type = weir_registry_find(&weir_method_registry, name.text);
    if (!type)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                         "the saved method is '%s', which is not built into this release",
                         name.text);
    weir_method *self = NULL;
    status = read_method(&reader, (const weir_method_type *)type, allocator, &self);
    status = weir_envelope_verdict(&envelope, &reader, status, error);
    if (status)
        weir_method_destroy(self);
    else
        *method = self;
    return status;
}
