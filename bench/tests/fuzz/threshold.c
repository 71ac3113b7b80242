/* A threshold of `weir sketch query`. The first byte picks the type and the unit of the values. */
#include "cli/sketch_threshold.h"
#include "internal/order.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <weir/moments.h>

/* Only the quantiles matter to a threshold, so the sketch itself stays empty. */
static sketch_file make_file(weir_value_type type, int64_t unit)
{
    static const double values[] = {3, 1500, 1.7e9};
    sketch_file file = {.clock = {.unit = unit, .zone = string_printf("Europe/Berlin")}};
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.aggregate = WEIR_CORRELATED_COUNT;
    options.value_type = type;
    require(!weir_correlated_create_tree(&options, NULL, &file.sketch, NULL) &&
            !weir_histogram_create(NULL, &file.histogram, NULL) &&
            !weir_histogram_update(file.histogram, values, LENGTH(values), NULL));
    uint64_t codes[LENGTH(values)];
    for (size_t i = 0; i < LENGTH(values); i++)
        codes[i] = type == WEIR_VALUE_REAL
                       ? weir_order_real(values[i])
                       : (uint64_t)values[i] ^ (type == WEIR_VALUE_INT ? WEIR_SIGN_BIT : 0);
    rank_summary_add(&file.ranks, codes, LENGTH(values));
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const int64_t units[] = {0, 1, 1000000000};
    if (!count)
        return 0;
    weir_value_type type = bytes[0] % 3;
    sketch_file file = make_file(type, units[bytes[0] / 3 % LENGTH(units)]);
    char *expression = string_printf("%.*s", (int)count - 1, (const char *)bytes + 1);
    long double upper, lower;
    failure why;
    if (sketch_threshold_resolve(&file, expression, true, &upper, &why)) {
        require(sketch_threshold_resolve(&file, expression, false, &lower, &why));
        require(upper <= lower && (type == WEIR_VALUE_REAL || upper == floorl(upper)));
    }
    free(expression);
    sketch_file_free(&file);
    return 0;
}
