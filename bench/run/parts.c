#include "run/parts.h"

#include "measure/cost.h"
#include "run/assemble.h"

#include <stdlib.h>

static const double seconds_between_saves = 1;

parts parts_start(output *target, size_t units)
{
    double now = wall_seconds();
    return (parts){target, ledger_start(target->wanted->grid), .units_left = units, .saved_at = now,
                   .added_at = now};
}

void parts_free(parts *self)
{
    ledger_free(&self->held);
    row_index_free(&self->waiting);
}

bool parts_save(parts *self, failure *why)
{
    output *target = self->target;
    draft file;
    if (!self->held.holding_count)
        return true;
    if (!draft_open(&file, output_name_part(target), why))
        return false;
    assembly part = {target->store, &self->waiting,    target->wanted,
                     &self->held,   target->described, FORM_PART};
    row_store_enter(target->store);
    bool saved = assemble_into_draft(&part, &file, NULL, why);
    row_store_leave(target->store);
    saved = saved && draft_publish(&file, why);
    draft_discard(&file);
    parts_free(self);
    *self = parts_start(target, self->units_left);
    return saved;
}

bool parts_add(void *context, const planned_unit *done, const row_index *rows, failure *why)
{
    parts *self = context;
    row_index_add(&self->target->rows, rows);
    row_index_add(&self->waiting, rows);
    unit_enter(done, &self->held);

    /* The next unit will probably take as long as this one, so save now if that would be late.
     * After the last comes the result itself. */
    double now = wall_seconds(), next_at = --self->units_left ? 2 * now - self->added_at : now;
    self->added_at = now;
    return next_at - self->saved_at < seconds_between_saves || parts_save(self, why);
}
