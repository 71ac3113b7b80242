/* Inside the library's checksummed envelope lie three parts, each after its length as a varint: the
 * text of `columns`, the saved sketch, and the saved histogram. From version 2 on, the ranks, the
 * rounding, the clock and the names of the keys follow. */
#include "store/sketch_file.h"

#include "internal/correlated.h"
#include "util/blocks.h"
#include "util/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAGIC_BYTES = 8
};

static const weir_envelope envelope = {"WEIRSKCH", 2, "sketch file"};

void sketch_file_free(sketch_file *self)
{
    free(self->columns);
    weir_correlated_destroy(self->sketch);
    weir_histogram_destroy(self->histogram);
    rank_summary_free(&self->ranks);
    free(self->clock.zone);
    key_names_free(&self->names);
    *self = (sketch_file){0};
}

weir_correlated_options sketch_file_options(const sketch_file *self)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_describe(self->sketch, &options, NULL);
    return options;
}

bool sketch_file_merge(sketch_file *self, const sketch_file *other, failure *why)
{
    value_clock *clock = &self->clock;
    if (clock->unit && other->clock.unit &&
        (clock->unit != other->clock.unit || clock->epoch != other->clock.epoch))
        return fail(why, "their values are times in different units");
    bool have_ranks = sketch_file_has_ranks(self) && sketch_file_has_ranks(other);
    weir_error error;
    if (weir_correlated_merge(self->sketch, other->sketch, &error) ||
        weir_histogram_merge(self->histogram, other->histogram, &error))
        return fail(why, "%s", error.message);
    if (have_ranks)
        rank_summary_merge(&self->ranks, &other->ranks);
    else
        rank_summary_free(&self->ranks);
    self->rounding = other->rounding > self->rounding ? other->rounding : self->rounding;
    if (!clock->unit) {
        clock->unit = other->clock.unit;
        clock->epoch = other->clock.epoch;
    }
    clock->has_dates |= other->clock.has_dates;
    if (!*clock->zone) {
        free(clock->zone);
        clock->zone = string_printf("%s", other->clock.zone);
    }
    key_names_merge(&self->names, &other->names);
    return true;
}

typedef struct {
    const key_names *all;
    key_names kept;
} pruning;

static void keep_key(void *context, uint64_t key)
{
    pruning *work = context;
    const char *name = key_names_find(work->all, key);
    if (name)
        key_names_add(&work->kept, key, name);
}

void sketch_file_prune_names(sketch_file *self)
{
    pruning work = {.all = &self->names};
    if (!weir_correlated_visit_keys(self->sketch, keep_key, &work))
        return;
    key_names_free(&self->names);
    self->names = work.kept;
}

static void read_details(sketch_file *self, weir_reader *content)
{
    rank_summary_load(&self->ranks, content);
    uint64_t rounding = weir_read_varint(content), unit = weir_read_varint(content);
    self->clock.epoch = weir_read_real(content);
    self->clock.has_dates = weir_read_varint(content);
    self->clock.zone = block_read_text(content);
    key_names_load(&self->names, content);
    if (weir_read_require(content, rounding <= ROUNDING_SEEN && unit <= INT64_MAX)) {
        self->rounding = (value_rounding)rounding;
        self->clock.unit = (int64_t)unit;
    }
}

static void write_details(const sketch_file *self, weir_writer *writer)
{
    rank_summary_save(&self->ranks, writer);
    weir_write_varint(writer, self->rounding);
    weir_write_varint(writer, (uint64_t)self->clock.unit);
    weir_write_real(writer, self->clock.epoch);
    weir_write_varint(writer, self->clock.has_dates);
    block_write_text(writer, self->clock.zone);
    key_names_save(&self->names, writer);
}

/* Only files of real values ever went without ranks. */
static bool parts_agree(const sketch_file *self)
{
    return sketch_file_has_ranks(self) ||
           (!self->ranks.count && sketch_file_options(self).value_type == WEIR_VALUE_REAL);
}

bool sketch_file_parse(const void *bytes, size_t count, sketch_file *loaded, failure *why)
{
    weir_reader content;
    weir_error error;
    if (weir_envelope_open(&envelope, bytes, count, &content, &error))
        return fail(why, "%s", error.message);
    loaded->columns = block_read_text(&content);
    span sketch = block_read(&content), histogram = block_read(&content);
    weir_reader version = {(const unsigned char *)bytes + MAGIC_BYTES, sizeof(uint64_t), false};
    if (weir_read_u64(&version) >= 2)
        read_details(loaded, &content);
    else {
        loaded->rounding = ROUNDING_UNKNOWN;
        loaded->clock.zone = string_printf("%s", "");
    }
    if (!weir_read_require(&content, !content.left))
        return fail(why, "the sketch file is damaged");
    if (weir_correlated_load(sketch.start, span_length(sketch), NULL, &loaded->sketch, &error) ||
        weir_histogram_load(histogram.start, span_length(histogram), NULL, &loaded->histogram,
                            &error))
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

/* Writes a part's length, and returns the room for its bytes; NULL while the writer only measures.
 */
static void *reserve_part(weir_writer *writer, size_t count)
{
    weir_write_varint(writer, count);
    writer->length += count;
    return writer->buffer ? writer->buffer + writer->length - count : NULL;
}

static bool write_file(const sketch_file *self, weir_writer *writer, failure *why)
{
    size_t sketch, histogram;
    weir_error error;
    weir_envelope_begin(&envelope, writer);
    block_write_text(writer, self->columns);
    if (weir_correlated_save(self->sketch, NULL, 0, &sketch, &error) ||
        weir_histogram_save(self->histogram, NULL, 0, &histogram, &error) ||
        weir_correlated_save(self->sketch, reserve_part(writer, sketch), sketch, &sketch, &error) ||
        weir_histogram_save(self->histogram, reserve_part(writer, histogram), histogram, &histogram,
                            &error))
        return fail(why, "%s", error.message);
    write_details(self, writer);
    return !weir_envelope_end(writer, &error) || fail(why, "%s", error.message);
}

bool sketch_file_save(sketch_file *self, const char *path, failure *why)
{
    weir_writer writer = {0};
    if (!write_file(self, &writer, why))
        return false;
    sketch_file_prune_names(self); /* saving has tidied the sketch */
    writer = (weir_writer){.buffer = memory_new(writer.length, 1), .capacity = writer.length};
    bool done = write_file(self, &writer, why) && sketch_file_check_output(path, NULL, 0, why) &&
                file_publish(path, writer.buffer, writer.length, why);
    free(writer.buffer);
    return done;
}
