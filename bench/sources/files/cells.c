#include "sources/files/cells.h"

#include "sources/files/numbers.h"
#include "sources/files/packet.h"
#include "util/date_scan.h"

#include <arpa/inet.h>
#include <math.h>
#include <xxhash.h>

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
    const column_use *wanted;
    size_t row;
} cursor;

#define CELL_IS "'%.*s' in column %.60s "
#define CELL_AT(at) SPAN_SHOWN((at)->cells[(at)->row]), (at)->wanted->name

bool cell_is_missing(span cell)
{
    static const char *const spellings[] = {"",     "na",   "nan",  "-nan", "n/a", "#n/a",
                                            "<na>", "null", "none", "nat",  "\\n"};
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
static bool identity_is_missing(span cell)
{
    return !span_length(cell) || span_is(cell, "NA") || span_is(cell, "NaN") ||
           span_is(cell, "N/A") || span_is(cell, "#N/A");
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

bool cell_is_address(span cell, uint64_t *identity)
{
    char spelling[INET6_ADDRSTRLEN];
    uint8_t address[16];
    size_t length = span_length(cell);
    bool is_ipv6 = memchr(cell.start, ':', length);
    if (length >= sizeof spelling || !(is_ipv6 || span_at_digit(cell)))
        return false;
    memcpy(spelling, cell.start, length);
    spelling[length] = '\0';
    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, spelling, address) != 1)
        return false;
    *identity = packet_address(address, is_ipv6 ? 16 : 4);
    return true;
}

/* 12 and 12.0 are one key, but 012 is another: leading zeros mark a code. */
uint64_t cell_identity(span cell)
{
    span rest = cell;
    bool negative = span_take(&rest, "-");
    const char *first = rest.start;
    uint64_t whole = 0;
    bool overflow = false;
    for (; span_at_digit(rest); rest.start++) {
        overflow |= __builtin_mul_overflow(whole, 10, &whole);
        overflow |= __builtin_add_overflow(whole, *rest.start - '0', &whole);
    }
    bool plain = rest.start > first && !overflow && (*first != '0' || rest.start == first + 1);
    if (plain && (!span_length(rest) || span_is(rest, ".0")))
        return negative ? -whole : whole;
    return cell_is_address(cell, &whole) ? whole : XXH3_64bits(cell.start, span_length(cell));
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

static void read_number(const cursor *at, double *value)
{
    decimal number;
    if (read_decimal(at, &number) && isinf(*value = decimal_to_real(&number, at->cells[at->row])))
        scan_reject(at->scan, at->row, CELL_IS "is too large to be finite", CELL_AT(at));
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

static void read_date(const cursor *at, int64_t *time)
{
    text_column *column = at->column;
    written_date date;
    if (!date_scan(at->cells[at->row], &date)) {
        skip_unreadable(at, "a date such as 2020-03-04 15:30:00+01:00");
        return;
    }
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

void text_column_convert(text_column *self, const span *cells, file_scan *scan,
                         const column_use *wanted)
{
    if (scan->options.decimal)
        self->ruled_out |= scan->options.decimal == DECIMAL_POINT ? READ_COMMA : READ_POINT;
    for (cursor at = {self, cells, scan, wanted, 0}; at.row < scan->rows; at.row++) {
        if (scan->fates[at.row] != ROW_KEPT)
            continue;
        if (wanted->type == AS_NUMBER)
            read_number(&at, &wanted->numbers[at.row]);
        else if (wanted->type == AS_TIME)
            read_time(&at, &wanted->times[at.row]);
        else if (identity_is_missing(cells[at.row]))
            scan->fates[at.row] = ROW_MISSING;
        else
            wanted->identities[at.row] = cell_identity(cells[at.row]);
    }
}
