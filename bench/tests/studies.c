#include "tests/studies.h"

#include "tests/program.h"

static const result *run_study(const char *name, const char *arguments)
{
    shell_ok("weir run \"$PROJECT/configs/studies/%s.yaml\" -o study.h5 --no-plots %s", name,
             arguments);
    return load_result("study.h5");
}

/* Returns the geometric mean of the cells' error ratios. */
static double check_cells(const result *study, size_t cells, double worst_ratio)
{
    number_list ratios =
        select_numbers(study, "summary", "mean", "metric=error_ratio,method=adaptive");
    number_list coverages =
        select_numbers(study, "summary", "mean", "metric=coverage,method=adaptive");
    ck_assert(ratios.count == cells && coverages.count == cells);
    double logarithms = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        ck_assert_double_le(ratios.values[cell], worst_ratio);
        ck_assert_double_ge(coverages.values[cell], 0.925);
        logarithms += log(ratios.values[cell]);
    }
    return exp(logarithms / (double)cells);
}

void check_suite(const char *arguments)
{
    ck_assert_double_le(check_cells(run_study("suite", arguments), 36, 1.05), 0.52);
}

void check_sliding_windows(const char *arguments)
{
    check_cells(run_study("sliding", arguments), 12, 1.03);
}
