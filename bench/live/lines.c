#include "live/lines.h"

#include "internal/groups.h"
#include "internal/normal.h"
#include "util/csv.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    size_t output;
    uint64_t group, sampled;
    weir_answer raw, improved;
} line;

number_text spell_seconds(__int128 time)
{
    unsigned __int128 size = (unsigned __int128)(time < 0 ? -time : time);
    int fraction = (int)(size % SECOND), places = 9;
    while (fraction && fraction % 10 == 0) {
        fraction /= 10;
        places--;
    }
    number_text spelt;
    int length = snprintf(spelt.text, sizeof spelt.text, "%s%" PRIu64, time < 0 ? "-" : "",
                          (uint64_t)(size / SECOND));
    if (fraction)
        snprintf(spelt.text + length, sizeof spelt.text - (size_t)length, ".%0*d", places,
                 fraction);
    return spelt;
}

void print_header(estimator *self)
{
    if (!self->has_header)
        fputs("start,end,output,sampled,late,raw,raw_low,raw_high,estimate,low,high,alarm\n",
              self->setting->out);
    self->has_header = true;
}

static void print_answer(const weir_answer *answer, FILE *out)
{
    const double cells[] = {answer->estimate, answer->low, answer->high};
    for (size_t i = 0; i < LENGTH(cells); i++)
        fprintf(out, ",%s", isnan(cells[i]) ? "" : spell_number(cells[i]).text);
}

static bool print_line(estimator *self, const ended_window *ended, line *shown, failure *why)
{
    const live_setting *setting = self->setting;
    bound_question asked = {.output = shown->output,
                            .group = shown->group,
                            .number =
                                self->panes_closed + 1 - (uint64_t)setting->shape.panes_per_window,
                            .idle_rate = self->run.rate,
                            .arrived = ended->arrived_variance == 0 ? ended->arrived : 0};
    if (setting->bound.descriptor &&
        !sample_bound(&self->sample, setting, &asked, &shown->raw, why))
        return false;
    if (!shown->sampled && shown->raw.low == 0 && shown->raw.high == 0 && self->run.rate < 1)
        cautions_note_empty(&self->watch);

    int64_t back = 1 - setting->shape.panes_per_window;
    FILE *out = setting->out;
    fprintf(out, "%s,%s,", spell_seconds(live_pane_start(setting, ended->last_pane, back)).text,
            spell_seconds(live_pane_start(setting, ended->last_pane, 1)).text);
    escape_csv(shown->name, out);
    fprintf(out, ",%" PRIu64 ",%" PRIu64, shown->sampled, self->late);
    print_answer(&shown->raw, out);
    print_answer(&shown->improved, out);
    fprintf(out, ",%" PRId64 "\n", shown->improved.alarm);
    return true;
}

/* A counted method takes the number of arrivals to be exact, and a counter's is not. */
static void allow_for_counter(const live_setting *setting, const ended_window *ended,
                              weir_answer *answer)
{
    const weir_method_type *type = (const weir_method_type *)setting->method.descriptor;
    weir_form form = setting->query->aggregate->form;
    if (!type->needs_counts || !type->needs_counts(setting->method.options) ||
        !(ended->arrived_variance > 0) || (form != WEIR_FORM_COUNT && form != WEIR_FORM_TOTAL))
        return;
    double each = form == WEIR_FORM_COUNT ? 1 : answer->estimate / fmax(ended->arrived, 1);
    double sd = each * sqrt(ended->arrived_variance);
    double reach = weir_normal_upper(setting->delta / 2) * sd;
    answer->sd = hypot(answer->sd, sd);
    answer->low = answer->estimate - hypot(answer->estimate - answer->low, reach);
    answer->high = answer->estimate + hypot(answer->high - answer->estimate, reach);
}

static int compare_names(const void *one, const void *other)
{
    return strverscmp(((const line *)one)->name, ((const line *)other)->name);
}

/* The table also holds many groups that are most likely gone, and those get no line. */
static bool print_groups(estimator *self, const ended_window *ended, const weir_answer *all,
                         failure *why)
{
    const live_setting *setting = self->setting;
    weir_whole raw = {.basis = WEIR_SPLIT_NOTHING};
    weir_whole whole = {weir_split_basis_of((const weir_method_type *)setting->method.descriptor),
                        all->estimate, all->sd};
    double critical = weir_normal_upper(setting->delta / 2);
    line *lines = NULL;
    size_t count = 0, capacity = 0;
    for (size_t i = 0; i < weir_groups_count(self->groups); i++) {
        weir_group_guess guess = weir_groups_guess(self->groups, &whole, i);
        if (guess.sampled == 0 && !(guess.expected >= 0.5))
            continue;
        weir_group_guess own = weir_groups_guess(self->groups, &raw, i);
        uint64_t key = weir_groups_key(self->groups, i);
        lines = memory_reserve(lines, &capacity, count + 1, sizeof *lines);
        lines[count] = (line){.name = roster_find(&self->names, key),
                              .group = key,
                              .sampled = weir_groups_sampled(self->groups, key),
                              .raw = weir_group_answer(&own, critical),
                              .improved = weir_group_answer(&guess, critical)};
        lines[count++].improved.alarm = all->alarm;
    }
    if (count)
        qsort(lines, count, sizeof *lines, compare_names);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = print_line(self, ended, &lines[i], why);
    free(lines);
    return ok;
}

bool print_window(estimator *self, const ended_window *ended, failure *why)
{
    const live_setting *setting = self->setting;
    print_header(self);
    for (size_t output = 0; output < setting->query->shape.outputs; output++) {
        weir_output_name name = weir_query_output_name(setting->query, output);
        line shown = {name.text,        output,          0, weir_summary_sampled(ended->summary),
                      WEIR_ANSWER_INIT, WEIR_ANSWER_INIT};
        weir_error error;
        if (weir_method_answer(self->raw, output, setting->delta, &shown.raw, &error) ||
            weir_method_answer(self->improved, output, setting->delta, &shown.improved, &error))
            return fail(why, "%s", error.message);
        allow_for_counter(setting, ended, &shown.improved);
        if (self->groups ? !print_groups(self, ended, &shown.improved, why)
                         : !print_line(self, ended, &shown, why))
            return false;
    }
    return true;
}
