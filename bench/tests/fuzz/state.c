/* The state of `weir estimate`. An input is a list of changes to a good state, which is then sealed
 * again: random bytes would never get past the checksums. Whatever loads must be safe to go on
 * with.
 */
#include "live/state.h"
#include "tests/fuzz/fuzz.h"

static const int64_t slide = 1000;

static live_setting make_setting(arena *memory, const weir_query *query, bool has_counter)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    live_setting setting = {
        .query = query,
        .shape = {.by_time = true, .slide = slide, .panes_per_window = 2},
        .lateness = slide,
        .delta = 0.05,
        .has_groups = true,
        .has_counter = has_counter,
        .terms = config_with(memory, NULL, "value", config_scalar(memory, "", "bytes")),
        .out = nowhere};
    failure why;
    require(config_component(memory, config_scalar(memory, "", has_counter ? "ratio" : "adaptive"),
                             &weir_method_registry, &setting.method, &why));
    require(has_counter || config_component(memory, config_scalar(memory, "", "clt"),
                                            &weir_bound_registry, &setting.bound, &why));
    return setting;
}

static bool feed(live_stream *stream, int first, int end)
{
    live_row *row = memory_new(1, live_row_size(stream->setting));
    failure why;
    bool ok = true;
    for (int i = first; ok && i < end; i++) {
        *row = (live_row){i * slide / 3, (uint64_t)i % 3, 0.25, 1, 4.0 * i};
        row->values[0] = i % 7;
        if (!roster_touch(&stream->answers.names, row->group, i / 3))
            roster_add(&stream->answers.names, row->group, i / 3, "a name");
        ok = stream_add(stream, row, &why);
    }
    free(row);
    return ok;
}

/* The saved forms inside begin with "WEIR" too, and state their lengths in their third words. */
static void seal_all(text *saved)
{
    for (size_t at = saved->length - 24; at > 0; at--) {
        weir_reader words = {(const unsigned char *)saved->bytes + at + 16, 8, false};
        uint64_t length = weir_read_u64(&words);
        if (memcmp(saved->bytes + at, "WEIR", 4) == 0 && length <= saved->length - at)
            weir_envelope_seal(saved->bytes + at, length);
    }
    weir_envelope_seal(saved->bytes, saved->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    if (!count)
        return 0;
    arena memory = {0};
    weir_query *query;
    require(!(bytes[0] & 1 ? weir_query_create_avg : weir_query_create_sum)(NULL, &query, NULL));
    live_setting setting = make_setting(&memory, query, bytes[0] & 2);
    live_stream stream;
    text saved = {0};
    failure why;
    require(stream_start(&stream, &setting, &why));
    stream.has_state = true;
    require(feed(&stream, 0, 20) && state_save(&stream, &saved, &why));
    stream_free(&stream);

    for (size_t i = 1; i + 2 < count; i += 3)
        saved.bytes[(bytes[i] | (size_t)bytes[i + 1] << 8) % saved.length] = (char)bytes[i + 2];
    seal_all(&saved);
    require(stream_start(&stream, &setting, &why));
    stream.has_state = true;
    bool loads = state_load(&stream, saved.bytes, saved.length, &why);
    require(loads || count > 3);
    /* A changed time may rightly call for a million empty windows, which only takes long. */
    if (loads && !stream.order.waiting.length && llabs(stream.order.clock / slide) < 100 &&
        stream.order.open > -100 && feed(&stream, 20, 30) && state_save(&stream, &saved, &why))
        stream_finish(&stream, &why);
    stream_free(&stream);
    free(saved.bytes);
    weir_query_destroy(query);
    arena_free(&memory);
    return 0;
}
