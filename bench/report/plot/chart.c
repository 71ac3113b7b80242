#include "report/plot/chart.h"

#include <math.h>

size_t chart_add_pen(chart *self, pen wanted)
{
    for (size_t i = 0; i < self->pen_count; i++) {
        const pen *old = &self->pens[i];
        if (string_equal(old->label, wanted.label) && old->shape == wanted.shape &&
            old->appearance.colour == wanted.appearance.colour &&
            old->appearance.marker == wanted.appearance.marker &&
            string_equal(old->appearance.dash, wanted.appearance.dash))
            return i;
    }
    if (self->pen_count < MAX_PENS)
        self->pens[self->pen_count++] = wanted;
    return self->pen_count - 1;
}

double chart_factor(const chart *self)
{
    return self->wanted->percent ? 100 : 1;
}

const char *chart_value_label(const chart *self, const char *value)
{
    return arena_printf(self->memory, "%s%s", view_label(&self->points, value),
                        self->wanted->percent ? " (%)" : "");
}

scale chart_categories(const chart *self, const char *name, const char *label, double **places)
{
    size_t index = view_dimension(&self->points, name);
    level_list present = view_levels(&self->points, index);
    bool self_evident = !index || string_equal(name, "case") ||
                        names_have(schema_rivals(&self->topic->meaning, self->memory), name);
    const char *usual = self_evident ? "" : view_label(&self->points, name);
    scale made = scale_create(label ? label : usual, false);
    made.categories =
        (name_list){arena_new(self->memory, present.count, sizeof(char *)), present.count};
    *places = arena_new(self->memory, self->points.dimensions[index].level_count, sizeof(double));
    (*places)[0] = NAN;
    for (size_t i = 0; i < present.count; i++) {
        made.categories.items[i] =
            index ? view_level_name(&self->points, index, present.items[i])
                  : view_label(&self->points, view_level_text(&self->points, 0, present.items[i]));
        (*places)[present.items[i]] = (double)i;
    }
    return made;
}

/* The value of an axis at a point; where the axis does not apply, its first that `where` keeps. */
static double axis_value(const chart *self, const config_node *axis, const view_point *point)
{
    size_t index = view_dimension(&self->points, axis->key);
    if (index != SIZE_MAX && point->at[index]) {
        level value = self->points.dimensions[index].levels[point->at[index]];
        return value.word ? subject_axis_number(self->topic, axis->key, value.word) : value.number;
    }
    const config_node *kept = config_find(self->points.where, axis->key);
    for (size_t i = 0; i < config_length(axis); i++)
        if (!kept || filter_allows(kept, config_item(axis, i)->text))
            return subject_axis_number(self->topic, axis->key, config_item(axis, i)->text);
    return NAN;
}

double chart_reference(const chart *self, const reference *line, const view_point *point)
{
    if (!line->name)
        return line->number;
    const config_node *axis = config_find(self->topic->meaning.axes, line->name);
    size_t beside = names_index(self->wanted->beside, line->name);
    double value = NAN;
    if (axis) {
        value = axis_value(self, axis, point);
    } else if (beside != SIZE_MAX) {
        value = point->beside[beside];
    } else {
        const view_point *partner = grouping_partner(&self->with_helpers, point, line->name);
        value = partner ? partner->value : NAN;
    }
    return line->complement ? 1 - value : value;
}
