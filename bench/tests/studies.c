#include "tests/studies.h"

#include "tests/program.h"

static const result *run_study(const char *name, const char *methods, const char *arguments)
{
    shell_ok(
        "weir run \"$PROJECT/configs/studies/%s.yaml\" -o study.h5 --no-plots 'methods=[%s]' %s",
        name, methods, arguments);
    return load_result("study.h5");
}

static number_list cells_of(const result *study, const char *metric, const char *method)
{
    arena memory = {0};
    number_list cells = select_numbers(
        study, "summary", "mean", arena_printf(&memory, "metric=%s,method=%s", metric, method));
    arena_free(&memory);
    return cells;
}

typedef struct {
    size_t cells;
    double worst_ratio, least_coverage;
} limits;

/* Returns the geometric mean of the cells' error ratios. */
static double check_cells(const result *study, const char *method, limits held)
{
    number_list ratios = cells_of(study, "error_ratio", method),
                coverages = cells_of(study, "coverage", method);
    ck_assert(ratios.count == held.cells && coverages.count == held.cells);
    double logarithms = 0;
    for (size_t cell = 0; cell < held.cells; cell++) {
        ck_assert_double_le(ratios.values[cell], held.worst_ratio);
        ck_assert_double_ge(coverages.values[cell], held.least_coverage);
        logarithms += log(ratios.values[cell]);
    }
    return exp(logarithms / (double)held.cells);
}

#define COUNTED "{type: adaptive, label: counted, counted: true}"

void check_suite(const char *arguments)
{
    const result *study = run_study(
        "suite", "adaptive, " COUNTED ", {type: adaptive, label: auto, period: auto}", arguments);
    double plain = check_cells(study, "adaptive", (limits){36, 1.05, 0.925});
    ck_assert_double_le(plain, 0.52);
    ck_assert_double_eq_tol(check_cells(study, "auto", (limits){36, 1.05, 0.925}), plain, 0.01);
    ck_assert_double_le(check_cells(study, "counted", (limits){36, 0.72, 0.92}), 0.31);
}

void check_sliding_windows(const char *arguments)
{
    const result *study = run_study("sliding", "adaptive, " COUNTED, arguments);
    double plain = check_cells(study, "adaptive", (limits){12, 1.03, 0.925});
    ck_assert_double_le(check_cells(study, "counted", (limits){12, 1.03, 0.92}), plain);
}

void check_hostile_streams(void)
{
    const result *study = run_study(
        "hostile", "raw, adaptive, " COUNTED ", {type: adaptive, label: relative, loss: relative}",
        "");
    ck_assert_double_le(check_cells(study, "adaptive", (limits){56, 1.2, 0.8}), 0.78);
    ck_assert_double_le(check_cells(study, "counted", (limits){56, 1.2, 0.75}), 0.78);
    number_list raw = cells_of(study, "mre", "raw"), relative = cells_of(study, "mre", "relative");
    for (size_t cell = 0; cell < raw.count; cell++)
        ck_assert_double_le(relative.values[cell], 1.1 * raw.values[cell]);
}

void check_limits(const char *arguments)
{
    const result *study = run_study("limits", "adaptive", arguments);
    ck_assert_double_ge(
        summary_mean(study, "metric=coverage,method=adaptive,rate=0.02,case=heavy and fast"), 0.8);
    ck_assert_double_ge(
        summary_mean(study, "metric=coverage,method=adaptive,rate=0.02,case=tied median"), 0.95);
}
