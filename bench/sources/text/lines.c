#include "sources/text/lines.h"

#include <inttypes.h>

enum {
    READ_BYTES = 1 << 17,
    INSPECTED_BYTES = 512
};

static bool check_is_text(span start, failure *why)
{
    static const struct {
        const char *magic, *cause;
    } others[] = {
        {"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
        {"\x89HDF", "it is binary HDF5, not a table; set format (--format) to hdf5"},
        {"\xd4\xc3\xb2\xa1", "it is a binary capture, not a table; set format (--format) to pcap"},
        {"\x4d\x3c\xb2\xa1", "it is a binary capture, not a table; set format (--format) to pcap"},
        {"\xa1\xb2", "it is a binary capture, not a table; set format (--format) to pcap"},
        {"\n\r\r\n", "it is a binary capture, not a table; set format (--format) to pcap"},
    };
    if (span_length(start) > INSPECTED_BYTES)
        start.end = start.start + INSPECTED_BYTES;
    size_t controls = 0;
    for (const char *at = start.start; at < start.end; at++)
        controls += (unsigned char)*at < ' ' && (!*at || !strchr("\t\n\r\f\x1a\x1b", *at));
    /* One stray byte is the fault of its line. */
    if (controls <= 1)
        return true;
    for (size_t i = 0; i < LENGTH(others); i++)
        if (span_take(&start, others[i].magic))
            return fail(why, "%s", others[i].cause);
    return fail(why, "it is binary data or UTF-16, not a table in UTF-8");
}

static const char *after_last_line_end(const char *start, const char *end)
{
    while (end > start && end[-1] != '\n' && end[-1] != '\r')
        end--;
    return end;
}

/* Reads once, and grows `unread` by the lines that this completes. */
static bool read_more(line_window *self, failure *why)
{
    char *fresh = self->bytes + (self->unread.end - self->bytes) + self->unfinished;
    size_t room = (size_t)(self->bytes + MAX_TEXT_BYTES - 1 - fresh), count;
    if (self->unfinished > MAX_LINE_BYTES || !room)
        return fail(why, "a line after line %" PRIu64 " is longer than the limit of %d bytes",
                    self->taken, MAX_LINE_BYTES);
    if (!input_read(self->input, fresh, room < READ_BYTES ? room : READ_BYTES, &count, why))
        return false;
    self->ended = count == 0;
    if (!self->taken && fresh - self->bytes < INSPECTED_BYTES &&
        !check_is_text((span){self->bytes, fresh + count}, why))
        return false;
    if (self->ended && self->unfinished)
        fresh[count++] = '\n';
    else if (count && self->after_return && *fresh == '\n')
        memmove(fresh, fresh + 1, --count);
    self->after_return = count && fresh[count - 1] == '\r';

    const char *whole = after_last_line_end(fresh, fresh + count);
    if (whole > fresh)
        self->unread.end = whole;
    self->unfinished = (size_t)(fresh + count - self->unread.end);
    return true;
}

bool lines_extend(line_window *self, failure *why)
{
    size_t held = 0;
    bool first = !self->bytes;
    if (first) {
        self->bytes = memory_resize(NULL, MAX_TEXT_BYTES, 1);
    } else {
        held = span_length(self->unread);
        memmove(self->bytes, self->unread.start, held + self->unfinished);
    }
    self->unread = (span){self->bytes, self->bytes + held};
    while (span_length(self->unread) == held && !self->ended)
        if (!read_more(self, why))
            return false;
    if (first)
        span_take(&self->unread, BYTE_ORDER_MARK);
    return true;
}
