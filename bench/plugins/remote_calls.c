#include "plugins/remote_calls.h"

#include "plugins/child.h"
#include "plugins/complain.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

typedef struct {
    child *process;
    uint32_t number;
    size_t series;
    text samples; /* room to lay a window's samples end to end */
} remote_state;

static struct iovec doubles(const double *first, size_t count)
{
    return (struct iovec){(void *)first, count * sizeof *first};
}

static void json_text(yajl_gen json, const char *words)
{
    if (words)
        yajl_gen_string(json, (const unsigned char *)words, strlen(words));
    else
        yajl_gen_null(json);
}

/* JSON has no NaN and no infinity. */
static void json_number(yajl_gen json, const char *key, double number)
{
    json_text(json, key);
    if (isfinite(number))
        yajl_gen_double(json, number);
    else
        yajl_gen_null(json);
}

static void json_params(yajl_gen json, const weir_plugin_param *params,
                        const weir_plugin_value *values)
{
    yajl_gen_map_open(json);
    for (size_t i = 0; params[i].name; i++) {
        if (params[i].type == WEIR_PLUGIN_REAL) {
            json_number(json, params[i].name, values[i].number);
            continue;
        }
        json_text(json, params[i].name);
        if (params[i].type == WEIR_PLUGIN_TEXT)
            json_text(json, values[i].text);
        else if (params[i].type == WEIR_PLUGIN_BOOL)
            yajl_gen_bool(json, values[i].number != 0);
        else
            yajl_gen_integer(json, (long long)values[i].number);
    }
    yajl_gen_map_close(json);
}

static void json_setting(yajl_gen json, const weir_plugin *table,
                         const weir_plugin_setting *setting)
{
    const char *const texts[] = {"component", table->name,        "query", setting->query,
                                 "predicate", setting->predicate, "params"};
    yajl_gen_map_open(json);
    for (size_t i = 0; i < LENGTH(texts); i++)
        json_text(json, texts[i]);
    json_params(json, table->params, setting->params);
    json_text(json, "series");
    yajl_gen_integer(json, (long long)setting->series);
    json_text(json, "seeds");
    yajl_gen_array_open(json);
    for (size_t i = 0; setting->seeds && i < setting->series; i++) {
        char digits[24];
        yajl_gen_number(json, digits,
                        (size_t)snprintf(digits, sizeof digits, "%" PRIu64, setting->seeds[i]));
    }
    yajl_gen_array_close(json);
    json_number(json, "epsilon", setting->epsilon);
    json_number(json, "delta", setting->delta);
    json_number(json, "min", setting->min);
    json_number(json, "max", setting->max);
    json_number(json, "k", setting->k);
    json_number(json, "q", setting->q);
    yajl_gen_map_close(json);
}

static weir_status create(const weir_plugin_setting *setting, void **state, weir_error *error)
{
    const remote_component *owner = setting->context;
    child *process = child_claim(owner->file, error);
    if (!process)
        return error->status;
    yajl_gen json = yajl_gen_alloc(NULL);
    if (!json)
        memory_exhausted();
    json_setting(json, &owner->table, setting);
    const unsigned char *words;
    size_t length;
    yajl_gen_get_buf(json, &words, &length);
    remote_state made = {process, child_new_state(process), setting->series, {0}};
    child_reply reply;
    weir_status status = child_call(process, "make", made.number,
                                    &(struct iovec){(void *)words, length}, 1, &reply, error);
    yajl_gen_free(json);
    if (status)
        child_release(process);
    else
        *state = memcpy(memory_new(1, sizeof made), &made, sizeof made);
    return status;
}

static void destroy(void *state)
{
    remote_state *self = state;
    weir_error ended_already;
    child_call(self->process, "free", self->number, NULL, 0, NULL, &ended_already);
    child_release(self->process);
    free(self->samples.bytes);
    free(self);
}

/* Copies the reply, which holds from `least` to `most` whole arrays, into `arrays`. */
static weir_status ask_for_arrays(const remote_state *self, const char verb[4],
                                  const struct iovec *pieces, size_t piece_count,
                                  double *const *arrays, size_t least, size_t most, size_t length,
                                  weir_error *error)
{
    child_reply reply;
    weir_status status =
        child_call(self->process, verb, self->number, pieces, piece_count, &reply, error);
    if (status)
        return status;
    size_t each = length * sizeof(double), count = each ? reply.length / each : least;
    if (reply.length != count * each || count < least || count > most)
        return complain(
            error, "its answer to `%.4s` has %zu bytes, and not %zu to %zu arrays of %zu doubles",
            verb, reply.length, least, most, length);
    for (size_t i = 0; i < count; i++)
        memcpy(arrays[i], (const char *)reply.bytes + i * each, each);
    return WEIR_OK;
}

static double bytes(void *state)
{
    double held = NAN;
    weir_error error;
    if (ask_for_arrays(state, "size", NULL, 0, (double *[]){&held}, 0, 1, 1, &error))
        say_warning("a plug-in cannot tell its memory: %s", error.message);
    return held;
}

static void lay_out_samples(remote_state *self, const weir_plugin_window *window)
{
    text *room = &self->samples;
    room->length = 0;
    if (!window->counts)
        return;
    for (size_t i = 0; i < window->series; i++)
        text_add_bytes(room, &(double){(double)window->counts[i]}, sizeof(double));
    const double *const *const parts[] = {window->values, window->chances};
    for (size_t part = 0; part < LENGTH(parts); part++)
        for (size_t i = 0; i < window->series; i++)
            if (window->counts[i])
                text_add_bytes(room, parts[part][i], window->counts[i] * sizeof(double));
}

static weir_status answer_window(void *state, const weir_plugin_window *window,
                                 const weir_plugin_answers *answers, weir_error *error)
{
    remote_state *self = state;
    size_t series = window->series;
    lay_out_samples(self, window);
    const double place[] = {(double)window->index, window->start};
    const struct iovec pieces[] = {doubles(place, LENGTH(place)),
                                   doubles(window->raw, series),
                                   doubles(window->variance, series),
                                   doubles(window->sampled, series),
                                   doubles(window->arrived, series),
                                   doubles(window->rate, series),
                                   {self->samples.bytes, self->samples.length}};
    if (answers->low)
        return ask_for_arrays(self, "wind", pieces, LENGTH(pieces),
                              (double *[]){answers->low, answers->high}, 2, 2, series, error);
    return ask_for_arrays(self, "wind", pieces, LENGTH(pieces),
                          (double *[]){answers->estimate, answers->variance, answers->alarm}, 1,
                          answers->alarm ? 3 : 2, series, error);
}

static bool is_below(double number, size_t end)
{
    return number >= 0 && number < (double)end && number == floor(number);
}

static weir_status shed(void *state, const weir_plugin_pane *pane, weir_error *error)
{
    remote_state *self = state;
    const struct iovec pieces[] = {doubles(&pane->rate, 1), doubles(pane->values, pane->count)};
    child_reply reply;
    weir_status status = child_call(self->process, "pane", self->number, pieces, 2, &reply, error);
    if (status)
        return status;
    size_t kept = reply.length / (3 * sizeof(double));
    if (reply.length % (3 * sizeof(double)))
        return complain(error, "its answer to `pane` has %zu bytes, and not 3 arrays of doubles",
                        reply.length);
    const double *series = reply.bytes, *positions = series + kept, *chances = positions + kept;
    for (size_t i = 0; i < kept && !status; i++)
        status = is_below(series[i], self->series) && is_below(positions[i], pane->count)
                     ? pane->keep(pane, (size_t)series[i], (size_t)positions[i], chances[i], error)
                     : complain(error, "series %g keeps position %g, of %zu series and %zu tuples",
                                series[i], positions[i], self->series, pane->count);
    return status;
}

static weir_status update(void *state, const uint64_t *keys, const double *values,
                          const double *weights, size_t count, weir_error *error)
{
    const struct iovec pieces[] = {
        {(void *)keys, count * sizeof *keys}, doubles(values, count), doubles(weights, count)};
    return ask_for_arrays(state, "take", pieces, LENGTH(pieces), (double *[]){NULL}, 0, 0, 1,
                          error);
}

static weir_status query(void *state, double threshold, const weir_plugin_answers *answers,
                         weir_error *error)
{
    struct iovec piece = doubles(&threshold, 1);
    return ask_for_arrays(state, "tell", &piece, 1,
                          (double *[]){answers->estimate, answers->low, answers->high}, 1, 3, 1,
                          error);
}

void remote_connect(remote_component *self, weir_family family)
{
    weir_plugin *table = &self->table;
    table->context = self;
    table->create = create;
    table->destroy = destroy;
    table->bytes = bytes;
    table->estimate = family == WEIR_FAMILY_METHOD ? answer_window : NULL;
    table->shed = family == WEIR_FAMILY_SHEDDER ? shed : NULL;
    table->interval = family == WEIR_FAMILY_BOUND ? answer_window : NULL;
    table->update = family == WEIR_FAMILY_SKETCH ? update : NULL;
    table->query = family == WEIR_FAMILY_SKETCH ? query : NULL;
}
