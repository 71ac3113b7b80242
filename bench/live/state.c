#include "live/state.h"

#include "internal/groups.h"
#include "util/blocks.h"

#include <stdlib.h>

static const weir_envelope envelope = {"WEIRLIVE", 1, "state of weir estimate"};

enum {
    MAX_TERMS = 100
};

/* The saved forms of libweir's handles, each of which is one block of the state. */
typedef enum {
    HANDLE_WINDOW,
    HANDLE_METHOD,
    HANDLE_GROUPS,
    HANDLES
} handle;

static weir_status save_handle(const estimator *self, handle which, void *buffer, size_t *length,
                               weir_error *error)
{
    if (which == HANDLE_WINDOW)
        return weir_window_save(self->window, buffer, *length, length, error);
    if (which == HANDLE_METHOD)
        return weir_method_save(self->improved, buffer, *length, length, error);
    return self->groups ? weir_groups_save(self->groups, buffer, *length, length, error) : WEIR_OK;
}

static void write_mark(weir_writer *writer, const input_mark *mark)
{
    weir_write_varint(writer, mark->rows);
    weir_write_varint(writer, mark->spans_time);
    weir_write_u64(writer, mark->first_hash);
    weir_write_u64(writer, mark->hash);
}

static void write_start(const live_stream *stream, weir_writer *writer)
{
    weir_envelope_begin(&envelope, writer);
    weir_write_u64(writer, (uint64_t)stream->answers.printed_through);
}

static void write_state(const live_stream *stream, const text *handles, weir_writer *writer)
{
    const estimator *answers = &stream->answers;
    const config_node *terms = stream->setting->terms;
    write_start(stream, writer);
    weir_write_varint(writer, terms->count);
    for (size_t i = 0; i < terms->count; i++) {
        block_write_text(writer, terms->items[i]->key);
        block_write_text(writer, terms->items[i]->text);
    }
    for (handle which = 0; which < HANDLES; which++)
        block_write(writer, handles[which].bytes, handles[which].length);
    write_mark(writer, stream_is_rereading(stream) ? &stream->earlier : &stream->read);
    weir_write_real(writer, answers->run.rate);
    weir_write_real(writer, answers->pane_units);
    weir_write_varint(writer, answers->panes_closed);
    weir_write_varint(writer, answers->late);
    for (int64_t i = 0; answers->pane_starts && i < stream->setting->shape.panes_per_window; i++)
        count_save(&answers->pane_starts[i], writer);
    counter_save(&answers->counter, writer);
    sample_save(&answers->sample, writer);
    roster_save(&answers->names, writer);
    order_save(&stream->order, writer);
}

static void resize(text *bytes, size_t length)
{
    bytes->bytes = memory_reserve(bytes->bytes, &bytes->capacity, length + 1, 1);
    bytes->length = length;
}

static weir_status save_handles(const estimator *answers, text *handles, weir_error *error)
{
    for (handle which = 0; which < HANDLES; which++) {
        size_t length = 0;
        if (save_handle(answers, which, NULL, &length, error))
            return error->status;
        resize(&handles[which], length);
        if (save_handle(answers, which, handles[which].bytes, &length, error))
            return error->status;
    }
    return WEIR_OK;
}

static bool save_with(const live_stream *stream, const text *handles, text *saved, failure *why)
{
    weir_writer writer = {0};
    weir_error error;
    write_state(stream, handles, &writer);
    if (weir_envelope_end(&writer, &error) || writer.length > MAX_STATE_BYTES)
        return fail(why, "the state would have %.3g GB, and the limit is %g",
                    (double)writer.length / 1e9, MAX_STATE_BYTES / 1e9);
    resize(saved, writer.length);
    writer = (weir_writer){(unsigned char *)saved->bytes, saved->length, 0};
    write_state(stream, handles, &writer);
    return !weir_envelope_end(&writer, &error) || fail(why, "%s", error.message);
}

bool state_save(live_stream *stream, text *saved, failure *why)
{
    text handles[HANDLES] = {{0}};
    weir_error error;
    bool ok =
        estimator_flush(&stream->answers, why) &&
        (!save_handles(&stream->answers, handles, &error) || fail(why, "%s", error.message)) &&
        save_with(stream, handles, saved, why);
    for (handle which = 0; which < HANDLES; which++)
        free(handles[which].bytes);
    return ok;
}

void state_mark_printed(const live_stream *stream, text *saved)
{
    write_start(stream, &(weir_writer){(unsigned char *)saved->bytes, saved->length, 0});
    weir_envelope_seal(saved->bytes, saved->length);
}

static bool fail_as_damaged(failure *why)
{
    return fail(why, "the %s is damaged", envelope.what);
}

/* `was` is NULL if it cannot be spelled, and empty if the option was not given. */
static bool fail_as_other(const char *option, const char *was, failure *why)
{
    return fail(why, "it was saved with %s --%.50s%s%.200s; use the same options, or another state",
                !was   ? "another"
                : *was ? "the option"
                       : "no",
                option, was && *was ? " " : "", was ? was : "");
}

static const char *read_text(arena *memory, weir_reader *reader)
{
    span bytes = block_read(reader);
    return arena_printf(memory, "%.*s", (int)span_length(bytes), bytes.start);
}

static const char *term_of(const config_node *terms, const char *option)
{
    const config_node *term = config_find(terms, option);
    return term ? term->text : "";
}

/* Each of `terms` must be the same then and now. One that is absent was not given. */
static bool check_each(const config_node *terms, const config_node *then, const config_node *now,
                       failure *why)
{
    for (size_t i = 0; terms && i < terms->count; i++) {
        const char *option = terms->items[i]->key;
        if (!string_equal(term_of(then, option), term_of(now, option)))
            return fail_as_other(option, term_of(then, option), why);
    }
    return true;
}

static bool check_terms(const config_node *now, weir_reader *reader, failure *why)
{
    arena memory = {0};
    const config_node *then = NULL;
    uint64_t count = weir_read_varint(reader);
    for (uint64_t i = 0; i < count && weir_read_require(reader, count <= MAX_TERMS); i++) {
        const char *option = read_text(&memory, reader);
        then = config_with(&memory, then, option,
                           config_scalar(&memory, "", read_text(&memory, reader)));
    }
    bool same = reader->failed
                    ? fail_as_damaged(why)
                    : check_each(now, then, now, why) && check_each(then, then, now, why);
    arena_free(&memory);
    return same;
}

static bool load_handles(estimator *self, weir_reader *reader, failure *why)
{
    const live_setting *setting = self->setting;
    span blocks[HANDLES];
    for (handle which = 0; which < HANDLES; which++)
        blocks[which] = block_read(reader);
    if (reader->failed)
        return fail_as_damaged(why);

    weir_method *fresh = self->improved;
    weir_window_destroy(self->window);
    weir_groups_destroy(self->groups);
    self->improved = NULL;
    self->groups = NULL;
    weir_error error;
    bool ok = !weir_window_load(blocks[HANDLE_WINDOW].start, span_length(blocks[HANDLE_WINDOW]),
                                NULL, &self->window, &error) &&
              !weir_method_load(blocks[HANDLE_METHOD].start, span_length(blocks[HANDLE_METHOD]),
                                NULL, &self->improved, &error) &&
              !(setting->has_groups &&
                weir_groups_load(blocks[HANDLE_GROUPS].start, span_length(blocks[HANDLE_GROUPS]),
                                 NULL, &self->groups, &error));
    bool is_same_method = ok && weir_method_same_options(fresh, self->improved);
    weir_method_destroy(fresh);
    if (!ok)
        return fail(why, "%s", error.message);
    if (!weir_query_equals(weir_window_query(self->window), setting->query))
        return fail_as_other("query", NULL, why);
    if (!is_same_method)
        return fail_as_other("method", NULL, why);
    return !self->groups ||
           weir_groups_fit(self->groups, setting->query, (size_t)setting->shape.panes_per_window) ||
           fail_as_damaged(why);
}

bool state_load(live_stream *stream, const void *saved, size_t length, failure *why)
{
    estimator *answers = &stream->answers;
    weir_reader reader;
    weir_error error;
    if (weir_envelope_open(&envelope, saved, length, &reader, &error))
        return fail(why, "%s", error.message);
    answers->printed_through = (int64_t)weir_read_u64(&reader);
    if (!check_terms(stream->setting->terms, &reader, why) || !load_handles(answers, &reader, why))
        return false;
    stream->earlier.rows = weir_read_varint(&reader);
    stream->earlier.spans_time = weir_read_varint(&reader) != 0;
    stream->earlier.first_hash = weir_read_u64(&reader);
    stream->earlier.hash = weir_read_u64(&reader);
    answers->run.rate = weir_read_real(&reader);
    answers->pane_units = weir_read_real(&reader);
    answers->panes_closed = weir_read_varint(&reader);
    answers->late = weir_read_varint(&reader);
    for (int64_t i = 0; answers->pane_starts && i < stream->setting->shape.panes_per_window; i++)
        answers->pane_starts[i] = count_load(&reader);
    counter_load(&answers->counter, &reader);
    sample_load(&answers->sample, &reader);
    roster_load(&answers->names, &reader);
    order_load(&stream->order, &reader);
    return weir_read_require(&reader,
                             !reader.left && answers->run.rate > 0 && answers->run.rate <= 1) ||
           fail_as_damaged(why);
}
