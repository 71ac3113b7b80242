/* Finds the IP packet within a captured frame. */
#ifndef BENCH_SOURCES_FILES_LINKS_H
#define BENCH_SOURCES_FILES_LINKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is left of a captured frame. */
typedef struct {
    const uint8_t *bytes;
    size_t captured;
    size_t length; /* as it was sent */
} wire_bytes;

static inline unsigned read_16(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

/* False if the capture ends before that many bytes. */
static inline bool wire_skip(wire_bytes *rest, size_t count)
{
    size_t present = count < rest->captured ? count : rest->captured;
    rest->bytes += present;
    rest->captured -= present;
    rest->length -= count < rest->length ? count : rest->length;
    return present == count;
}

/* 4 or 6, by the first byte; else 0. */
int wire_ip_version(wire_bytes *rest);

/* Link types are libpcap's DLT_ values. */
bool link_is_known(int link_type);

/* Steps over all that comes before the IP header. Returns the version that it announces, or 0. */
int link_unwrap(int link_type, wire_bytes *rest);

#endif
