#include "sources/files/cells.h"

#include "sources/files/identity.h"
#include "sources/files/local_clock.h"
#include "sources/files/numbers.h"
#include "util/date_scan.h"

#include <math.h>

/* The ways to read a cell, as a set. */
enum {
    READ_POINT = 1 << 0,
    READ_DMY = 1 << DATE_ORDER_DMY,
    READ_MDY = 1 << DATE_ORDER_MDY,
    READ_YMD = 1 << DATE_ORDER_YMD,
    READ_COMMA = 1 << 4,
    READ_MARKS = READ_POINT | READ_COMMA,
    READ_ORDERS = READ_DMY | READ_MDY | READ_YMD
};

/* The cell in hand. */
typedef struct {
    text_column *column;
    const span *cells;
    file_scan *scan;
    column_use *wanted;
    size_t row;
} cursor;

#define CELL_IS "'%.*s' in column %.60s "
#define CELL_AT(at) SPAN_SHOWN((at)->cells[(at)->row]), (at)->wanted->name

bool cell_is_missing(span cell)
{
    static const char *const spellings[] = {"",     "na",   "nan",  "-nan", "n/a", "#n/a",
                                            "<na>", "null", "none", "nat",  "\\n", "-"};
    for (size_t i = 0; i < LENGTH(spellings); i++)
        if (span_is_any_case(cell, spellings[i]))
            return true;
    return false;
}

bool cell_is_infinite(span cell)
{
    (void)(span_take(&cell, "-") || span_take(&cell, "+"));
    return span_is_any_case(cell, "inf") || span_is_any_case(cell, "infinity");
}

/* Fewer spellings count here: Nan, None and null are names and words too. */
static bool identity_is_missing(const text_column *column, span cell)
{
    return !span_length(cell) ||
           (!column->missing && (span_is(cell, "NA") || span_is(cell, "NaN") ||
                                 span_is(cell, "N/A") || span_is(cell, "#N/A")));
}

bool cell_is_marked_missing(span cell, const config_node *markers)
{
    for (size_t i = 0; i < config_length(markers); i++)
        if (span_is(cell, config_item(markers, i)->text))
            return true;
    return false;
}

static unsigned marks_of(span cell)
{
    decimal number;
    return (decimal_scan(cell, '.', &number) ? READ_POINT : 0U) |
           (decimal_scan(cell, ',', &number) ? READ_COMMA : 0U);
}

static unsigned orders_of(const written_date *date)
{
    unsigned orders = 0;
    int64_t time;
    for (date_order order = DATE_ORDER_DMY; order <= DATE_ORDER_YMD; order++)
        orders |= (unsigned)date_to_time(date, order, &time) << order;
    return orders;
}

bool cell_is_numeric(span cell)
{
    written_date date;
    return marks_of(cell) || date_scan(cell, &date);
}

bool cell_hints_at_decimal_comma(span cell)
{
    written_date date;
    return (marks_of(cell) == READ_COMMA && memchr(cell.start, ',', span_length(cell))) ||
           (date_scan(cell, &date) && date.dotted);
}

bool cell_has_decimal_point(span cell)
{
    return marks_of(cell) == READ_POINT && memchr(cell.start, '.', span_length(cell));
}

static bool is_single(unsigned readings)
{
    return (readings & (readings - 1)) == 0;
}

static unsigned still_open(const text_column *self, unsigned readings)
{
    return readings & ~self->ruled_out;
}

bool text_column_learn(text_column *self, const span *cells, size_t count)
{
    for (size_t row = 0; row < count && !is_single(still_open(self, self->question)); row++) {
        written_date date;
        unsigned readings = self->question == READ_MARKS   ? marks_of(cells[row])
                            : date_scan(cells[row], &date) ? orders_of(&date)
                                                           : 0;
        if (still_open(self, readings))
            self->ruled_out |= self->question & ~readings;
    }
    return is_single(still_open(self, self->question));
}

/* Settles a question by the rest of the column, or by `custom` if that is set and still open. */
static bool settle(const cursor *at, unsigned question, unsigned custom)
{
    text_column *column = at->column;
    column->question = question;
    if (text_column_learn(column, at->cells + at->row, at->scan->rows - at->row))
        return true;
    if (still_open(column, custom))
        column->ruled_out |= question & ~custom;
    else if (column->search)
        column->search(column, column->context, at->wanted);
    return is_single(still_open(column, question));
}

static void skip_unreadable(const cursor *at, const char *expected)
{
    span cell = at->cells[at->row];
    if (cell_is_missing(cell))
        at->scan->fates[at->row] = ROW_MISSING;
    else if (cell_is_infinite(cell))
        scan_reject(at->scan, at->row, CELL_IS "is infinite", CELL_AT(at));
    else if (span_length(cell) > MAX_NUMBER_BYTES)
        scan_reject(at->scan, at->row, CELL_IS "is longer than the limit of %d characters",
                    CELL_AT(at), MAX_NUMBER_BYTES);
    else
        scan_reject(at->scan, at->row, CELL_IS "is not %s", CELL_AT(at), expected);
}

static char mark_in_force(const text_column *column)
{
    return column->ruled_out & READ_POINT ? ',' : '.';
}

/* A column with three fixed places would spell 987 as 987.000. */
static bool block_has_bare_number(const cursor *at)
{
    decimal number;
    for (size_t row = 0; row < at->scan->rows; row++)
        if (decimal_scan(at->cells[row], '.', &number) && !number.marked && number.digits)
            return true;
    return false;
}

static bool point_is_customary(const cursor *at)
{
    span cell = at->cells[at->row];
    return memchr(cell.start, '.', span_length(cell)) && !at->column->comma_likely &&
           !(at->column->may_group && block_has_bare_number(at));
}

static bool read_unusual_decimal(const cursor *at, decimal *number)
{
    text_column *column = at->column;
    unsigned marks = marks_of(at->cells[at->row]);
    if (!marks || (!still_open(column, marks) && at->scan->options.decimal)) {
        skip_unreadable(at, marks ? "a number with the decimal mark that is set" : "a number");
        return false;
    }
    if (!still_open(column, marks)) {
        scan_stop(
            at->scan, at->row,
            CELL_IS
            "has another decimal mark than other rows; set decimal (--decimal) to point or comma",
            CELL_AT(at));
        return false;
    }
    column->ruled_out |= READ_MARKS & ~marks;
    if (!settle(at, READ_MARKS, point_is_customary(at) ? READ_POINT : 0)) {
        scan_stop(at->scan, at->row,
                  CELL_IS "is ambiguous: the mark may be decimal or group digits; set decimal "
                          "(--decimal) to point or comma",
                  CELL_AT(at));
        return false;
    }
    if (mark_in_force(column) == ',' && column->points_beside && !at->scan->options.decimal) {
        scan_stop(at->scan, at->row,
                  CELL_IS "is ambiguous: it may be a list, as other columns have decimal points. "
                          "Write one value to a cell (tshark: -E occurrence=f), or set decimal "
                          "(--decimal) to point or comma",
                  CELL_AT(at));
        return false;
    }
    return decimal_scan(at->cells[at->row], mark_in_force(column), number);
}

/* These read_ functions return false once they have dealt with a row that has no value. */
static inline bool read_decimal(const cursor *at, decimal *number)
{
    if (decimal_scan(at->cells[at->row], mark_in_force(at->column), number) &&
        (!number->marked || at->column->ruled_out & READ_MARKS))
        return true;
    return read_unusual_decimal(at, number);
}

static inline void read_number(const cursor *at, double *value)
{
    decimal number;
    if (!read_decimal(at, &number))
        return;
    if (isinf(*value = decimal_to_real(&number, at->cells[at->row])))
        scan_reject(at->scan, at->row, CELL_IS "is too large to be finite", CELL_AT(at));
    else if (at->wanted->remainders)
        at->wanted->remainders[at->row] = decimal_remainder(&number, at->cells[at->row], *value);
}

static date_order first_order(unsigned orders)
{
    return (date_order)__builtin_ctz(orders);
}

static bool orders_agree(const written_date *date, unsigned orders)
{
    int64_t first, other;
    date_to_time(date, first_order(orders), &first);
    for (; orders; orders &= orders - 1)
        if (!date_to_time(date, first_order(orders), &other) || other != first)
            return false;
    return true;
}

/* Reads the date as if in UTC, and settles the order of its day and month. */
static void read_shown_time(const cursor *at, written_date date, int64_t *time)
{
    text_column *column = at->column;
    date_order stated = at->scan->options.date_order;
    if (stated || !date.needs_order) {
        if (!date_to_time(&date, stated, time))
            skip_unreadable(at, date.needs_order ? "a day in the date_order that is set"
                                                 : "a day of the years 1678 to 2261");
        return;
    }
    unsigned orders = orders_of(&date);
    if (!orders) {
        skip_unreadable(at, "a day of the years 1678 to 2261");
    } else if (!still_open(column, orders)) {
        scan_stop(
            at->scan, at->row,
            CELL_IS
            "has its day and month in another order than other rows; set date_order (--date-order)",
            CELL_AT(at));
    } else {
        column->ruled_out |= READ_ORDERS & ~orders;
        if (orders_agree(&date, still_open(column, orders)) ||
            settle(at, READ_ORDERS, date.dotted ? READ_DMY : 0))
            date_to_time(&date, first_order(still_open(column, orders)), time);
        else
            scan_stop(at->scan, at->row,
                      CELL_IS
                      "is an ambiguous date; set date_order (--date-order) to dmy, mdy or ymd",
                      CELL_AT(at));
    }
}

static void read_date(const cursor *at, int64_t *time)
{
    file_scan *scan = at->scan;
    written_date date;
    if (!date_scan(at->cells[at->row], &date)) {
        skip_unreadable(at, "a date such as 2020-03-04 15:30:00+01:00");
        return;
    }
    read_shown_time(at, date, time);
    if ((!scan->zone && !*date.abbreviation) || at->row >= scan->rows ||
        scan->fates[at->row] != ROW_KEPT)
        return;
    int64_t times[2];
    failure why;
    size_t count = date_place(&date, *time, scan->zone, times, &why);
    if (count)
        *time = local_clock_choose(at->wanted->clock, scan, at->row, times, count);
    else if (scan->zone)
        scan_reject(scan, at->row, CELL_IS "%s", CELL_AT(at), why.message);
    else
        scan_stop(scan, at->row, CELL_IS "%s", CELL_AT(at), why.message);
}

/* A row that `where` dropped still shows when the clocks were put back. */
static void watch_dropped_date(const cursor *at)
{
    file_scan *scan = at->scan;
    unsigned orders = still_open(at->column, READ_ORDERS);
    date_order order = is_single(orders) ? first_order(orders) : scan->options.date_order;
    written_date date;
    int64_t shown, times[2];
    failure ignored;
    if (marks_of(at->cells[at->row]) || !date_scan(at->cells[at->row], &date) ||
        (date.needs_order && !order) || !date_to_time(&date, order, &shown))
        return;
    size_t count = date_place(&date, shown, scan->zone, times, &ignored);
    if (count)
        local_clock_choose(at->wanted->clock, scan, at->row, times, count);
}

/* A whole second, in days, between 1990 and 2050. */
static bool is_spreadsheet_date(span cell)
{
    decimal number;
    if (!decimal_scan(cell, '.', &number) && !decimal_scan(cell, ',', &number))
        return false;
    double days = decimal_to_real(&number, cell);
    return days >= 32874 && days < 55154 && fabs(remainder(days * 86400, 1)) < 0.05;
}

static bool is_compact_date(span cell)
{
    written_date date;
    int64_t time;
    return span_length(cell) >= 8 && date_scan(cell, &date) && !date.needs_order &&
           date.parts[0].number >= 1900 && date_to_time(&date, DATE_ORDER_YMD, &time);
}

static bool rest_of_block_is(const cursor *at, bool (*test)(span))
{
    for (size_t row = at->row; row < at->scan->rows; row++)
        if (!test(at->cells[row]) && !cell_is_missing(at->cells[row]))
            return false;
    return true;
}

/* The first time decides whether the column holds numbers or dates. */
static bool classify_times(const cursor *at)
{
    const source_options *options = &at->scan->options;
    span cell = at->cells[at->row];
    written_date date;
    bool is_number = marks_of(cell) != 0;
    bool is_date = date_scan(cell, &date);
    if (is_date && (!is_number || (options->date_order && !options->time_unit)))
        return at->column->has_dates = true;
    if (!is_number)
        skip_unreadable(at, "a number or a date such as 2020-03-04 15:30:00+01:00");
    else if (!options->time_unit && rest_of_block_is(at, is_spreadsheet_date))
        scan_stop(at->scan, at->row,
                  CELL_IS "may be seconds or a spreadsheet's serial date; set time_unit "
                          "(--time-unit) to s or spreadsheet",
                  CELL_AT(at));
    else if (!options->time_unit && rest_of_block_is(at, is_compact_date))
        scan_stop(at->scan, at->row,
                  CELL_IS "may be a number or a date; set time_unit (--time-unit), or date_order "
                          "(--date-order) to ymd",
                  CELL_AT(at));
    else
        at->column->has_numbers = true;
    return at->column->has_numbers;
}

static void read_time(const cursor *at, int64_t *time)
{
    decimal number;
    if (!at->column->has_dates && !at->column->has_numbers && !classify_times(at))
        return;
    if (at->column->has_dates)
        read_date(at, time);
    else if (read_decimal(at, &number) &&
             !decimal_to_time(&number, at->scan->options.time_unit, time))
        scan_reject(at->scan, at->row,
                    CELL_IS "is over 292 years from time 0, so check time_unit (--time-unit)",
                    CELL_AT(at));
}

/* The first cell decides here too, and one that could be either is a number. */
static void read_number_or_date(const cursor *at, double *value)
{
    text_column *column = at->column;
    if (!column->has_dates && !column->has_numbers) {
        column->has_numbers = marks_of(at->cells[at->row]) != 0;
        column->has_dates = !column->has_numbers && cell_is_numeric(at->cells[at->row]);
    }
    if (!column->has_dates) {
        read_number(at, value);
        return;
    }
    int64_t time = 0;
    read_date(at, &time);
    *value = time_in_seconds(time);
}

static void drop_marked(const text_column *self, const span *cells, file_scan *scan)
{
    for (size_t row = 0; row < scan->rows; row++)
        if (scan->fates[row] == ROW_KEPT &&
            ((self->missing && span_is(cells[row], self->missing)) ||
             cell_is_marked_missing(cells[row], scan->options.missing)))
            scan->fates[row] = ROW_MISSING;
}

void text_column_convert(text_column *self, const span *cells, file_scan *scan, column_use *wanted)
{
    if (scan->options.decimal)
        self->ruled_out |= scan->options.decimal == DECIMAL_POINT ? READ_COMMA : READ_POINT;
    if (self->missing || scan->options.missing)
        drop_marked(self, cells, scan);
    for (cursor at = {self, cells, scan, wanted, 0}; at.row < scan->rows; at.row++) {
        if (scan->fates[at.row] != ROW_KEPT) {
            if (scan->zone && wanted->clock)
                watch_dropped_date(&at);
        } else if (wanted->takes_dates) {
            read_number_or_date(&at, &wanted->numbers[at.row]);
        } else if (wanted->type == AS_NUMBER) {
            read_number(&at, &wanted->numbers[at.row]);
        } else if (wanted->type == AS_TIME) {
            read_time(&at, &wanted->times[at.row]);
        } else if (identity_is_missing(self, cells[at.row])) {
            scan->fates[at.row] = ROW_MISSING;
        } else {
            wanted->identities[at.row] = cell_identity(cells[at.row]);
        }
    }
    wanted->has_dates |= self->has_dates;
}
