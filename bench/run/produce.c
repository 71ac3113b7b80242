#include "run/produce.h"

#include "run/assemble.h"
#include "run/execute.h"
#include "run/footprint.h"
#include "run/parts.h"
#include "run/provenance.h"

#include <math.h>
#include <stdlib.h>

/* A run that leaves no file. */
typedef struct {
    result described;
    row_index rows;
    assembly whole;
} passing_run;

static bool collect(void *rows, const planned_unit *done, const row_index *more, failure *why)
{
    (void)done, (void)why;
    row_index_add(rows, more);
    return true;
}

static bool passing_run_start(passing_run *self, const plan *work, size_t threads, failure *why)
{
    const char *folder = temporary_folder();
    *self = (passing_run){.whole = {row_store_create(work->grid.kind, folder, folder), &self->rows,
                                    &work->wanted, &work->wanted, &self->described,
                                    work->share.count ? FORM_SHARD : FORM_WHOLE}};
    provenance_record(work, "", &self->described);
    return footprint_check(work, threads, folder, why) &&
           execute_units(work, self->whole.store, threads, collect, &self->rows, why);
}

static void passing_run_end(passing_run *self)
{
    row_store_destroy(self->whole.store);
    row_index_free(&self->rows);
    result_free(&self->described);
}

bool produce_afresh(const plan *work, size_t threads, result *made, failure *why)
{
    *made = (result){0};
    passing_run run;
    draft file = {0};
    char *path = path_join(temporary_folder(), "weir-result");
    bool done = passing_run_start(&run, work, threads, why) && draft_open(&file, path, why) &&
                assemble_into_draft(&run.whole, &file, NULL, why) &&
                result_open(file.temporary, made, why);
    draft_discard(&file);
    passing_run_end(&run);
    free(path);
    return done;
}

bool sweep_compute(const sweep_config *config, size_t threads, result *computed, failure *why)
{
    *computed = (result){0};
    plan *work =
        sweep_config_load_plugins(config, why) ? plan_create(config, (shard){0}, why) : NULL;
    if (!work)
        return false;
    passing_run run;
    bool done = passing_run_start(&run, work, threads, why) &&
                assemble_in_memory(&run.whole, computed, why);
    passing_run_end(&run);
    plan_destroy(work);
    return done;
}

bool output_is_current(const char *path, const kind *owner, const result *described, result *found)
{
    failure unread;
    donor earlier = {0};
    bool current = result_open(path, &earlier.file, &unread) &&
                   provenance_matches(&earlier.file, described) &&
                   result_table(&earlier.file, "summary") && donor_read(&earlier, owner) &&
                   result_reads_back(&earlier.file, &unread);
    *found = current ? earlier.file : (result){0};
    if (current)
        earlier.file = (result){0};
    donor_close(&earlier);
    return current;
}

int percent_of(double share)
{
    return share <= 0 ? 0 : share >= 1 ? 100 : (int)fmin(fmax(round(100 * share), 1), 99);
}

static double share_reused(const output *target)
{
    return target->missing ? reuse_share(target->missing) : 0;
}

static bool gather(output *target, plan *work, const production *order, failure *why)
{
    return output_gather(target, !order->force, why) &&
           (order->force || !order->whole_path || output_borrow(target, order->whole_path, why)) &&
           (!target->missing || reuse_limit_plan(target->missing, work, why));
}

bool produce_foresee(plan *work, const result *described, const char *path, double *reused,
                     failure *why)
{
    output target = output_at(path, &work->wanted, described);
    bool seen = gather(&target, work, &(production){0}, why);
    *reused = share_reused(&target);
    output_close(&target);
    return seen;
}

static bool compute(output *target, plan *work, const production *order, result *made, failure *why)
{
    if (!footprint_check(work, order->threads, target->parts_folder, why) ||
        !gather(target, work, order, why))
        return false;
    if (share_reused(target) > 0)
        say_note("%sreused %d%% of the work", target->took_parts ? "resuming: " : "",
                 percent_of(share_reused(target)));
    parts saved = parts_start(target, work->unit_count);
    bool done = execute_units(work, target->store, order->threads, parts_add, &saved, why) &&
                output_publish(target, made, why);
    failure later;
    if (!done)
        parts_save(&saved, &later);
    parts_free(&saved);
    return done;
}

/* Its numbers stay, and so does the record of what made them. `made` holds the file, opened. */
static bool refresh(output *target, result *made, failure *why)
{
    say_note("%s is up to date: reused all of it; --force computes it again", target->path);
    if (!provenance_refresh(made, target->described))
        return output_tidy(target, why);
    target->described = made;
    return output_gather(target, true, why) &&
           ((target->missing && reuse_is_complete(target->missing)) ||
            fail(why, "%s: damaged; --force computes it again", target->path)) &&
           output_publish(target, NULL, why);
}

bool produce_file(plan *work, const result *described, const production *order, result *made,
                  failure *why)
{
    *made = (result){0};
    output target = output_at(order->path, &work->wanted, described);
    bool done = output_lock(&target, why) &&
                (!order->force && output_is_current(order->path, work->grid.kind, described, made)
                     ? refresh(&target, made, why)
                     : compute(&target, work, order, made, why));
    /* While the lock is held, the file is still this run's. */
    done = done && (made->table_count || result_open(order->path, made, why));
    output_close(&target);
    return done;
}
