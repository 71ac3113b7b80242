#include "sources/files/format.h"

#include "util/span.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define FORMAT(name) extern const file_format name##_format;
#include "sources/files/table.def"
#undef FORMAT

static const weir_descriptor *const formats[] = {
#define FORMAT(name) &name##_format.descriptor,
#include "sources/files/table.def"
#undef FORMAT
    NULL,
};

const weir_registry format_registry = {"format", "the kinds of file that a source reads", formats};

static bool take_suffix(span *name, const char *suffix)
{
    if (span_length(*name) < strlen(suffix) ||
        !span_is_any_case((span){name->end - strlen(suffix), name->end}, suffix))
        return false;
    name->end -= strlen(suffix);
    return true;
}

const file_format *format_of_file(const char *file_name, span head)
{
    span name = span_of(file_name);
    take_suffix(&name, ".gz");
    for (const weir_descriptor *const *entry = formats; *entry; entry++) {
        const file_format *format = (const file_format *)*entry;
        for (const char *const *extension = format->extensions; *extension; extension++)
            if (take_suffix(&name, *extension))
                return format;
    }
    for (const weir_descriptor *const *entry = formats; *entry; entry++) {
        const file_format *format = (const file_format *)*entry;
        if (format->declares && format->declares(head))
            return format;
    }
    return (const file_format *)formats[0];
}

place_text scan_place(const file_scan *scan, size_t row)
{
    place_text place;
    if (scan->format->row_noun)
        snprintf(place.text, sizeof place.text, "%.350s: %s %" PRIu64, scan->name,
                 scan->format->row_noun, scan->rows_before + row + 1);
    else
        snprintf(place.text, sizeof place.text, "%.350s:%" PRIu64, scan->name, scan->lines[row]);
    return place;
}

__attribute__((format(printf, 4, 0))) static void
stop_at(file_scan *scan, size_t row, const char *mend, const char *format, va_list arguments)
{
    char cause[512];
    vsnprintf(cause, sizeof cause, format, arguments);
    failure_set(&scan->why, "%s: %s%s", scan_place(scan, row).text, cause, mend);
    scan->rows = row;
    scan->failed = true;
}

void scan_stop(file_scan *scan, size_t row, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    stop_at(scan, row, "", format, arguments);
    va_end(arguments);
}

void scan_reject(file_scan *scan, size_t row, const char *format, ...)
{
    scan->fates[row] = ROW_MALFORMED;
    if (scan->options.skip_malformed)
        return;
    va_list arguments;
    va_start(arguments, format);
    stop_at(scan, row, SKIP_MEND, format, arguments);
    va_end(arguments);
}

void scan_fail(file_scan *scan, const char *cause)
{
    failure_set(&scan->why, "%s: %s", scan->name, cause);
    scan->failed = true;
}

bool column_number_of(const char *name, size_t *number)
{
    *number = 0;
    for (; *name >= '0' && *name <= '9' && *number <= MAX_COLUMNS; name++)
        *number = *number * 10 + (size_t)(*name - '0');
    return !*name && *number >= 1 && *number <= MAX_COLUMNS;
}

bool scan_lacks_column(const file_scan *scan, const column_use *wanted, const char *const *names,
                       size_t count, failure *why)
{
    suggestion mend = {.wrong = wanted->name};
    for (size_t i = 0; names && i < count; i++)
        if (*names[i])
            suggestion_offer(&mend, names[i]);
    char preface[64] = "", choices[sizeof mend.text];
    if (wanted->role)
        snprintf(preface, sizeof preface, "%s is not set, and ", wanted->role);
    if (names)
        snprintf(choices, sizeof choices, "%s", count ? suggestion_text(&mend) : "it has none");
    else
        snprintf(choices, sizeof choices, "it has no header, so give a number from 1 to %zu",
                 count);
    return config_fail(why, wanted->node, "%s%s has no column '%.100s'; %s", preface, scan->name,
                       wanted->name, choices);
}

static size_t count_matches(column_use *wanted, const char *const *names, size_t count,
                            bool (*same)(span, const char *))
{
    size_t matches = 0;
    for (size_t i = 0; names && i < count; i++)
        if (same(span_trim(span_of(wanted->name)), names[i]) && !matches++)
            wanted->column = i;
    return matches;
}

static bool find_column(const file_scan *scan, column_use *wanted, const char *const *names,
                        size_t count, failure *why)
{
    size_t number;
    if (column_number_of(wanted->name, &number) && number <= count) {
        /* pandas names the columns of a bare array 0, 1, 2. */
        if (count_matches(wanted, names, count, span_is) == 1 && wanted->column != number - 1)
            say_warning(
                "%s: column %zu is taken by its place; for the column called '%zu', give %zu",
                scan->name, number, number, wanted->column + 1);
        wanted->column = number - 1;
        return wanted->found = true;
    }
    size_t matches = count_matches(wanted, names, count, span_is);
    if (!matches)
        matches = count_matches(wanted, names, count, span_is_any_case);
    wanted->found = matches == 1;
    if (wanted->found || wanted->optional)
        return true;
    if (matches)
        return config_fail(why, wanted->node,
                           "%s has %zu columns called '%.100s'; give a number, such as %zu",
                           scan->name, matches, wanted->name, wanted->column + 1);
    return scan_lacks_column(scan, wanted, names, count, why);
}

bool scan_find_columns(file_scan *scan, const char *const *names, size_t count, failure *why)
{
    scan->names = names;
    scan->name_count = names ? count : 0;
    for (size_t i = 0; i < scan->use_count; i++)
        if (!find_column(scan, &scan->uses[i], names, count, why))
            return false;
    return true;
}
