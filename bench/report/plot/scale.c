#include "report/plot/scale.h"

#include "report/plot/canvas.h"
#include "report/plot/gnuplot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

scale scale_create(const char *label, bool log)
{
    return (scale){.label = label, .log = log, .low = NAN, .high = NAN};
}

bool scale_can_show(const scale *self, double value)
{
    return fabs(value) < 1e200 && (!self->log || value > 1e-200);
}

void scale_include(scale *self, double value)
{
    if (scale_can_show(self, value)) {
        self->low = fmin(self->low, value);
        self->high = fmax(self->high, value);
    }
}

void scale_include_intervals(scale *self, const scale *intervals)
{
    double span = self->high > self->low ? self->high - self->low : fabs(self->high);
    double least = self->log ? self->low / 2 : self->low - span / 2;
    double most = self->log ? self->high * 2 : self->high + span / 2;
    if (self->low >= 0)
        least = fmax(least, 0);
    if (!isnan(intervals->low)) {
        scale_include(self, fmax(intervals->low, least));
        scale_include(self, fmin(intervals->high, most));
    }
}

static void add_margins(scale *self, bool from_zero)
{
    if (self->log) {
        double ratio = self->high / self->low, margin = ratio > 1.001 ? pow(ratio, 0.04) : 1.5;
        self->low /= from_zero ? fmax(margin, 3) : margin;
        self->high *= margin;
        return;
    }
    bool grounded = self->low >= 0 && (from_zero || self->low < self->high / 4);
    self->low = grounded ? 0 : self->low;
    self->high = from_zero ? fmax(self->high, 0) : self->high;
    double span = self->high - self->low, size = fabs(self->high);
    double margin = span > 1e-7 * size && span > 1e-200 ? 0.04 * span
                    : size > 1e-200                     ? 0.1 * size
                                                        : 1;
    self->low -= grounded ? 0 : margin;
    self->high += margin;
}

void scale_finish(scale *self, const axis_spec *given, bool from_zero)
{
    if (isnan(self->low))
        self->low = self->high = 1;
    if (self->categories.count) {
        self->low = -0.5;
        self->high = (double)self->categories.count - 0.5;
    } else if (!isnan(given->low)) {
        self->low = given->low - self->origin;
        self->high = given->high - self->origin;
    } else if (!self->is_calendar) {
        add_margins(self, from_zero);
    }
}

static const char *spell_power(arena *memory, double value)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    int power = (int)floor(log10(value) + 1e-9), size = abs(power);
    double factor = value / pow(10, power);
    return arena_printf(memory, "%s10%s%s%s%s",
                        fabs(factor - 1) < 1e-9 ? "" : arena_printf(memory, "%.9g×", factor),
                        power < 0 ? "⁻" : "", size > 99 ? raised[size / 100] : "",
                        size > 9 ? raised[size / 10 % 10] : "", raised[size % 10]);
}

static const char *spell_tick(arena *memory, const scale *self, double value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    double size = fabs(value), largest = fmax(fabs(self->low), fabs(self->high));
    const char *sign = value < 0 ? "−" : "";
    if (value == 0)
        return "0";
    if (largest >= 1e15 || (self->log ? self->low : largest) < 1e-4)
        return arena_printf(memory, "%s%s", sign, spell_power(memory, size));
    int thousands = largest >= 1e4 && size >= 1 ? (int)(log10(size) / 3 + 1e-9) : 0;
    return arena_printf(memory, "%s%.9g%s", sign, size / pow(1000, thousands), prefixes[thousands]);
}

static void add_tick(arena *memory, const scale *self, tick_list *ticks, double at, bool labelled)
{
    double slack = 1e-9 * fabs(at);
    if (at + slack >= self->low && at - slack <= self->high && ticks->count < MAX_TICKS)
        ticks->items[ticks->count++] = (tick){at, labelled ? spell_tick(memory, self, at) : NULL};
}

static void add_even_ticks(arena *memory, const scale *self, double room, tick_list *ticks)
{
    double least = (self->high - self->low) / room, unit = pow(10, floor(log10(least)));
    double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    for (int i = 0; i < MAX_TICKS; i++)
        add_tick(memory, self, ticks, (floor(self->low / step) + i) * step, true);
}

static void add_log_ticks(arena *memory, const scale *self, double room, tick_list *ticks)
{
    double decades = log10(self->high) - log10(self->low);
    int stride = (int)ceil(decades / (room + 0.5));
    bool halves = decades < 2 && 3 * decades > room + 1,
         thirds = decades < 3 && 3 * decades <= room + 1;
    for (int power = (int)floor(log10(self->low)); power <= (int)ceil(log10(self->high)); power++)
        for (int digit = 1; digit <= (decades <= 6 ? 9 : 1); digit++) {
            bool labelled = digit == 1
                                ? power % stride == 0
                                : (thirds && (digit == 2 || digit == 5)) || (halves && digit == 3);
            if (labelled || decades < 40)
                add_tick(memory, self, ticks, digit * pow(10, power), labelled);
        }
}

static bool add_setting_ticks(arena *memory, const scale *self, double room, tick_list *ticks)
{
    double least_gap = 0.9 * log(self->high / self->low) / room;
    for (size_t i = 0; i < self->setting_count; i++) {
        double value = self->settings[i].number;
        if (!(value > 0) || strlen(spell_tick(memory, self, value)) > 6)
            return false;
        for (size_t j = 0; j < i; j++)
            if (fabs(log(value / self->settings[j].number)) < least_gap)
                return false;
    }
    for (size_t i = 0; i < self->setting_count; i++)
        add_tick(memory, self, ticks, self->settings[i].number, true);
    return ticks->count > 0;
}

/* 0.5 and 1 become 0.5 and 1.0. */
static void align_decimals(arena *memory, tick_list ticks)
{
    int decimals = 0;
    for (size_t i = 0; i < ticks.count; i++) {
        const char *label = ticks.items[i].label, *point = strchr(label, '.');
        if (strpbrk(label, "kMGT") || strstr(label, "×") || strstr(label, "10⁻"))
            return;
        if (point && (int)strlen(point + 1) > decimals)
            decimals = (int)strlen(point + 1);
    }
    for (tick *each = ticks.items; decimals && each < ticks.items + ticks.count; each++)
        each->label =
            arena_printf(memory, "%s%.*f", each->at < 0 ? "−" : "", decimals, fabs(each->at));
}

static tick_list choose_ticks(arena *memory, const scale *self, double room)
{
    tick_list ticks = {arena_new(memory, MAX_TICKS, sizeof(tick)), 0};

    if (self->categories.count || (self->log && add_setting_ticks(memory, self, room, &ticks)))
        return ticks;
    if (self->is_calendar) {
        calendar_add_ticks(memory, self, room, &ticks);
    } else if (self->log && self->high / self->low > 6) {
        add_log_ticks(memory, self, room, &ticks);
    } else {
        add_even_ticks(memory, self, self->log ? room * 0.8 : room, &ticks);
        align_decimals(memory, ticks);
    }
    return ticks;
}

static size_t count_labels(tick_list ticks)
{
    size_t count = 0;
    for (size_t i = 0; i < ticks.count; i++)
        count += ticks.items[i].label ? 1 : 0;
    return count;
}

tick_list scale_ticks(arena *memory, const scale *self, double room)
{
    room = fmin(fmax(room, 3), 7.5);
    tick_list ticks = choose_ticks(memory, self, room);
    /* One label gives no scale. */
    for (int more = 1; more < 6 && count_labels(ticks) < 2; more++)
        ticks = choose_ticks(memory, self, room + more);
    return ticks;
}

double scale_label_width(tick_list ticks, double size)
{
    double widest = 0;
    for (size_t i = 0; i < ticks.count; i++)
        if (ticks.items[i].label)
            widest = fmax(widest, text_width(ticks.items[i].label, size));
    return widest;
}

void scale_write(const scale *self, tick_list ticks, const char *name, text *script)
{
    text_printf(script, "unset logscale %s\nset %srange [%.9e:%.9e]\n", name, name, self->low,
                self->high);
    if (self->log)
        text_printf(script, "set logscale %s\n", name);
    text_printf(script, "set %stics (", name);
    for (size_t i = 0; i < ticks.count; i++) {
        text_add(script, i ? ", " : "");
        gnuplot_quote(script, ticks.items[i].label ? ticks.items[i].label : "");
        text_printf(script, " %.9e%s", ticks.items[i].at, ticks.items[i].label ? "" : " 1");
    }
    /* An empty list would bring back gnuplot's own ticks. */
    text_printf(script, "%s)\nunset m%stics\n", ticks.count ? "" : "\"\" 1e300", name);
}
