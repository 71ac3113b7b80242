/* Reads the link, IP and transport headers of a captured frame. */
#ifndef BENCH_SOURCES_FILES_PACKET_H
#define BENCH_SOURCES_FILES_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    PACKET_TIME,
    PACKET_SRC,
    PACKET_DST,
    PACKET_SRC_PORT,
    PACKET_DST_PORT,
    PACKET_BYTES,
    PACKET_LENGTH,
    PACKET_IP_LENGTH,
    PACKET_PROTOCOL,
    PACKET_COLUMNS
} packet_column;

typedef struct {
    uint64_t cells[PACKET_COLUMNS];
    unsigned known; /* a bit per column: a packet may lack a header, or be cut before it */
    bool is_ipv6;   /* so its addresses are hashed in `cells` */
    uint8_t addresses[2][16];
} packet;

typedef enum {
    PACKET_IP,
    PACKET_NOT_IP,
    PACKET_MALFORMED
} packet_verdict;

/* `link_type` is libpcap's. Sets every column but the time. Sizes come from the headers and
 * `wire_length`, never from `captured`. */
packet_verdict packet_decode(int link_type, const uint8_t *bytes, size_t captured,
                             size_t wire_length, packet *found);

#endif
