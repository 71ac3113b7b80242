#include "run/footprint.h"

#include "run/row_sink.h"
#include "util/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Measured on results of each kind. Reals hardly compress; whole numbers and texts do. */
static const double file_bytes_per_real = 6.5, file_bytes_per_other = 0.6;
static const double file_bytes_per_summary_row = 26, file_bytes_per_column = 3000;
/* The libraries, the store's buffers and those of HDF5. */
static const double fixed_memory = 20e6, most_buffer_memory = 70e6;
/* The figures are rough, so a run is refused only if even this share of them does not fit. */
static const double sure_share = 0.7;

static void add_table(footprint *self, const grid *cells, const table_layout *layout, double points,
                      double per_cell, double trials)
{
    double scores = 1, metric_scores = 0, row_bytes = 0;
    unsigned ignores = layout_ignores(layout);
    for (size_t k = 0; k < cells->knob_count; k++) {
        if (cells->scoring_knobs >> k & 1)
            scores *= ignores >> k & 1 ? 1 : (double)cells->knobs[k].count;
        else if (ignores >> k & 1)
            points /= (double)cells->knobs[k].count;
    }
    for (const column_layout *each = layout->columns; each->name; each++) {
        row_bytes += each->type == COLUMN_REAL ? file_bytes_per_real : file_bytes_per_other;
        double own = each->role == COLUMN_METRIC;
        for (size_t k = 0; k < cells->knob_count; k++)
            own *= (cells->scoring_knobs & ~each->ignores) >> k & 1 ? (double)cells->knobs[k].count
                                                                    : 1;
        metric_scores += own;
    }
    double rows = points * scores * per_cell * trials;
    self->rows += rows;
    self->scratch += rows * (double)(layout_width(layout) * sizeof(uint64_t));
    self->file += rows * row_bytes;
    if (trials > 0)
        self->file += points * per_cell * metric_scores * file_bytes_per_summary_row;
}

static void add_holding(footprint *self, const plan *work, const holding *held)
{
    const planned_setup *owner = &work->setups[held->setup];
    double trials = (double)held->trial_count, first = held->first_trial == 0;
    double kept = owner->setup.answers == ANSWERS_ALL     ? trials
                  : owner->setup.answers == ANSWERS_FIRST ? first
                                                          : 0;
    for (size_t i = 0; work->grid.kind->tables[i].name; i++) {
        const table_layout *layout = &work->grid.kind->tables[i];
        double points = (double)held->point_count;
        add_table(self, &work->grid, layout, points, owner->work.rows[i],
                  layout_find(layout, "trial") == NO_COLUMN ? first : trials);
        double before = self->rows;
        add_table(self, &work->grid, layout, points, owner->work.kept_rows[i], kept);
        self->kept_rows += self->rows - before;
    }
}

static double unit_memory(const planned_unit *each)
{
    const workload *work = &each->owner->work;
    double side_by_side = fmin(fmax((double)work->trial_group, 1), (double)each->trial_count);
    return work->unit_bytes + work->trial_bytes * side_by_side * (double)each->point_count;
}

footprint footprint_of(const plan *work, size_t threads)
{
    footprint self = {0};
    for (size_t i = 0; i < work->wanted.holding_count; i++)
        add_holding(&self, work, &work->wanted.holdings[i]);
    double tables = 0, stream = 0, running = 0, stretches = 0;
    for (const table_layout *layout = work->grid.kind->tables; layout->name; layout++, tables++)
        self.file += file_bytes_per_column * (double)(layout_width(layout) + work->grid.axis_count);
    for (size_t i = 0; i < work->unit_count; i++) {
        const planned_unit *each = &work->units[i];
        stream = fmax(stream, each->owner->work.stream_bytes);
        running = fmax(running, unit_memory(each));
        stretches += (double)each->point_count / (double)work->grid.point_count *
                     __builtin_popcountll(each->strands) * tables / 2;
    }
    stretches *= (double)work->grid.cells / (double)work->setup_count;
    struct rusage so_far;
    getrusage(RUSAGE_SELF, &so_far);
    self.memory = fmax(1024.0 * (double)so_far.ru_maxrss, fixed_memory) +
                  fmin(3 * self.scratch, most_buffer_memory) +
                  2 * sizeof(stretch) * fmin(stretches, self.rows) +
                  stream * fmin((double)threads, (double)work->stream_count) +
                  running * fmin((double)threads, (double)work->unit_count);
    self.scratch = self.scratch > STORE_MEMORY_BYTES ? self.scratch : 0;
    return self;
}

/* The least limit of this process's control group and of those above it, as under Slurm or in a
 * container. */
static double control_group_limit(void)
{
    arena memory = {0};
    text groups = {0};
    failure unread;
    double least = INFINITY;
    file_read("/proc/self/cgroup", 1 << 16, &groups, &unread);
    const char *line = strstr(text_string(&groups), "0::/");
    char *path = arena_printf(&memory, "%.*s/", line ? (int)strcspn(line + 3, "\n") : 0,
                              line ? line + 3 : "");
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        text limit = {0};
        file_read(arena_printf(&memory, "/sys/fs/cgroup%s/memory.max", path), 64, &limit, &unread);
        double bytes = strtod(text_string(&limit), NULL);
        least = bytes > 0 ? fmin(least, bytes) : least;
        free(limit.bytes);
    }
    free(groups.bytes);
    arena_free(&memory);
    return least;
}

static double memory_allowed(void)
{
    double least = fmin((double)sysconf(_SC_PHYS_PAGES) * getpagesize(), control_group_limit());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        least = fmin(least, (double)limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0)
        least = fmin(least, (double)limit.rlim_cur);
    return least;
}

number_text spell_bytes(double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    size_t step = 0;
    for (bytes /= 1000; bytes >= 995 && step + 1 < LENGTH(units); step++)
        bytes /= 1000;
    number_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "%.*f %s", bytes < 9.95, bytes, units[step]);
    return spelled;
}

static bool check_memory(const plan *work, size_t threads, double needed, failure *why)
{
    double allowed = memory_allowed();
    if (sure_share * needed <= allowed)
        return true;
    size_t fitting = threads / 2;
    while (fitting && footprint_of(work, fitting).memory > allowed)
        fitting /= 2;
    number_text mend = {""};
    if (fitting)
        snprintf(mend.text, sizeof mend.text, "give -j %zu", fitting);
    return fail(why, "the run would take about %s of memory, and may have %s; %s",
                spell_bytes(needed).text, spell_bytes(allowed).text,
                fitting ? mend.text
                        : "use fewer or smaller windows, a shorter stream, or a machine with more");
}

bool footprint_check(const plan *work, size_t threads, const char *folder, failure *why)
{
    footprint needed = footprint_of(work, threads);
    if (!check_memory(work, threads, needed.memory, why))
        return false;
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return true;
    double room = (double)disk.f_bfree * (double)disk.f_frsize;
    return sure_share * (needed.file + needed.scratch) <= room ||
           fail(
               why, "%s: No space left for this run: it would take about %s, and %s is free; %s",
               folder, spell_bytes(needed.file + needed.scratch).text, spell_bytes(room).text,
               2 * needed.kept_rows > needed.rows
                   ? "keep fewer rows with `answers: first` or `answers: none`, or use another disk"
                   : "use fewer cells or trials, or another disk");
}
