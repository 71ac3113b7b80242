/* Saved sketches, histograms and sketch files. Checksums are made to fit, so that changes reach
 * the content. Whatever loads must bear use, and save a form that loads again. */
#include "internal/bytes.h"
#include "store/sketch_file.h"
#include "tests/fuzz/fuzz.h"

enum {
    SMALLEST_ENVELOPE = 32
};

static const double values[] = {-1e300, -1, 0, 3, 100, 1500, 1e6, 1e300};

static bool update_and_query(weir_correlated *sketch, weir_value_type type, size_t index)
{
    uint64_t key = index, whole = UINT64_C(1) << 8 * index;
    int64_t signed_whole = (int64_t)whole - 1000;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    if (type == WEIR_VALUE_REAL)
        return !weir_correlated_query_real(sketch, values[index], &answer, NULL) &&
               !weir_correlated_update_real(sketch, &key, &values[index], NULL, 1, NULL);
    if (type == WEIR_VALUE_INT)
        return !weir_correlated_query_int(sketch, signed_whole, &answer, NULL) &&
               !weir_correlated_update_int(sketch, &key, &signed_whole, NULL, 1, NULL);
    return !weir_correlated_query_uint(sketch, whole, &answer, NULL) &&
           !weir_correlated_update_uint(sketch, &key, &whole, NULL, 1, NULL);
}

/* A sketch may refuse either question. */
static void ask_for_more(weir_correlated *sketch)
{
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    weir_heavy_hitter hitters[4];
    size_t count;
    (void)!weir_correlated_between_real(sketch, 3, 100, &answer, NULL);
    (void)!weir_correlated_between_uint(sketch, 3, 300000, &answer, NULL);
    (void)!weir_correlated_hitters_real(sketch, 100, hitters, LENGTH(hitters), &count, NULL);
    (void)!weir_correlated_hitters_uint(sketch, 300000, hitters, LENGTH(hitters), &count, NULL);
}

/* A call that is large enough to end a stride of block_tree, and to sweep a coded grid. */
static void update_at_length(weir_correlated *sketch)
{
    enum {
        COUNT = 4096
    };
    static uint64_t numbers[COUNT];
    for (uint64_t i = 0; i < COUNT; i++)
        numbers[i] = i * i % 1000003;
    (void)!weir_correlated_update_uint(sketch, numbers, numbers, NULL, COUNT, NULL);
}

static void use_details(const sketch_file *file)
{
    rank_summary twice = {0};
    rank_summary_merge(&twice, &file->ranks);
    rank_summary_merge(&twice, &file->ranks);
    if (twice.count)
        rank_summary_vouches(&twice, rank_summary_code(&twice, 2), 1);
    rank_summary_free(&twice);
    key_names_find(&file->names, 1);
}

static weir_correlated *copy_of(weir_correlated *sketch)
{
    size_t length;
    weir_correlated *copy;
    require(!weir_correlated_save(sketch, NULL, 0, &length, NULL));
    void *saved = memory_new(length, 1);
    require(!weir_correlated_save(sketch, saved, length, &length, NULL));
    require(!weir_correlated_load(saved, length, NULL, &copy, NULL));
    free(saved);
    return copy;
}

static void use_sketch(weir_correlated *sketch)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_describe(sketch, &options, NULL);
    weir_correlated *copy = copy_of(sketch);
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(sketch, NULL, &info);
    if (string_equal(info.method, "block_tree") || string_equal(info.method, "coded_grid"))
        update_at_length(sketch);
    ask_for_more(sketch);
    bool good = true;
    for (size_t i = 0; good && i < LENGTH(values); i++)
        good = update_and_query(sketch, options.value_type, i) &&
               (i != 3 || !weir_correlated_merge(sketch, copy, NULL));
    weir_correlated_destroy(copy);
}

static void use_histogram(weir_histogram *histogram)
{
    weir_histogram_answer answer = WEIR_HISTOGRAM_ANSWER_INIT;
    for (size_t i = 0; i < LENGTH(values); i++) {
        if (!weir_histogram_quantile(histogram, (double)i / 7, &answer, NULL))
            require(answer.low <= answer.estimate && answer.estimate <= answer.high);
        if (weir_histogram_update(histogram, &values[i], 1, NULL))
            return;
    }
}

/* A sketch file holds two envelopes of its own, each of which states its length. */
static void seal_all(unsigned char *bytes, size_t count)
{
    for (size_t at = count - SMALLEST_ENVELOPE; at > 0; at--) {
        weir_reader stated = {bytes + at + 16, 8, false};
        uint64_t length = memcmp(bytes + at, "WEIR", 4) == 0 ? weir_read_u64(&stated) : 0;
        if (length >= SMALLEST_ENVELOPE && length <= count - at)
            weir_envelope_seal(bytes + at, length);
    }
    weir_envelope_seal(bytes, count);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    if (count < SMALLEST_ENVELOPE)
        return 0;
    void *sealed = memcpy(memory_new(count, 1), bytes, count);
    seal_all(sealed, count);
    sketch_file file = {0};
    failure why;
    if (!sketch_file_parse(sealed, count, &file, &why)) {
        sketch_file_free(&file);
        if (weir_correlated_load(sealed, count, NULL, &file.sketch, NULL))
            (void)!weir_histogram_load(sealed, count, NULL, &file.histogram, NULL);
    }
    use_details(&file);
    if (file.sketch)
        use_sketch(file.sketch);
    if (file.histogram)
        use_histogram(file.histogram);
    sketch_file_free(&file);
    free(sealed);
    return 0;
}
