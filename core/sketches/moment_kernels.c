/* The loops over dense counters, compiled once for each kernel. A sum has one accumulator for each
 * place in a block, whatever the kernel. */
#include "internal/hash.h"
#include "internal/lanes.h"
#include "sketches/blocks.h"
#include "sketches/counters.h"

enum {
    BLOCK = WEIR_MOMENT_BLOCK
};

WEIR_INLINE void locate(const weir_moment_family *family, const uint64_t *keys, size_t count,
                        uint64_t *located)
{
    uint64_t salt = family->salt;
    uint32_t cells = family->cells, roots = (uint32_t)family->k;
    WEIR_EACH_LANE(i, count) {
        uint64_t hash = weir_mix(keys[i] ^ salt);
        located[i] = ((hash >> 32) * cells >> 32) << WEIR_MOMENT_ROOT_BITS |
                     (hash & UINT32_MAX) * roots >> 32;
    }
}
WEIR_KERNEL_CLONES(locate,
                   (const weir_moment_family *family, const uint64_t *keys, size_t count,
                    uint64_t *located),
                   (family, keys, count, located))

void weir_moment_locate(const weir_moment_family *family, const uint64_t *keys, size_t count,
                        uint64_t *located)
{
    locate_on[family->kernel](family, keys, count, located);
}

typedef struct {
    double *sums;
    const double *base;
    const void *counters;
    size_t width, cells;
    int k;
    double estimate;
} addition;

WEIR_INLINE double add_at(addition job, size_t width, size_t index)
{
    return job.sums[index] = job.base[index] + weir_dense_counter(job.counters, width, index);
}

WEIR_INLINE double add_with_width(addition job, size_t width)
{
    double lanes[BLOCK] = {0};
    for (size_t at = 0; job.k == 2 && at < job.cells; at += BLOCK)
        WEIR_EACH_LANE(i, BLOCK) {
            double sum = add_at(job, width, at + i);
            lanes[i] += sum * sum;
        }
    for (size_t at = 0; job.k == 3 && at < job.cells; at += BLOCK)
        WEIR_EACH_LANE(i, BLOCK)
            lanes[i] += weir_moment_term(3, add_at(job, width, at + i),
                                         add_at(job, width, job.cells + at + i));
    for (size_t at = 0; job.k == 4 && at < job.cells; at += BLOCK)
        WEIR_EACH_LANE(i, BLOCK)
            lanes[i] += weir_moment_term(4, add_at(job, width, at + i),
                                         add_at(job, width, job.cells + at + i));
    WEIR_EACH_LANE(i, BLOCK / 4)
        lanes[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 16] + lanes[i + 24]);
    return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
           ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

WEIR_INLINE void add(addition *job)
{
    if (job->width == sizeof(int8_t))
        job->estimate = add_with_width(*job, sizeof(int8_t));
    else if (job->width == sizeof(int16_t))
        job->estimate = add_with_width(*job, sizeof(int16_t));
    else if (job->width == sizeof(int32_t))
        job->estimate = add_with_width(*job, sizeof(int32_t));
    else
        job->estimate = add_with_width(*job, sizeof(double));
}
WEIR_KERNEL_CLONES(add, (addition * job), (job))

void weir_moment_sum_dense(const weir_moment_family *family, weir_sketch *roomy,
                           const weir_sketch *base, const weir_sketch *from)
{
    addition job = {roomy->data, base->data, from->data, from->width, family->cells, family->k, 0};
    add_on[family->kernel](&job);
    roomy->estimate = family->in_blocks ? job.estimate / WEIR_BLOCK_COUNTERS : job.estimate;
}

WEIR_INLINE void find_largest(const double *sums, size_t count, double *largest)
{
    double lanes[BLOCK] = {0};
    for (size_t at = 0; at < count; at += BLOCK)
        WEIR_EACH_LANE(i, BLOCK)
            lanes[i] = weir_larger(fabs(sums[at + i]), lanes[i]);
    for (size_t i = 1; i < BLOCK; i++)
        lanes[0] = weir_larger(lanes[i], lanes[0]);
    *largest = lanes[0];
}
WEIR_KERNEL_CLONES(find_largest, (const double *sums, size_t count, double *largest),
                   (sums, count, largest))

WEIR_INLINE void narrow(void *counters, size_t width, const double *sums, size_t count)
{
    /* NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside an omp loop */
    if (width == sizeof(int8_t)) {
        WEIR_EACH_LANE(i, count)
            ((int8_t *)counters)[i] = (int8_t)sums[i];
    } else if (width == sizeof(int16_t)) {
        WEIR_EACH_LANE(i, count)
            ((int16_t *)counters)[i] = (int16_t)sums[i];
    } else if (width == sizeof(int32_t)) {
        WEIR_EACH_LANE(i, count)
            ((int32_t *)counters)[i] = (int32_t)sums[i];
    } else
        memcpy(counters, sums, count * sizeof *sums);
}
WEIR_KERNEL_CLONES(narrow, (void *counters, size_t width, const double *sums, size_t count),
                   (counters, width, sums, count))

bool weir_moment_pack(const weir_moment_family *family, weir_sketch *packed,
                      const weir_sketch *roomy)
{
    packed->estimate = roomy->estimate;
    if (!family->counters)
        return true;
    double largest;
    find_largest_on[family->kernel](roomy->data, family->counters, &largest);
    if (!weir_counters_make_dense(family, packed, weir_counters_width_for(largest)))
        return false;
    narrow_on[family->kernel](packed->data, packed->width, roomy->data, family->counters);
    return true;
}
