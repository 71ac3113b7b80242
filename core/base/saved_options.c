#include "internal/saved_options.h"

#include "base/error.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define CANONICAL_NAN UINT64_C(0x7ff8000000000000)

void weir_write_name(weir_writer *writer, const weir_descriptor *descriptor)
{
    weir_write_varint(writer, strlen(descriptor->name));
    weir_write_bytes(writer, descriptor->name, strlen(descriptor->name));
}

weir_saved_name weir_read_name(weir_reader *reader)
{
    weir_saved_name name = {""};
    size_t length = weir_read_count(reader, 1);
    const unsigned char *text = weir_read_bytes(reader, length);
    if (!weir_read_require(reader, length < sizeof name.text))
        return name;
    for (size_t i = 0; i < length; i++)
        name.text[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    return name;
}

void weir_write_reals(weir_writer *writer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        weir_write_real(writer, values[i]);
}

void weir_read_reals(weir_reader *reader, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = weir_read_real(reader);
}

bool weir_read_flag(weir_reader *reader)
{
    uint64_t flag = weir_read_varint(reader);
    return weir_read_require(reader, flag <= 1) && flag;
}

uint64_t weir_param_word(const weir_param *param, const void *options)
{
    const void *field = (const char *)options + param->offset;
    if (param->type == WEIR_PARAM_BOOL)
        return *(const bool *)field;
    if (param->type == WEIR_PARAM_CHOICE)
        return (uint64_t) * (const int *)field;
    if (param->type == WEIR_PARAM_REAL && isnan(*(const double *)field))
        return CANONICAL_NAN;
    if (param->type == WEIR_PARAM_REAL && *(const double *)field == 0)
        return 0;
    uint64_t word;
    memcpy(&word, field, sizeof word);
    return word;
}

static size_t param_count(const weir_descriptor *descriptor)
{
    size_t count = 0;
    while (descriptor->params && descriptor->params[count].name)
        count++;
    return count;
}

void weir_write_params(weir_writer *writer, const weir_descriptor *descriptor, const void *options)
{
    size_t count = param_count(descriptor);
    weir_write_varint(writer, count);
    for (size_t i = 0; i < count; i++) {
        const weir_param *param = &descriptor->params[i];
        if (param->type != WEIR_PARAM_REALS) {
            weir_write_u64(writer, weir_param_word(param, options));
            continue;
        }
        const weir_real_list *list = (const void *)((const char *)options + param->offset);
        weir_write_u64(writer, list->count);
        weir_write_reals(writer, list->items, list->count);
    }
}

static void read_param(weir_reader *reader, const weir_param *param, void *field)
{
    uint64_t word = weir_read_u64(reader);
    if (param->type == WEIR_PARAM_BOOL) {
        *(bool *)field = word != 0;
    } else if (param->type == WEIR_PARAM_CHOICE) {
        *(int *)field = word < INT_MAX ? (int)word : INT_MAX;
    } else if (param->type != WEIR_PARAM_REALS) {
        memcpy(field, &word, sizeof word);
    } else if (weir_read_require(reader, word <= WEIR_LIST_MAX)) {
        weir_real_list *list = field;
        list->count = (size_t)word;
        weir_read_reals(reader, list->items, list->count);
    }
}

void weir_read_params(weir_reader *reader, const weir_descriptor *descriptor, void *options)
{
    size_t count = weir_read_count(reader, sizeof(uint64_t));
    weir_read_require(reader, count <= param_count(descriptor));
    for (size_t i = 0; i < count && !reader->failed; i++)
        read_param(reader, &descriptor->params[i], (char *)options + descriptor->params[i].offset);
}

void *weir_read_options(weir_reader *reader, const weir_descriptor *descriptor, weir_heap *heap)
{
    struct {
        size_t size;
        const weir_allocator *allocator;
    } start = {descriptor->options_size, heap->allocator};
    void *options = weir_heap_take(heap, 1, start.size);
    if (!options)
        return NULL;
    memcpy(options, descriptor->defaults, start.size);
    memcpy(options, &start, sizeof start);
    weir_read_params(reader, descriptor, options);
    return options;
}

weir_status weir_envelope_verdict(const weir_envelope *envelope, const weir_reader *reader,
                                  weir_status status, weir_error *error)
{
    if (status == WEIR_ERROR_MEMORY && !reader->failed)
        return WEIR_FAIL_MEMORY(error);
    if (status || reader->failed || reader->left > 0)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                         "the %s is damaged: its content breaks the format's rules",
                         envelope->what);
    return WEIR_OK;
}
