#include "internal/bytes.h"

#include "base/error.h"
#include "internal/hash.h"

#include <inttypes.h>
#include <string.h>

enum {
    WORD = 8,
    LENGTH_AT = 2 * WORD,
    HEAD_BYTES = 3 * WORD,
    ENVELOPE_BYTES = HEAD_BYTES + WORD
};

static void put_word(unsigned char *bytes, uint64_t value)
{
    for (int i = 0; i < WORD; i++)
        bytes[i] = (unsigned char)(value >> 8 * i);
}

static uint64_t get_word(const unsigned char *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

void weir_write_bytes(weir_writer *writer, const void *bytes, size_t count)
{
    if (writer->buffer && count && writer->length + count <= writer->capacity)
        memcpy(writer->buffer + writer->length, bytes, count);
    writer->length += count;
}

void weir_write_u64(weir_writer *writer, uint64_t value)
{
    unsigned char bytes[WORD];
    put_word(bytes, value);
    weir_write_bytes(writer, bytes, WORD);
}

void weir_write_real(weir_writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, WORD);
    weir_write_u64(writer, bits);
}

void weir_write_varint(weir_writer *writer, uint64_t value)
{
    unsigned char bytes[10];
    size_t count = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[count++] = (unsigned char)(value | 0x80);
    bytes[count++] = (unsigned char)value;
    weir_write_bytes(writer, bytes, count);
}

const unsigned char *weir_read_bytes(weir_reader *reader, size_t count)
{
    if (!weir_read_require(reader, count <= reader->left))
        return NULL;
    reader->next += count;
    reader->left -= count;
    return reader->next - count;
}

uint64_t weir_read_u64(weir_reader *reader)
{
    const unsigned char *bytes = weir_read_bytes(reader, WORD);
    return bytes ? get_word(bytes, WORD) : 0;
}

double weir_read_real(weir_reader *reader)
{
    uint64_t bits = weir_read_u64(reader);
    double value;
    memcpy(&value, &bits, WORD);
    return value;
}

uint64_t weir_read_varint(weir_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        const unsigned char *byte = weir_read_bytes(reader, 1);
        if (!byte || !weir_read_require(reader, shift < 63 || *byte <= 1))
            return 0;
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return value;
    }
}

size_t weir_read_count(weir_reader *reader, size_t item_bytes)
{
    uint64_t count = weir_read_varint(reader);
    return weir_read_require(reader, count <= reader->left / item_bytes) ? (size_t)count : 0;
}

/* Each step is a bijection of the sum, so damage within one word is always caught. */
static uint64_t checksum(const unsigned char *bytes, size_t count)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < count; at += WORD) {
        uint64_t word = get_word(bytes + at, count - at < WORD ? count - at : WORD);
        sum = weir_mix(sum + WEIR_GOLDEN_GAMMA + word);
    }
    return sum;
}

void weir_envelope_begin(const weir_envelope *envelope, weir_writer *writer)
{
    weir_write_bytes(writer, envelope->magic, WORD);
    weir_write_u64(writer, envelope->version);
    weir_write_u64(writer, 0);
}

void weir_envelope_seal(void *saved, size_t length)
{
    unsigned char *bytes = saved;
    if (length < ENVELOPE_BYTES)
        return;
    put_word(bytes + LENGTH_AT, length);
    put_word(bytes + length - WORD, checksum(bytes, length - WORD));
}

weir_status weir_envelope_end(weir_writer *writer, weir_error *error)
{
    weir_write_u64(writer, 0);
    if (!writer->buffer)
        return WEIR_OK;
    if (writer->length > writer->capacity)
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT, "the buffer has %zu bytes; saving needs %zu",
                         writer->capacity, writer->length);
    weir_envelope_seal(writer->buffer, writer->length);
    return WEIR_OK;
}

weir_status weir_envelope_open(const weir_envelope *envelope, const void *saved, size_t length,
                               weir_reader *content, weir_error *error)
{
    const unsigned char *bytes = saved;
    const char *what = envelope->what;
    if (!length || memcmp(bytes, envelope->magic, length < WORD ? length : WORD) != 0)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT, "not a %s", what);
    if (length < ENVELOPE_BYTES)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT, "the %s is cut short at %zu bytes", what,
                         length);
    uint64_t version = get_word(bytes + WORD, WORD), stated = get_word(bytes + LENGTH_AT, WORD);
    if (version < 1 || version > envelope->version)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                         "the %s has format version %" PRIu64 "; this release reads 1 to %" PRIu64,
                         what, version, envelope->version);
    if (stated != length)
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT,
                         "the %s is %s: it has %zu bytes and states %" PRIu64, what,
                         stated > length ? "cut short" : "too long", length, stated);
    if (get_word(bytes + length - WORD, WORD) != checksum(bytes, length - WORD))
        return WEIR_FAIL(error, WEIR_ERROR_CORRUPT, "the %s is damaged: its checksum is wrong",
                         what);
    *content = (weir_reader){.next = bytes + HEAD_BYTES, .left = length - ENVELOPE_BYTES};
    return WEIR_OK;
}
