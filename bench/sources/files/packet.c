#include "sources/files/packet.h"

#include "sources/files/identity.h"
#include "sources/files/links.h"

#include <netinet/in.h>
#include <string.h>

enum {
    IPV4_HEADER = 20,
    IPV6_HEADER = 40,
    TCP_HEADER = 20,
    UDP_HEADER = 8
};

static void set(packet *found, packet_column column, uint64_t value)
{
    found->cells[column] = value;
    found->known |= 1U << column;
}

static void set_addresses(packet *found, const uint8_t *both, size_t length)
{
    for (size_t i = 0; i < 2; i++) {
        memcpy(found->addresses[i], both + i * length, length);
        set(found, i ? PACKET_DST : PACKET_SRC, address_identity(both + i * length, length));
    }
}

/* Only a datagram's first fragment has the transport header; the others are all payload. */
static void decode_transport(wire_bytes rest, unsigned protocol, bool later_fragment, packet *found)
{
    set(found, PACKET_PROTOCOL, protocol);
    if (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP)
        return;
    if (later_fragment) {
        set(found, PACKET_BYTES, rest.length);
        return;
    }
    if (rest.captured >= 4 && rest.length >= 4) {
        set(found, PACKET_SRC_PORT, read_16(rest.bytes));
        set(found, PACKET_DST_PORT, read_16(rest.bytes + 2));
    }
    size_t header = UDP_HEADER;
    if (protocol == IPPROTO_TCP &&
        (rest.captured < 13 || (header = (size_t)(rest.bytes[12] >> 4) * 4) < TCP_HEADER))
        return;
    if (header <= rest.length)
        set(found, PACKET_BYTES, rest.length - header);
}

/* IPsec's authentication header is the one that IPv4 has too. */
static bool is_extension(unsigned next, bool is_ipv6)
{
    return next == IPPROTO_AH || (is_ipv6 && (next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING ||
                                              next == IPPROTO_FRAGMENT || next == IPPROTO_DSTOPTS));
}

/* Those that follow the IP header. A later fragment shows none of them. */
static void decode_headers(wire_bytes rest, unsigned next, bool later_fragment, packet *found)
{
    while (is_extension(next, found->is_ipv6)) {
        if (rest.captured < 4 || later_fragment)
            return;
        size_t units = rest.bytes[1];
        size_t length = next == IPPROTO_FRAGMENT ? 8
                        : next == IPPROTO_AH     ? (units + 2) * 4
                                                 : (units + 1) * 8;
        if (length > rest.length)
            return;
        later_fragment = next == IPPROTO_FRAGMENT && read_16(rest.bytes + 2) >> 3;
        next = rest.bytes[0];
        wire_skip(&rest, length);
    }
    decode_transport(rest, next, later_fragment, found);
}

static packet_verdict decode_ipv4(wire_bytes rest, packet *found)
{
    if (rest.captured < IPV4_HEADER)
        return rest.length < IPV4_HEADER ? PACKET_MALFORMED : PACKET_IP;
    const uint8_t *header = rest.bytes;
    size_t header_length = (size_t)(header[0] & 15) * 4;
    /* With segmentation offload the network card fills in the length, after the capture. */
    if (read_16(header + 2))
        rest.length = read_16(header + 2);
    if (header_length < IPV4_HEADER || rest.length < header_length)
        return PACKET_MALFORMED;
    set(found, PACKET_IP_LENGTH, rest.length);
    set_addresses(found, header + 12, 4);
    wire_skip(&rest, header_length);
    decode_headers(rest, header[9], read_16(header + 6) & 0x1fff, found);
    return PACKET_IP;
}

static packet_verdict decode_ipv6(wire_bytes rest, packet *found)
{
    found->is_ipv6 = true;
    if (rest.captured < IPV6_HEADER)
        return rest.length < IPV6_HEADER ? PACKET_MALFORMED : PACKET_IP;
    unsigned next = rest.bytes[6];
    /* Jumbograms and offloaded segments state no length. */
    if (read_16(rest.bytes + 4) || next == IPPROTO_NONE || rest.length < IPV6_HEADER)
        rest.length = IPV6_HEADER + read_16(rest.bytes + 4);
    set(found, PACKET_IP_LENGTH, rest.length);
    set_addresses(found, rest.bytes + 8, 16);
    wire_skip(&rest, IPV6_HEADER);

    decode_headers(rest, next, false, found);
    return PACKET_IP;
}

packet_verdict packet_decode(int link_type, const uint8_t *bytes, size_t captured,
                             size_t wire_length, packet *found)
{
    *found = (packet){0};
    set(found, PACKET_LENGTH, wire_length);
    wire_bytes rest = {bytes, captured, wire_length};
    int version = link_unwrap(link_type, &rest);
    if (!version)
        return PACKET_NOT_IP;
    if (rest.captured && wire_ip_version(&rest) != version)
        return PACKET_MALFORMED;
    return version == 4 ? decode_ipv4(rest, found) : decode_ipv6(rest, found);
}
