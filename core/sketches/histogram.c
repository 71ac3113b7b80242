/* A log-linear histogram. The top 18 bits of a double's order code name its bucket: 12 pick a page
 * (a sign and a power of two) and 6 cut that into 64 equal parts. A bucket keeps its count and its
 * least and greatest value, so one that holds a single value, as with packet sizes, answers
 * exactly. Otherwise the midpoint is within 1/128 of any value in it.
 *
 * An update takes constant time, and a query time in proportion to the pages in use. */
#include <weir/histogram.h>

#include "base/error.h"
#include "internal/bytes.h"
#include "internal/descriptor.h"
#include "internal/heap.h"
#include "internal/order.h"

#include <math.h>

enum {
    PAGE_BITS = 12,
    BUCKET_BITS = 6,
    PAGES = 1 << PAGE_BITS,
    PAGE_BUCKETS = 1 << BUCKET_BITS,
    BUCKETS = PAGES * PAGE_BUCKETS
};

typedef struct {
    uint64_t count;
    uint64_t least, greatest; /* order codes */
} bucket;

typedef bucket page[PAGE_BUCKETS];

struct weir_histogram {
    weir_heap heap;
    uint64_t count;
    page *pages; /* in order of first use */
    size_t page_count, page_capacity;
    uint16_t directory[PAGES]; /* positions in `pages`, from 1; 0 for a page not in use */
};

static const weir_envelope envelope = {"WEIRHIST", 1, "saved histogram"};

/* Negative codes are shifted by one so that, as with positive ones, a bucket includes its end that
 * is nearer to 0. The two signs then mirror each other. */
static size_t bucket_number(uint64_t code)
{
    return (size_t)((code - (code < WEIR_SIGN_BIT)) >> (64 - PAGE_BITS - BUCKET_BITS));
}

/* Its page must be in use. */
static bucket *bucket_at(const weir_histogram *self, size_t number)
{
    return &self->pages[self->directory[number / PAGE_BUCKETS] - 1][number % PAGE_BUCKETS];
}

/* The first bucket from *number on that is not empty, with *number moved past it; or NULL. */
static const bucket *next_bucket(const weir_histogram *self, size_t *number)
{
    while (*number < BUCKETS) {
        if (!self->directory[*number / PAGE_BUCKETS])
            *number += PAGE_BUCKETS;
        else if (bucket_at(self, (*number)++)->count)
            return bucket_at(self, *number - 1);
    }
    return NULL;
}

static bool add_page(weir_histogram *self, size_t page_number)
{
    if (self->page_count == self->page_capacity) {
        size_t capacity = self->page_capacity + self->page_capacity / 8 + 1;
        page *pages = weir_heap_resize(&self->heap, self->pages, self->page_capacity, capacity,
                                       sizeof *pages);
        if (!pages)
            return false;
        self->pages = pages;
        self->page_capacity = capacity;
    }
    for (size_t i = 0; i < PAGE_BUCKETS; i++)
        self->pages[self->page_count][i] = (bucket){.least = UINT64_MAX};
    self->directory[page_number] = (uint16_t)++self->page_count;
    return true;
}

static bool make_room_for(weir_histogram *self, uint64_t code)
{
    size_t page_number = bucket_number(code) / PAGE_BUCKETS;
    return self->directory[page_number] || add_page(self, page_number);
}

static void absorb(weir_histogram *self, bucket part)
{
    bucket *whole = bucket_at(self, bucket_number(part.least));
    whole->count += part.count;
    whole->least = part.least < whole->least ? part.least : whole->least;
    whole->greatest = part.greatest > whole->greatest ? part.greatest : whole->greatest;
    self->count += part.count;
}

weir_status weir_histogram_create(const weir_histogram_options *options, weir_histogram **histogram,
                                  weir_error *error)
{
    static const weir_descriptor descriptor = {.name = "histogram",
                                               .options_size = sizeof(weir_histogram_options)};
    WEIR_REQUIRE(histogram);
    *histogram = NULL;
    weir_histogram_options checked;
    weir_status status = weir_options_load(&descriptor, options, &checked, error);
    if (status)
        return status;
    weir_heap heap = weir_heap_on(checked.allocator);
    if (!(*histogram = weir_heap_new(&heap, 1, sizeof **histogram)))
        return WEIR_FAIL_MEMORY(error);
    (*histogram)->heap = heap;
    return WEIR_OK;
}

void weir_histogram_destroy(weir_histogram *histogram)
{
    if (!histogram)
        return;
    weir_heap_free(&histogram->heap, histogram->pages, histogram->page_capacity, sizeof(page));
    weir_heap_free(&histogram->heap, histogram, 1, sizeof *histogram);
}

static weir_status check_total(const weir_histogram *self, uint64_t more, weir_error *error)
{
    if (more <= UINT64_MAX - self->count)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_LIMIT, "histogram: it counts at most 2^64 - 1 values");
}

weir_status weir_histogram_update(weir_histogram *histogram, const double *values, size_t count,
                                  weir_error *error)
{
    WEIR_REQUIRE(histogram);
    if (count && !values)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "histogram: the values are NULL");
    weir_status status = check_total(histogram, count, error);
    if (status)
        return status;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]) && !make_room_for(histogram, weir_order_real(values[i])))
            return WEIR_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        uint64_t code = weir_order_real(values[i]);
        if (!isnan(values[i]))
            absorb(histogram, (bucket){1, code, code});
    }
    return WEIR_OK;
}

uint64_t weir_histogram_count(const weir_histogram *histogram)
{
    return histogram ? histogram->count : 0;
}

weir_status weir_histogram_quantile(const weir_histogram *histogram, double q,
                                    weir_histogram_answer *answer, weir_error *error)
{
    WEIR_REQUIRE(histogram);
    weir_status status =
        weir_struct_check(answer, WEIR_SIZE_THROUGH(weir_histogram_answer, high), "answer", error);
    if (status)
        return status;
    if (!(q >= 0 && q <= 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "histogram: q is %g; it must be from 0 to 1",
                         q);
    if (!histogram->count)
        return WEIR_FAIL(error, WEIR_ERROR_INFEASIBLE, "histogram: no values, so no quantiles");

    /* The nudge undoes the rounding of q: 100 times 0.29 must not come to 28. */
    double position = (double)histogram->count * q * (1 + 0x1p-51);
    uint64_t below =
        position < (double)histogram->count ? (uint64_t)position : histogram->count - 1;
    size_t number = 0;
    const bucket *holder;
    while ((holder = next_bucket(histogram, &number))->count <= below)
        below -= holder->count;

    double low = weir_real_of_order(below + 1 == holder->count ? holder->greatest : holder->least);
    double high = weir_real_of_order(below == 0 ? holder->least : holder->greatest);
    weir_histogram_answer found = {
        .estimate = low == high ? low : low + (high - low) / 2, .low = low, .high = high};
    weir_result_store(&found, sizeof found, answer);
    return WEIR_OK;
}

weir_status weir_histogram_merge(weir_histogram *into, const weir_histogram *from,
                                 weir_error *error)
{
    WEIR_REQUIRE(into);
    WEIR_REQUIRE(from);
    weir_status status = check_total(into, from->count, error);
    if (status)
        return status;
    const bucket *part;
    for (size_t number = 0; (part = next_bucket(from, &number));)
        if (!make_room_for(into, part->least))
            return WEIR_FAIL_MEMORY(error);
    for (size_t number = 0; (part = next_bucket(from, &number));)
        absorb(into, *part);
    return WEIR_OK;
}

/* The content is the buckets that are not empty, in rising order. */
weir_status weir_histogram_save(const weir_histogram *histogram, void *buffer, size_t capacity,
                                size_t *length, weir_error *error)
{
    WEIR_REQUIRE(length);
    *length = 0;
    WEIR_REQUIRE(histogram);
    weir_writer writer = {.buffer = buffer, .capacity = capacity};
    weir_envelope_begin(&envelope, &writer);
    const bucket *part;
    for (size_t number = 0; (part = next_bucket(histogram, &number));) {
        weir_write_varint(&writer, part->count);
        weir_write_u64(&writer, part->least);
        weir_write_varint(&writer, part->greatest - part->least);
    }
    weir_status status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

static bool is_valid(bucket part)
{
    return part.count > (part.least != part.greatest) && part.least <= part.greatest &&
           part.least >= weir_order_real(-INFINITY) && part.greatest <= weir_order_real(INFINITY) &&
           bucket_number(part.least) == bucket_number(part.greatest);
}

static weir_status read_buckets(weir_histogram *self, weir_reader *reader, weir_error *error)
{
    for (size_t first_free = 0; reader->left;) {
        bucket part = {.count = weir_read_varint(reader)};
        part.least = weir_read_u64(reader);
        part.greatest = part.least + weir_read_varint(reader);
        if (reader->failed || !is_valid(part) || bucket_number(part.least) < first_free ||
            check_total(self, part.count, NULL))
            return WEIR_FAIL(
                error, WEIR_ERROR_CORRUPT,
                "the saved histogram is damaged: its content breaks the format's rules");
        if (!make_room_for(self, part.least))
            return WEIR_FAIL_MEMORY(error);
        absorb(self, part);
        first_free = bucket_number(part.least) + 1;
    }
    return WEIR_OK;
}

weir_status weir_histogram_load(const void *saved, size_t length, const weir_allocator *allocator,
                                weir_histogram **histogram, weir_error *error)
{
    WEIR_REQUIRE(histogram);
    *histogram = NULL;
    if (length)
        WEIR_REQUIRE(saved);
    weir_histogram_options options = {sizeof options, allocator};
    weir_reader reader;
    weir_status status;
    if ((status = weir_envelope_open(&envelope, saved, length, &reader, error)) ||
        (status = weir_histogram_create(&options, histogram, error)))
        return status;
    if ((status = read_buckets(*histogram, &reader, error))) {
        weir_histogram_destroy(*histogram);
        *histogram = NULL;
    }
    return status;
}

size_t weir_histogram_bytes(const weir_histogram *histogram)
{
    return histogram ? histogram->heap.live : 0;
}
