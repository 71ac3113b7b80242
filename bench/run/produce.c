#include "run/produce.h"

#include "run/assemble.h"
#include "run/execute.h"
#include "run/parts.h"
#include "run/provenance.h"
#include "run/rows.h"
#include "util/files.h"

static bool collect(void *rows, size_t unit_index, const result *more, failure *why)
{
    (void)unit_index, (void)why;
    rows_append(rows, more);
    return true;
}

bool produce_in_memory(const plan *work, size_t threads, result *made, failure *why)
{
    *made = (result){0};
    rows_create(work->grid.kind, made);
    if (!execute_units(work, NULL, threads, collect, made, why)) {
        result_free(made);
        return false;
    }
    assemble_tables(&work->grid, made, work->share.count > 0);
    provenance_record(work, "", made);
    return true;
}

bool sweep_compute(const sweep_config *config, size_t threads, result *computed, failure *why)
{
    *computed = (result){0};
    plan *work = plan_create(config, (shard){0}, why);
    bool done = work && produce_in_memory(work, threads, computed, why);
    plan_destroy(work);
    return done;
}

bool output_check(const char *path, failure *why)
{
    if (!file_check_writable(path, why))
        return false;
    return !file_exists(path) || result_is_at(path) ||
           fail(why,
                "%s: it exists and is not a weir result; remove it, or name another file with -o",
                path);
}

bool output_is_current(const char *path, const result *described, result *found)
{
    failure unread;
    bool current =
        result_load_attributes(path, found, &unread) && provenance_matches(found, described);
    result_free(found);
    return current && result_load(path, found, &unread);
}

static void report_reuse(const plan *work, const bool *done)
{
    size_t units = 0;
    double seconds = 0;
    for (size_t i = 0; i < work->unit_count; i++) {
        units += done[i];
        seconds += done[i] ? work->units[i].seconds : 0;
    }
    if (units)
        say_note("resuming: reused %zu of %zu units, %.0f%% of the work", units, work->unit_count,
                 100 * seconds / work->seconds);
}

static bool compute_and_save(const plan *work, const result *described, const production *order,
                             parts *saved, result *made, failure *why)
{
    if (order->force)
        parts_remove(saved, false);
    const bool *done = parts_resume(saved);
    report_reuse(work, done);
    if (!execute_units(work, done, order->threads, parts_add, saved, why) ||
        !parts_flush(saved, why))
        return false;
    parts_take_rows(saved, made);
    assemble_tables(&work->grid, made, work->share.count > 0);
    result_copy_attributes(made, described);
    return result_save(made, order->path, why);
}

bool produce_file(const plan *work, const result *described, const production *order, result *made,
                  failure *why)
{
    *made = (result){0};
    parts *saved = parts_open(order->path, work, described, why);
    if (!saved)
        return false;
    bool done;
    if (!order->force && output_is_current(order->path, described, made)) {
        say_note("%s is up to date: reused all of it; --force computes it again", order->path);
        done = !provenance_refresh(made, described) || result_save(made, order->path, why);
    } else {
        done = compute_and_save(work, described, order, saved, made, why);
    }
    /* A quick look at a config does not cost its interrupted full run. */
    if (done)
        parts_remove(saved, !work->config.quick);
    parts_close(saved);
    return done;
}
