#include "sketches/moment.h"

#include "internal/hash.h"
#include "sketches/blocks.h"
#include "sketches/counters.h"

#include <math.h>

/* A few equal keys come close to Chebyshev's bound, so F2 gets room to spare. */
#define F2_MARGIN 1.2

enum {
    ROOT_MASK = (1 << WEIR_MOMENT_ROOT_BITS) - 1
};

/* What one repeat adds to a cell's two counters, by k - 2 and root. */
static const double roots[3][4][2] = {
    {{1, 0}, {-1, 0}},
    {{1, 0}, {0, 1}, {-1, -1}},
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}},
};

static const weir_moment_family *moment_of(const weir_sketch_family *family)
{
    return (const weir_moment_family *)family;
}

static void locate(const weir_sketch_family *base, const uint64_t *keys, size_t count,
                   uint64_t *cells)
{
    const weir_moment_family *family = moment_of(base);
    if (family->counters)
        weir_moment_locate(family, keys, count, cells);
    else
        memset(cells, 0, count * sizeof *cells);
}

static double growth_of_square(double count, double change)
{
    return change * (2 * count + change);
}

static double growth_of_term(int k, double a, double b, double a_change, double b_change)
{
    return weir_moment_term(k, a + a_change, b + b_change) - weir_moment_term(k, a, b);
}

static bool change_counter(const weir_moment_family *family, weir_sketch *sketch, size_t index,
                           double change)
{
    double count = weir_counters_get(sketch, index);
    if (family->k == 2)
        sketch->estimate += growth_of_square(count, change);
    else {
        /* Both terms are symmetric in a cell's two counters. */
        size_t partner = index < family->cells ? index + family->cells : index - family->cells;
        sketch->estimate +=
            growth_of_term(family->k, count, weir_counters_get(sketch, partner), change, 0);
    }
    return weir_counters_set(family, sketch, index, count + change);
}

static bool add(const weir_sketch_family *base, weir_sketch *sketch, uint64_t cell, double weight)
{
    const weir_moment_family *family = moment_of(base);
    if (family->k == 1) {
        sketch->estimate += weight;
        return true;
    }
    const double *root = roots[family->k - 2][cell & ROOT_MASK];
    size_t index = cell >> WEIR_MOMENT_ROOT_BITS;
    if (family->k == 2 && weight == 1 && weir_counters_add_to_table(sketch, cell))
        return true;
    return (root[0] == 0 || change_counter(family, sketch, index, root[0] * weight)) &&
           (root[1] == 0 ||
            change_counter(family, sketch, family->cells + index, root[1] * weight));
}

double weir_moment_f2_with(const weir_sketch *sketch, uint64_t cell, double weight)
{
    double count = weir_counters_get(sketch, cell >> WEIR_MOMENT_ROOT_BITS);
    return sketch->estimate + growth_of_square(count, roots[0][cell & ROOT_MASK][0] * weight);
}

static bool make_roomy(const weir_sketch_family *base, weir_sketch *sketch)
{
    return !moment_of(base)->counters ||
           weir_counters_widen(moment_of(base), sketch, sizeof(double));
}

static void release(const weir_sketch_family *base, weir_sketch *sketch)
{
    weir_counters_release(moment_of(base), sketch);
    sketch->estimate = 0;
}

void weir_moment_clear(const weir_moment_family *family, weir_sketch *roomy)
{
    roomy->estimate = 0;
    if (family->counters)
        memset(roomy->data, 0, family->counters * sizeof(double));
}

void weir_moment_assign(const weir_moment_family *family, weir_sketch *roomy,
                        const weir_sketch *other_roomy)
{
    roomy->estimate = other_roomy->estimate;
    if (family->counters)
        memcpy(roomy->data, other_roomy->data, family->counters * sizeof(double));
}

static bool add_table(const weir_moment_family *family, weir_sketch *into, const weir_sketch *from)
{
    const weir_counter_slot *slots = from->data;
    for (size_t i = 0; i < weir_counters_slots(from); i++)
        if (slots[i].index_plus_one &&
            !change_counter(family, into, slots[i].index_plus_one - 1, slots[i].count))
            return false;
    return true;
}

/* add_table for a roomy sketch of F2. A free slot adds 0, so nothing branches on the slots. */
static void add_table_of_squares(weir_sketch *roomy, const weir_sketch *from)
{
    const weir_counter_slot *slots = from->data;
    double *sums = roomy->data, estimate = roomy->estimate;
    for (size_t i = 0, count = weir_counters_slots(from); i < count; i++) {
        size_t index_plus_one = slots[i].index_plus_one;
        double *sum = &sums[(index_plus_one | ((i + 1) & -(size_t)!index_plus_one)) - 1];
        /* NOLINTNEXTLINE(clang-analyzer-core.*): a roomy sketch has counters. */
        estimate += growth_of_square(*sum, slots[i].count);
        *sum += slots[i].count;
    }
    roomy->estimate = estimate;
}

void weir_moment_sum(const weir_moment_family *family, weir_sketch *roomy, const weir_sketch *base,
                     const weir_sketch *from)
{
    if (family->k == 1)
        roomy->estimate = base->estimate + from->estimate;
    else if (from->width)
        weir_moment_sum_dense(family, roomy, base, from);
    else {
        if (roomy != base)
            weir_moment_assign(family, roomy, base);
        if (family->k == 2)
            add_table_of_squares(roomy, from);
        else
            add_table(family, roomy, from);
    }
}

bool weir_moment_accumulate_tuples(const weir_moment_family *family, weir_sketch *roomy,
                                   const weir_located_tuple *tuples, size_t count, double limit)
{
    if (family->in_blocks)
        return weir_blocks_accumulate_tuples(family, roomy, tuples, count, limit);
    double estimate = roomy->estimate, *sums = roomy->data;
    int k = family->k;
    for (const weir_located_tuple *tuple = tuples; count-- && estimate <= limit; tuple++) {
        if (k == 1) {
            estimate += tuple->weight;
            continue;
        }
        const double *root = roots[k - 2][tuple->cell & ROOT_MASK];
        double *a = sums + (tuple->cell >> WEIR_MOMENT_ROOT_BITS),
               a_change = root[0] * tuple->weight;
        if (k == 2)
            estimate += growth_of_square(*a, a_change);
        else {
            double *b = a + family->cells, b_change = root[1] * tuple->weight;
            estimate += growth_of_term(k, *a, *b, a_change, b_change);
            *b += b_change;
        }
        *a += a_change;
    }
    roomy->estimate = estimate;
    return estimate <= limit;
}

static bool merge(const weir_sketch_family *base, weir_sketch *into, const weir_sketch *from)
{
    const weir_moment_family *family = moment_of(base);
    if (family->k == 1 || into->width == sizeof(double)) {
        weir_moment_accumulate(family, into, from);
        return true;
    }
    if (!from->width)
        return add_table(family, into, from);
    weir_sketch sum = {0};
    if (!make_roomy(base, &sum))
        return false;
    weir_moment_accumulate(family, &sum, into);
    weir_moment_accumulate(family, &sum, from);
    release(base, into);
    bool packed = weir_moment_pack(family, into, &sum);
    release(base, &sum);
    return packed;
}

static void save(const weir_sketch_family *base, const weir_sketch *sketch, weir_writer *writer)
{
    weir_write_real(writer, sketch->estimate);
    if (moment_of(base)->counters)
        weir_counters_save(moment_of(base), sketch, writer);
}

static bool load(const weir_sketch_family *base, weir_sketch *sketch, weir_reader *reader)
{
    const weir_moment_family *family = moment_of(base);
    sketch->estimate = weir_read_real(reader);
    weir_read_require(reader,
                      fabs(sketch->estimate) <= 1e300 && (family->k > 1 || sketch->estimate >= 0));
    return !family->counters || weir_counters_load(family, sketch, reader);
}

bool weir_moment_serves(const weir_correlated_options *options)
{
    double k = options->k;
    return options->aggregate == WEIR_CORRELATED_FK ? k == 3 || k == 4 : k == 1 || k == 2;
}

/* The squared relative error at level 1 - delta is the larger of flat / w^(k-1) and heavy / w, by
 * Chebyshev's inequality. Above F2 the variance depends on the frequencies, and these are its three
 * extremes: many equal keys; a few, of which two collide; and one key that holds (k - 1) / k of the
 * moment among many. One collision can spoil the last two, so a normal tail would not do. */
typedef struct {
    double flat, heavy;
} noise_law;

static noise_law noise_law_for(const weir_correlated_options *options, double keys)
{
    static const struct {
        double many, few, one;
    } variances[] = {[2] = {0, 2, 0}, [3] = {4.8, 9, 1.26}, [4] = {19.2, 34, 2.6}};
    int k = (int)options->k;
    double heavy = fmax(variances[k].few, variances[k].one * pow(keys, 1 - 2.0 / k));
    return (noise_law){variances[k].many * pow(keys, k - 2) / options->delta,
                       heavy / options->delta};
}

double weir_moment_counters(const weir_correlated_options *options, int64_t max_keys, int64_t width)
{
    if (options->k == 1)
        return 0;
    noise_law law = noise_law_for(options, (double)max_keys);
    double allowed = options->epsilon * options->epsilon;
    double cells = width ? (double)width
                         : fmax(pow(law.flat / allowed, 1 / (options->k - 1)),
                                law.heavy / allowed * (options->k == 2 ? F2_MARGIN : 1));
    /* The nudge keeps the last bit of `pow` from deciding the width that saved bytes must have. */
    cells = WEIR_MOMENT_BLOCK * ceil(cells / WEIR_MOMENT_BLOCK * (1 - 1e-9));
    if (!(cells <= WEIR_MOMENT_MAX_WIDTH))
        return INFINITY;
    return options->k == 2 ? cells : 2 * cells;
}

weir_moment_family weir_moment_family_for(const weir_correlated_setup *setup, int64_t max_keys,
                                          int64_t width)
{
    const weir_correlated_options *options = &setup->options;
    weir_moment_family family = {
        .base = {setup->heap, options->k, 0, locate, add, merge, make_roomy, release, save, load},
        .kernel = setup->kernel,
        .salt = weir_seed_branch(options->seed, 0),
        .k = (int)options->k,
        .counters = (uint32_t)weir_moment_counters(options, max_keys, width)};
    family.cells = family.k == 2 ? family.counters : family.counters / 2;
    if (family.k > 1) {
        noise_law law = noise_law_for(options, (double)max_keys);
        family.base.noise =
            sqrt(fmax(law.flat / pow(family.cells, options->k - 1), law.heavy / family.cells));
    }
    return family;
}
