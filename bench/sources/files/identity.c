#include "sources/files/identity.h"

#include <arpa/inet.h>
#include <math.h>
#include <xxhash.h>

/* A whole number is its own two's complement, which -k shares with 2^64 - k. Data hold both only at
 * the ends of the two ranges, where -1, 2^64 - 1 and -2^63 serve as markers. So the greatest 2^32
 * unsigned numbers and the least 2^32 signed ones are hashed, and every other key stays as saved
 * sketches have it. */
uint64_t whole_identity(bool negative, uint64_t size)
{
    const uint64_t end = UINT64_C(1) << 32;
    if (size > (negative ? (UINT64_C(1) << 63) - end : UINT64_MAX - end))
        return XXH3_64bits_withSeed(&size, sizeof size, 1 + (uint64_t)negative);
    return negative ? -size : size;
}

uint64_t real_identity(double cell)
{
    return fabs(cell) < 0x1p63 && cell == trunc(cell)
               ? whole_identity(cell < 0, (uint64_t)fabs(cell))
               : XXH3_64bits(&cell, sizeof cell);
}

uint64_t address_identity(const uint8_t *bytes, size_t length)
{
    if (length != 4)
        return XXH3_64bits(bytes, length);
    return (uint64_t)bytes[0] << 24 | (uint64_t)bytes[1] << 16 | (uint64_t)bytes[2] << 8 | bytes[3];
}

/* Returns its length in bytes, or 0 if the cell is no address. */
static size_t read_address(span cell, uint8_t address[16])
{
    char spelling[INET6_ADDRSTRLEN];
    size_t length = span_length(cell);
    bool is_ipv6 = memchr(cell.start, ':', length);
    if (length >= sizeof spelling || !(is_ipv6 || span_at_digit(cell)))
        return 0;
    memcpy(spelling, cell.start, length);
    spelling[length] = '\0';
    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, spelling, address) != 1)
        return 0;
    return is_ipv6 ? 16 : 4;
}

bool cell_is_address(span cell, uint64_t *identity)
{
    uint8_t address[16];
    size_t length = read_address(cell, address);
    if (length)
        *identity = address_identity(address, length);
    return length;
}

/* 12 and 12.0 are one key, but 012 is another: leading zeros mark a code. */
static inline bool read_whole(span cell, bool *negative, uint64_t *size)
{
    *negative = span_take(&cell, "-");
    const char *first = cell.start;
    uint64_t whole = 0;
    bool overflow = false;
    for (; span_at_digit(cell); cell.start++) {
        overflow |= __builtin_mul_overflow(whole, 10, &whole);
        overflow |= __builtin_add_overflow(whole, *cell.start - '0', &whole);
    }
    *size = whole;
    return cell.start > first && !overflow && (*first != '0' || cell.start == first + 1) &&
           (!span_length(cell) || span_is(cell, ".0"));
}

uint64_t cell_identity(span cell)
{
    bool negative;
    uint64_t found;
    if (read_whole(cell, &negative, &found))
        return whole_identity(negative, found);
    return cell_is_address(cell, &found) ? found : XXH3_64bits(cell.start, span_length(cell));
}

void address_spell(const uint8_t *bytes, size_t length, text *name)
{
    char spelling[INET6_ADDRSTRLEN];
    text_add(name, inet_ntop(length == 4 ? AF_INET : AF_INET6, bytes, spelling, sizeof spelling));
}

void cell_spell(span cell, text *name)
{
    bool negative;
    uint64_t size;
    uint8_t address[16];
    size_t length = read_address(cell, address);
    if (length)
        address_spell(address, length, name);
    else if (read_whole(cell, &negative, &size))
        text_printf(name, "%s%llu", negative && size ? "-" : "", (unsigned long long)size);
    else
        text_add_bytes(name, cell.start, span_length(cell));
}
