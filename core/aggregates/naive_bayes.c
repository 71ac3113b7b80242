/* Naive Bayes on counts that a method has improved, as in Law and Zaniolo (2008), section 4.2. Each
 * count is a COUNT query of its own. Improved counts need not add up, so those of a feature are
 * divided by their own sum, not by the count of the class.
 *
 * Its tuples are categories, not values, so table.def does not list it. */
#include <weir/naive_bayes.h>

#include "aggregates/totals.h"
#include "base/error.h"
#include "internal/lanes.h"
#include "internal/method.h"

#include <math.h>

#define MAX_OUTPUTS 1e6

/* The cells of one output: sums over its tuples, whose rates are p. */
enum {
    SAMPLED,  /* 1 */
    TUPLES,   /* 1 / p */
    VARIANCE, /* (1 - p) / p^2 */
    CELLS_PER_OUTPUT
};

typedef struct {
    size_t features, categories, classes;
    size_t per_class; /* outputs */
} layout;

static layout layout_of(const weir_naive_bayes_options *options)
{
    size_t features = (size_t)options->features, categories = (size_t)options->categories;
    return (layout){features, categories, (size_t)options->classes, 1 + features * categories};
}

/* Within a class's outputs. */
static size_t output_of(const layout *sizes, size_t feature, double category)
{
    /* The processor converts to a signed number in one step, and to an unsigned one in several. */
    return 1 + feature * sizes->categories + (size_t)(int64_t)category;
}

static weir_status shape(const void *options, weir_shape *found, weir_error *error)
{
    layout sizes = layout_of(options);
    size_t outputs = sizes.classes * sizes.per_class;
    if ((double)outputs > MAX_OUTPUTS)
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                         "naive_bayes: %zu features, %zu categories and %zu classes need %zu "
                         "counts; the limit is %.0f",
                         sizes.features, sizes.categories, sizes.classes, outputs, MAX_OUTPUTS);
    *found = (weir_shape){sizes.features + 1, outputs, CELLS_PER_OUTPUT * outputs};
    return WEIR_OK;
}

static weir_status check_row(const layout *sizes, const double *values, size_t row, size_t columns,
                             weir_error *error)
{
    for (size_t column = 0; column < columns; column++) {
        double value = values[column];
        size_t limit = column < sizes->features ? sizes->categories : sizes->classes;
        if (!(value >= 0 && value < (double)limit) || value != (double)(size_t)value)
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "naive_bayes: column %zu of row %zu is %.10g; it must be a whole "
                             "number from 0 to %zu",
                             column, row, value, limit - 1);
    }
    return WEIR_OK;
}

/* Adding 2^52 rounds a number below it to a whole one. */
WEIR_INLINE void find_misfit(const double *values, size_t count, double limit, bool *found)
{
    int64_t misfits = 0;
#pragma omp simd reduction(| : misfits)
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        bool fits = (value >= 0) & (value < limit) & (value + 0x1p52 - 0x1p52 == value);
        misfits |= fits ? 0 : -1;
    }
    *found = misfits != 0;
}
WEIR_KERNEL_CLONES(find_misfit, (const double *values, size_t count, double limit, bool *found),
                   (values, count, limit, found))

/* Whether check_row would pass every row, as far as one sweep over all the cells can tell. */
static bool all_rows_fit(const layout *sizes, const double *rows, size_t count, size_t columns)
{
    bool has_misfit;
    find_misfit_on[weir_kernel_best()](rows, count * columns, (double)sizes->categories,
                                       &has_misfit);
    for (size_t row = 0; columns > sizes->features && row < count; row++)
        has_misfit |= rows[row * columns + sizes->features] >= (double)sizes->classes;
    return !has_misfit;
}

static void count_one(double *cells, double weight)
{
    cells[SAMPLED] += 1;
    cells[TUPLES] += weight;
    cells[VARIANCE] += weight * (weight - 1);
}

static weir_status tally(const void *options, const weir_kept *kept, double *cells,
                         weir_error *error)
{
    layout sizes = layout_of(options);
    weir_status status = WEIR_OK;
    bool fit = all_rows_fit(&sizes, kept->tuples, kept->count, kept->columns);
    for (size_t i = 0; !fit && i < kept->count && !status; i++)
        if (weir_kept_passes(kept, i))
            status =
                check_row(&sizes, kept->tuples + i * kept->columns, i, sizes.features + 1, error);
    for (size_t i = 0; i < kept->count && !status; i++) {
        if (!weir_kept_passes(kept, i))
            continue;
        const double *tuple = kept->tuples + i * kept->columns;
        double weight = 1 / weir_kept_chance(kept, i);
        double *own = cells + CELLS_PER_OUTPUT * sizes.per_class * (size_t)tuple[sizes.features];
        count_one(own, weight);
        for (size_t feature = 0; feature < sizes.features; feature++)
            count_one(own + CELLS_PER_OUTPUT * output_of(&sizes, feature, tuple[feature]), weight);
    }
    return status;
}

/* An output is a COUNT behind a filter that passes the tuples of its cell. */
static weir_status observe(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error)
{
    (void)options, (void)scratch, (void)error;
    double sums[WEIR_SUM_COUNT];
    memcpy(sums, sample->sums, sizeof sums);
    weir_sample one = *sample;
    one.sums = sums;
    one.basis.filtered = true;
    one.basis.stratified = false;
    one.basis.origin = 0;
    weir_evidence own = weir_evidence_slice(evidence, 0, 1);
    for (size_t output = 0; output < evidence->count; output++) {
        const double *cells = sample->cells + CELLS_PER_OUTPUT * output;
        sums[WEIR_SUM_SAMPLED] = sums[WEIR_SUM_VALUES] = sums[WEIR_SUM_SQUARES] = cells[SAMPLED];
        sums[WEIR_SUM_TUPLES] = sums[WEIR_SUM_TOTAL] = sums[WEIR_SUM_TOTAL_SQUARES] = cells[TUPLES];
        sums[WEIR_SUM_VARIANCE] = sums[WEIR_SUM_COVARIANCE] = sums[WEIR_SUM_TUPLES_VARIANCE] =
            cells[VARIANCE];
        weir_totals_observe(&one, &own);
        WEIR_EACH_LANE(array, WEIR_EVIDENCE_ARRAYS)
            own.arrays[array]++;
    }
    return WEIR_OK;
}

#define SIZE_PARAM(member)                                                                         \
    {                                                                                              \
        .name = #member, .type = WEIR_PARAM_INT,                                                   \
        .offset = offsetof(weir_naive_bayes_options, member), .min = 1, .max = MAX_OUTPUTS         \
    }

static const weir_param params[] = {
    SIZE_PARAM(features), SIZE_PARAM(categories), SIZE_PARAM(classes), {0}};
static const weir_naive_bayes_options defaults = WEIR_NAIVE_BAYES_OPTIONS_INIT;

const weir_aggregate weir_naive_bayes_aggregate = {
    .descriptor = {"naive_bayes", "", params, sizeof defaults, &defaults},
    .form = WEIR_FORM_COUNT,
    .shape = shape,
    .tally = tally,
    .observe = observe,
};

weir_status weir_query_create_naive_bayes(const weir_naive_bayes_options *options,
                                          weir_query **query, weir_error *error)
{
    return weir_query_create(&weir_naive_bayes_aggregate, options, query, error);
}

struct weir_naive_bayes {
    weir_heap heap;
    layout sizes;
    double scores[]; /* the log of a probability, for each output */
};

static size_t model_bytes(const layout *sizes)
{
    return sizeof(weir_naive_bayes) + sizes->classes * sizes->per_class * sizeof(double);
}

weir_status weir_naive_bayes_create(const weir_naive_bayes_options *options,
                                    weir_naive_bayes **model, weir_error *error)
{
    WEIR_REQUIRE(model);
    *model = NULL;
    weir_naive_bayes_options loaded;
    weir_status status =
        weir_options_load(&weir_naive_bayes_aggregate.descriptor, options, &loaded, error);
    if (!status)
        status = shape(&loaded, &(weir_shape){0}, error);
    if (status)
        return status;
    layout sizes = layout_of(&loaded);
    weir_heap heap = weir_heap_on(loaded.allocator);
    *model = weir_heap_new(&heap, 1, model_bytes(&sizes));
    if (!*model)
        return WEIR_FAIL_MEMORY(error);
    (*model)->heap = heap;
    (*model)->sizes = sizes;
    return WEIR_OK;
}

void weir_naive_bayes_destroy(weir_naive_bayes *model)
{
    if (model)
        weir_heap_free(&model->heap, model, 1, model_bytes(&model->sizes));
}

static double smoothed(double count)
{
    return fmax(count, 0) + 1;
}

static void learn_feature(weir_naive_bayes *self, const double *estimates, size_t feature)
{
    const layout *sizes = &self->sizes;
    size_t outputs = sizes->classes * sizes->per_class, first = output_of(sizes, feature, 0);
    for (size_t category = first; category < first + sizes->categories; category++) {
        bool seen = false;
        for (size_t at = category; at < outputs; at += sizes->per_class)
            seen |= estimates[at] > 0;
        for (size_t at = category; at < outputs; at += sizes->per_class)
            self->scores[at] = seen ? smoothed(estimates[at]) : 0;
    }
    for (size_t start = first; start < outputs; start += sizes->per_class) {
        double *scores = self->scores + start, total = 0;
        for (size_t category = 0; category < sizes->categories; category++)
            total += scores[category];
        for (size_t category = 0; category < sizes->categories; category++)
            scores[category] = scores[category] > 0 ? log(scores[category] / total) : 0;
    }
}

weir_status weir_naive_bayes_learn(weir_naive_bayes *model, const weir_method *method,
                                   weir_error *error)
{
    WEIR_REQUIRE(model);
    const layout *sizes = &model->sizes;
    weir_latest latest;
    weir_status status = weir_method_latest(method, &weir_naive_bayes_aggregate, &latest, error);
    if (status)
        return status;
    if (latest.shape.columns != sizes->features + 1 ||
        latest.shape.outputs != sizes->classes * sizes->per_class)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "naive_bayes: the method's query and the model differ in size");
    for (size_t at = 0; at < latest.shape.outputs; at += sizes->per_class)
        model->scores[at] = log(smoothed(latest.estimates[at]));
    for (size_t feature = 0; feature < sizes->features; feature++)
        learn_feature(model, latest.estimates, feature);
    return WEIR_OK;
}

static size_t classify(const weir_naive_bayes *self, const double *row)
{
    const layout *sizes = &self->sizes;
    size_t likeliest = 0;
    double best = -INFINITY;
    for (size_t label = 0; label < sizes->classes; label++) {
        const double *scores = self->scores + label * sizes->per_class;
        double score = scores[0];
        for (size_t feature = 0; feature < sizes->features; feature++)
            score += scores[output_of(sizes, feature, row[feature])];
        if (score > best) {
            best = score;
            likeliest = label;
        }
    }
    return likeliest;
}

weir_status weir_naive_bayes_classify(const weir_naive_bayes *model, const double *rows,
                                      size_t count, size_t *classes, weir_error *error)
{
    WEIR_REQUIRE(model);
    if (count > 0) {
        WEIR_REQUIRE(rows);
        WEIR_REQUIRE(classes);
    }
    size_t features = model->sizes.features;
    weir_status status = WEIR_OK;
    bool fit = all_rows_fit(&model->sizes, rows, count, features);
    for (size_t row = 0; !fit && row < count && !status; row++)
        status = check_row(&model->sizes, rows + row * features, row, features, error);
    for (size_t row = 0; row < count && !status; row++)
        classes[row] = classify(model, rows + row * features);
    return status;
}
