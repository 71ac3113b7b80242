#include "sources/files/packet.h"

#include "sources/files/identity.h"

#include <netinet/in.h>
#include <pcap/dlt.h>

#include <string.h>

enum {
    ETHERTYPE_IPV4 = 0x0800,
    ETHERTYPE_IPV6 = 0x86dd,
    ETHERTYPE_VLAN = 0x8100,
    ETHERTYPE_PROVIDER_VLAN = 0x88a8,
    ETHERTYPE_OLD_PROVIDER_VLAN = 0x9100,
    ETHERTYPE_MPLS = 0x8847,
    ETHERTYPE_PPPOE = 0x8864,
    PPP_IPV4 = 0x21,
    PPP_IPV6 = 0x57,
    IPV4_HEADER = 20,
    IPV6_HEADER = 40,
    TCP_HEADER = 20,
    UDP_HEADER = 8
};

/* What is left of a frame. */
typedef struct {
    const uint8_t *bytes;
    size_t captured;
    size_t length; /* as it was sent */
} frame;

typedef enum {
    NEXT_BY_ETHERTYPE,
    NEXT_BY_FAMILY,
    NEXT_BY_VERSION
} next_layer;

typedef struct {
    int type;
    next_layer next;
    size_t header_length, ethertype_at;
} link_layer;

static const link_layer links[] = {
    {DLT_EN10MB, NEXT_BY_ETHERTYPE, 14, 12},    {DLT_LINUX_SLL, NEXT_BY_ETHERTYPE, 16, 14},
    {DLT_LINUX_SLL2, NEXT_BY_ETHERTYPE, 20, 0}, {DLT_NULL, NEXT_BY_FAMILY, 4, 0},
    {DLT_LOOP, NEXT_BY_FAMILY, 4, 0},           {DLT_RAW, NEXT_BY_VERSION, 0, 0},
    {DLT_IPV4, NEXT_BY_VERSION, 0, 0},          {DLT_IPV6, NEXT_BY_VERSION, 0, 0},
};

static const link_layer *find_link(int type)
{
    for (size_t i = 0; i < LENGTH(links); i++)
        if (links[i].type == type)
            return &links[i];
    return NULL;
}

bool packet_link_is_known(int link_type)
{
    return find_link(link_type);
}

static unsigned read_16(const uint8_t *bytes)
{
    return (unsigned)bytes[0] << 8 | bytes[1];
}

static void skip(frame *rest, size_t count)
{
    size_t present = count < rest->captured ? count : rest->captured;
    rest->bytes += present;
    rest->captured -= present;
    rest->length -= count < rest->length ? count : rest->length;
}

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

/* These three return the IP version that follows, or 0. */
static int version_by_nibble(const frame *rest)
{
    int version = rest->captured ? rest->bytes[0] >> 4 : 0;
    return version == 4 || version == 6 ? version : 0;
}

/* The family is in the capturing host's byte order, and each system numbers IPv6 its own way. */
static int version_by_family(const uint8_t *bytes)
{
    int family = bytes[0] | bytes[3];
    return family == 2                                                                    ? 4
           : family == 10 || family == 23 || family == 24 || family == 28 || family == 30 ? 6
                                                                                          : 0;
}

static int version_by_ethertype(frame *rest, unsigned type)
{
    while ((type == ETHERTYPE_VLAN || type == ETHERTYPE_PROVIDER_VLAN ||
            type == ETHERTYPE_OLD_PROVIDER_VLAN) &&
           rest->captured >= 4) {
        type = read_16(rest->bytes + 2);
        skip(rest, 4);
    }
    if (type == ETHERTYPE_PPPOE && rest->captured >= 8) {
        unsigned protocol = read_16(rest->bytes + 6);
        skip(rest, 8);
        return protocol == PPP_IPV4 ? 4 : protocol == PPP_IPV6 ? 6 : 0;
    }
    while (type == ETHERTYPE_MPLS && rest->captured >= 4) {
        bool last_label = rest->bytes[2] & 1;
        skip(rest, 4);
        if (last_label)
            return version_by_nibble(rest);
    }
    return type == ETHERTYPE_IPV4 ? 4 : type == ETHERTYPE_IPV6 ? 6 : 0;
}

/* Only a datagram's first fragment has the transport header; the others are all payload. */
static void decode_transport(frame rest, unsigned protocol, bool later_fragment, packet *found)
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

static packet_verdict decode_ipv4(frame rest, packet *found)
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
    skip(&rest, header_length);
    decode_transport(rest, header[9], read_16(header + 6) & 0x1fff, found);
    return PACKET_IP;
}

static bool is_extension(unsigned next)
{
    return next == IPPROTO_HOPOPTS || next == IPPROTO_ROUTING || next == IPPROTO_FRAGMENT ||
           next == IPPROTO_DSTOPTS || next == IPPROTO_AH;
}

static packet_verdict decode_ipv6(frame rest, packet *found)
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
    skip(&rest, IPV6_HEADER);

    bool later_fragment = false;
    while (is_extension(next)) {
        if (rest.captured < 4 || later_fragment)
            return PACKET_IP;
        size_t units = rest.bytes[1];
        size_t length = next == IPPROTO_FRAGMENT ? 8
                        : next == IPPROTO_AH     ? (units + 2) * 4
                                                 : (units + 1) * 8;
        if (length > rest.length)
            return PACKET_IP;
        later_fragment = next == IPPROTO_FRAGMENT && read_16(rest.bytes + 2) >> 3;
        next = rest.bytes[0];
        skip(&rest, length);
    }
    decode_transport(rest, next, later_fragment, found);
    return PACKET_IP;
}

packet_verdict packet_decode(int link_type, const uint8_t *bytes, size_t captured,
                             size_t wire_length, packet *found)
{
    const link_layer *link = find_link(link_type);
    *found = (packet){0};
    set(found, PACKET_LENGTH, wire_length);
    if (!link || captured < link->header_length)
        return PACKET_NOT_IP;

    frame rest = {bytes, captured, wire_length};
    skip(&rest, link->header_length);
    int version = link->next == NEXT_BY_ETHERTYPE
                      ? version_by_ethertype(&rest, read_16(bytes + link->ethertype_at))
                  : link->next == NEXT_BY_FAMILY ? version_by_family(bytes)
                                                 : version_by_nibble(&rest);
    if (!version)
        return PACKET_NOT_IP;
    if (rest.captured && version_by_nibble(&rest) != version)
        return PACKET_MALFORMED;
    return version == 4 ? decode_ipv4(rest, found) : decode_ipv6(rest, found);
}
