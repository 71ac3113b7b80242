/* A network operator's three questions about a stream of flow records, answered from one pass:
 *
 *   1. What is the median size of a flow?
 *   2. How many distinct sources sent a flow larger than that?
 *   3. How many sent one larger than ten times that?
 *
 * The last two thresholds are not known until the stream has gone by. A histogram gives the median,
 * and a correlated sketch takes any threshold afterwards.
 *
 * It reads a source number and a size from each line of standard input:
 *
 *     awk '{print $2, $6}' trace.tcp | drill_down */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/weir.h>

enum {
    BATCH = 4096
};

static weir_error error;

static void check(weir_status status)
{
    if (status == WEIR_OK)
        return;
    fprintf(stderr, "drill_down: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static size_t read_flows(uint64_t *sources, double *sizes)
{
    char line[256], *after_source, *after_size;
    size_t count = 0;
    for (; count < BATCH && fgets(line, sizeof line, stdin); count++) {
        sources[count] = strtoull(line, &after_source, 10);
        sizes[count] = strtod(after_source, &after_size);
        if (after_size == after_source) {
            fprintf(stderr, "drill_down: each line must hold a source number and a size\n");
            exit(EXIT_FAILURE);
        }
    }
    return count;
}

static void print_sources_above(weir_correlated *sources_by_size, double size)
{
    /* The predicate is "at least", so "above" starts at the next double. */
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    check(weir_correlated_query_real(sources_by_size, nextafter(size, INFINITY), &answer, &error));
    printf("sources with a flow above %g: %.0f (%.0f to %.0f)\n", size, answer.estimate, answer.low,
           answer.high);
}

int main(void)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.aggregate = WEIR_CORRELATED_F0;
    options.predicate = WEIR_AT_LEAST;
    options.epsilon = 0.05;

    weir_histogram *all_sizes;
    weir_correlated *sources_by_size;
    check(weir_histogram_create(NULL, &all_sizes, &error));
    check(weir_correlated_create_ads(&options, NULL, &sources_by_size, &error));

    static uint64_t sources[BATCH];
    static double sizes[BATCH];
    for (size_t count; (count = read_flows(sources, sizes));) {
        check(weir_histogram_update(all_sizes, sizes, count, &error));
        check(weir_correlated_update_real(sources_by_size, sources, sizes, NULL, count, &error));
    }

    if (weir_histogram_count(all_sizes) == 0) {
        puts("no flows");
    } else {
        weir_histogram_answer median = WEIR_HISTOGRAM_ANSWER_INIT;
        check(weir_histogram_quantile(all_sizes, 0.5, &median, &error));
        printf("median flow size: %g\n", median.estimate);
        print_sources_above(sources_by_size, median.estimate);
        print_sources_above(sources_by_size, 10 * median.estimate);
        printf("memory: %zu bytes\n",
               weir_histogram_bytes(all_sizes) + weir_correlated_bytes(sources_by_size));
    }

    weir_histogram_destroy(all_sizes);
    weir_correlated_destroy(sources_by_size);
    return 0;
}
