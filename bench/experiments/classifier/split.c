#include "experiments/classifier/split.h"

#include "sources/generate/variates.h"

bool split_make(arena *memory, source *rows, size_t test_count, uint64_t seed, split *made,
                failure *why)
{
    const source_facts *facts = source_describe(rows);
    size_t features = facts->feature_count, training_count = facts->tuples - test_count;
    double *training = arena_new(memory, training_count, (features + 1) * sizeof *training);
    double *test = arena_new(memory, test_count, features * sizeof *test);
    size_t *class_counts = arena_new(memory, facts->labels, sizeof *class_counts), tested = 0;
    *made = (split){.training = {training, training_count},
                    .test = {test, test_count},
                    .test_classes = arena_new(memory, test_count, sizeof *made->test_classes)};

    source_reader *reader = source_read(rows, 0, why);
    bool read = reader;
    for (batch next; read && (read = source_next(reader, &next, why)) && next.count;) {
        for (size_t row = 0; row < next.count; row++) {
            /* Selection sampling: every choice of test rows is equally likely. */
            bool is_test =
                variate_below(&seed, facts->tuples - next.first - row) < test_count - tested;
            for (size_t i = 0; i < features; i++)
                *(is_test ? test++ : training++) = next.features[i][row];
            uint32_t label = next.label[row];
            if (is_test) {
                made->test_classes[tested++] = label;
                continue;
            }
            *training++ = label;
            if (++class_counts[label] > class_counts[made->commonest_class])
                made->commonest_class = label;
        }
    }
    source_close(reader);
    return read;
}
