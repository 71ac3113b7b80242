/* Inside the library's checksummed envelope lie three parts, each after its length as a varint: the
 * text of `columns`, the saved sketch, and the saved histogram. */
#include "store/sketch_file.h"

#include "internal/bytes.h"
#include "util/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_BYTES = 8,
    MAX_COLUMNS_BYTES = 4096,
    FRAMING_BYTES = 64 /* the envelope and the three lengths take no more */
};

static const weir_envelope envelope = {"WEIRSKCH", 1, "sketch file"};

void sketch_file_free(sketch_file *self)
{
    free(self->columns);
    weir_correlated_destroy(self->sketch);
    weir_histogram_destroy(self->histogram);
    *self = (sketch_file){0};
}

typedef struct {
    const void *bytes;
    size_t count;
} part;

static part read_part(weir_reader *content)
{
    size_t count = weir_read_count(content, 1);
    return (part){weir_read_bytes(content, count), count};
}

static bool parts_agree(const sketch_file *self)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_describe(self->sketch, &options, NULL);
    return options.value_type == WEIR_VALUE_REAL && weir_histogram_count(self->histogram) > 0;
}

bool sketch_file_parse(const void *bytes, size_t count, sketch_file *loaded, failure *why)
{
    weir_reader content;
    weir_error error;
    if (weir_envelope_open(&envelope, bytes, count, &content, &error))
        return fail(why, "%s", error.message);
    part columns = read_part(&content), sketch = read_part(&content),
         histogram = read_part(&content);
    if (!weir_read_require(&content, !content.left && columns.count <= MAX_COLUMNS_BYTES))
        return fail(why, "the sketch file is damaged");
    loaded->columns =
        string_printf("%.*s", (int)columns.count, columns.count ? (const char *)columns.bytes : "");
    if (weir_correlated_load(sketch.bytes, sketch.count, NULL, &loaded->sketch, &error) ||
        weir_histogram_load(histogram.bytes, histogram.count, NULL, &loaded->histogram, &error))
        return fail(why, "%s", error.message);
    return parts_agree(loaded) || fail(why, "the sketch file is damaged");
}

/* Reads the magic and no more, as a file that is no sketch may be huge. */
static FILE *open_sketch(const char *path, failure *why)
{
    char start[MAGIC_BYTES];
    FILE *stream = fopen(path, "rbe");
    size_t count = stream ? fread(start, 1, sizeof start, stream) : 0;
    if (count == sizeof start && memcmp(start, envelope.magic, sizeof start) == 0)
        return stream;
    failure_set(why, "%s: %s", path,
                !stream || ferror(stream) ? strerror(errno) : "it is not a sketch file");
    if (stream)
        fclose(stream);
    return NULL;
}

bool sketch_file_load(const char *path, sketch_file *loaded, failure *why)
{
    FILE *stream = open_sketch(path, why);
    if (!stream)
        return false;
    text content = {0};
    text_add_bytes(&content, envelope.magic, MAGIC_BYTES);
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, stream));)
        text_add_bytes(&content, block, count);
    bool done = ferror(stream) ? fail(why, "%s", strerror(errno))
                               : sketch_file_parse(content.bytes, content.length, loaded, why);
    fclose(stream);
    free(content.bytes);
    return done || fail(why, "%s: %s", path, why->message);
}

bool sketch_file_check_output(const char *path, char *const *inputs, size_t input_count,
                              failure *why)
{
    if (string_equal(path, "-"))
        return fail(why, "a sketch is saved to a file, not to standard output");
    for (size_t i = 0; i < input_count; i++)
        if (file_is_same(path, inputs[i]))
            return fail(
                why, "%s: it is an input, and weir never writes to one; choose another name", path);
    if (!file_check_writable(path, why))
        return false;
    if (!file_exists(path))
        return true;
    FILE *earlier = open_sketch(path, why);
    if (!earlier)
        return fail(why, "%s, so weir will not replace it", why->message);
    fclose(earlier);
    return true;
}

/* Writes a part's length, and returns the room for its bytes. */
static void *reserve_part(weir_writer *writer, size_t count)
{
    weir_write_varint(writer, count);
    writer->length += count;
    return writer->buffer + writer->length - count;
}

bool sketch_file_save(const sketch_file *self, const char *path, failure *why)
{
    size_t columns = strnlen(self->columns, MAX_COLUMNS_BYTES), sketch, histogram;
    weir_error error;
    if (weir_correlated_save(self->sketch, NULL, 0, &sketch, &error) ||
        weir_histogram_save(self->histogram, NULL, 0, &histogram, &error))
        return fail(why, "%s", error.message);

    weir_writer writer = {.capacity = columns + sketch + histogram + FRAMING_BYTES};
    writer.buffer = memory_new(writer.capacity, 1);
    weir_envelope_begin(&envelope, &writer);
    memcpy(reserve_part(&writer, columns), self->columns, columns);
    bool failed = weir_correlated_save(self->sketch, reserve_part(&writer, sketch), sketch, &sketch,
                                       &error) ||
                  weir_histogram_save(self->histogram, reserve_part(&writer, histogram), histogram,
                                      &histogram, &error) ||
                  weir_envelope_end(&writer, &error);
    bool done = failed ? fail(why, "%s", error.message)
                       : sketch_file_check_output(path, NULL, 0, why) &&
                             file_publish(path, writer.buffer, writer.length, why);
    free(writer.buffer);
    return done;
}
