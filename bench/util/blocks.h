/* In a saved form, a block is some bytes after their number as a varint. */
#ifndef BENCH_UTIL_BLOCKS_H
#define BENCH_UTIL_BLOCKS_H

#include "internal/bytes.h"
#include "util/span.h"
#include "util/text.h"

static inline void block_write(weir_writer *writer, const void *bytes, size_t length)
{
    weir_write_varint(writer, length);
    weir_write_bytes(writer, bytes, length);
}

static inline void block_write_text(weir_writer *writer, const char *string)
{
    block_write(writer, string, strlen(string));
}

/* It points into the reader's bytes, and is empty once the reader has failed. */
static inline span block_read(weir_reader *reader)
{
    size_t length = weir_read_count(reader, 1);
    const char *start = (const char *)weir_read_bytes(reader, length);
    return start ? (span){start, start + length} : span_of("");
}

/* A new string, to free(). */
static inline char *block_read_text(weir_reader *reader)
{
    span bytes = block_read(reader);
    char *string = memory_new(span_length(bytes) + 1, 1);
    return memcpy(string, bytes.start, span_length(bytes));
}

#endif
