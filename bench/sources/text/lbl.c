/* The Internet Traffic Archive's sanitised traces (Paxson and Floyd, 1995). In a .tcp file the
 * first time is absolute, and the others are offsets from its whole seconds. */
#include "sources/text/table.h"

#include <stdlib.h>

enum {
    ABSOLUTE_DIGITS = 9 /* in the whole seconds of any date since 1973, and of no offset */
};

typedef struct {
    text_table *table;
    int64_t origin;
    int64_t origins[BLOCK_ROWS]; /* what to add to each row's time, in seconds */
} lbl_trace;

static void *open_lbl(file_scan *scan, failure *why)
{
    static const char *const names[] = {"time", "src", "dst", "src_port", "dst_port", "bytes"};
    scan->options.delimiter = DELIMITER_SPACE;
    scan->options.header = HEADER_FALSE;
    scan->options.decimal = DECIMAL_POINT;
    scan->options.time_unit = TIME_UNIT_S;
    text_table *table = text_table_open(scan, names, LENGTH(names), why);
    if (!table)
        return NULL;
    lbl_trace *self = memory_new(1, sizeof *self);
    self->table = table;
    return self;
}

/* Every row counts here, also one that `where` will drop: it may be the absolute one. */
static void find_origins(lbl_trace *self, const span *times, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        int64_t seconds = 0;
        int digits = 0;
        for (span rest = times[row]; span_at_digit(rest) && digits <= ABSOLUTE_DIGITS; digits++)
            seconds = seconds * 10 + (*rest.start++ - '0');
        if (digits >= ABSOLUTE_DIGITS)
            self->origin = seconds;
        self->origins[row] = digits >= ABSOLUTE_DIGITS ? 0 : self->origin;
    }
}

static void load_lbl(void *state, file_scan *scan)
{
    lbl_trace *self = state;
    text_table_load(self->table, scan);
    for (const column_use *wanted = scan->uses; wanted < scan->uses + scan->use_count; wanted++)
        if (wanted->column == 0) {
            find_origins(self, text_block_cells((text_block *)self->table, scan, wanted),
                         scan->rows);
            break;
        }
}

static void convert_lbl(void *state, file_scan *scan, column_use *wanted)
{
    lbl_trace *self = state;
    text_block_convert(self->table, scan, wanted);
    wanted->has_dates |= wanted->column == 0 && self->origin;
    for (size_t row = 0; wanted->column == 0 && row < scan->rows; row++) {
        if (scan->fates[row] != ROW_KEPT)
            continue;
        if (wanted->type == AS_NUMBER)
            wanted->numbers[row] += (double)self->origins[row];
        else if (wanted->type == AS_TIME &&
                 __builtin_add_overflow(wanted->times[row], (__int128)self->origins[row] * SECOND,
                                        &wanted->times[row]))
            scan_reject(scan, row, "the time is over 292 years from time 0");
    }
}

static void spell_lbl(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                      text *name)
{
    text_block_spell(((lbl_trace *)state)->table, scan, wanted, row, name);
}

static void close_lbl(void *state)
{
    text_table_close(((lbl_trace *)state)->table);
    free(state);
}

const file_format lbl_format = {
    .descriptor = {.name = "lbl",
                   .help = "an Internet Traffic Archive trace (.tcp), with columns time, src, dst, "
                           "src_port, dst_port and bytes"},
    .extensions = (const char *const[]){".tcp", NULL},
    .open = open_lbl,
    .load = load_lbl,
    .convert = convert_lbl,
    .spell = spell_lbl,
    .close = close_lbl,
};
