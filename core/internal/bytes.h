/* Saved forms: little-endian fields, and a sealed envelope around them.
 *
 * Neither side reports each field. A writer counts on past its capacity, and a reader that runs out
 * or meets a broken rule sets `failed` and yields zeros from then on. */
#ifndef WEIR_INTERNAL_BYTES_H
#define WEIR_INTERNAL_BYTES_H

#include <weir/base.h>

typedef struct {
    unsigned char *buffer; /* NULL to measure */
    size_t capacity;
    size_t length;
} weir_writer;

void weir_write_bytes(weir_writer *writer, const void *bytes, size_t count);
void weir_write_u64(weir_writer *writer, uint64_t value);
void weir_write_real(weir_writer *writer, double value);
/* Seven bits a byte, lowest first, so that small numbers are short. */
void weir_write_varint(weir_writer *writer, uint64_t value);

typedef struct {
    const unsigned char *next;
    size_t left;
    bool failed;
} weir_reader;

/* NULL on failure. */
const unsigned char *weir_read_bytes(weir_reader *reader, size_t count);
uint64_t weir_read_u64(weir_reader *reader);
double weir_read_real(weir_reader *reader);
uint64_t weir_read_varint(weir_reader *reader);
/* A varint that counts items of at least `item_bytes` each. It fails if so many cannot follow,
 * which makes it safe to allocate by. */
size_t weir_read_count(weir_reader *reader, size_t item_bytes);

/* Fails the reader unless `holds`. Returns whether the reader is still good. */
static inline bool weir_read_require(weir_reader *reader, bool holds)
{
    if (!holds)
        *reader = (weir_reader){.failed = true};
    return !reader->failed;
}

/* The envelope: 8 bytes of magic, u64 version, u64 total length, the content, u64 checksum. */
typedef struct {
    const char *magic;
    uint64_t version; /* written, and the newest that is read */
    const char *what; /* for messages, as in "saved sketch" */
} weir_envelope;

/* Starts an empty writer. */
void weir_envelope_begin(const weir_envelope *envelope, weir_writer *writer);
/* Fails with WEIR_ERROR_LIMIT if there is a buffer and it is too small. */
WEIR_MUST_USE weir_status weir_envelope_end(weir_writer *writer, weir_error *error);
/* Checks all of it, and points `content` inside. */
WEIR_MUST_USE weir_status weir_envelope_open(const weir_envelope *envelope, const void *saved,
                                             size_t length, weir_reader *content,
                                             weir_error *error);
/* Rewrites the length and the checksum to fit; tests use it to get bad content past them. */
void weir_envelope_seal(void *saved, size_t length);

#endif
