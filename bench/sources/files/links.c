/* Each function steps over one header, and returns the IP version that it finds below, or 0. The
 * layouts are those of tcpdump.org's list of link-layer header types. */
#include "sources/files/links.h"

#include "util/failure.h"

#include <pcap/dlt.h>
#include <string.h>

enum {
    MAX_802_3_LENGTH = 1500, /* a greater number in its place is an EtherType */
    ETHERTYPE_IPV4 = 0x0800,
    ETHERTYPE_IPV6 = 0x86dd,
    ETHERTYPE_MPLS = 0x8847,
    ETHERTYPE_MPLS_MULTICAST = 0x8848,
    ETHERTYPE_PPPOE = 0x8864,
    ETHERTYPE_JUMBO_LLC = 0x8870,
    PPP_IPV4 = 0x21,
    PPP_IPV6 = 0x57,
    PPP_MPLS = 0x281,
    NFLOG_PAYLOAD = 9
};

/* Tags that end with the next EtherType, and their lengths up to and with it. */
static const struct {
    unsigned type;
    size_t length;
} tags[] = {
    {0x8100, 4},  /* 802.1Q, a VLAN */
    {0x88a8, 4},  /* 802.1ad, a provider's VLAN */
    {0x9100, 4},  /* the same, from before the standard */
    {0x88e7, 18}, /* 802.1ah, a provider's backbone */
    {0x893f, 8},  /* 802.1BR, a port extender */
    {0x8926, 6},  /* VN-Tag */
};

int wire_ip_version(wire_bytes *rest)
{
    int version = rest->captured ? rest->bytes[0] >> 4 : 0;
    return version == 4 || version == 6 ? version : 0;
}

static int below_mpls(wire_bytes *rest)
{
    while (wire_skip(rest, 4))
        if (rest->bytes[-2] & 1) /* the bottom of the stack */
            return wire_ip_version(rest);
    return 0;
}

/* The address and control bytes may be left out, and a protocol below 256 cut to one odd byte. */
static int below_ppp(wire_bytes *rest)
{
    if (rest->captured >= 2 && read_16(rest->bytes) == 0xff03)
        wire_skip(rest, 2);
    bool is_short = rest->captured && rest->bytes[0] & 1;
    if (!wire_skip(rest, is_short ? 1 : 2))
        return 0;
    unsigned protocol = is_short ? rest->bytes[-1] : read_16(rest->bytes - 2);
    if (protocol == PPP_MPLS)
        return below_mpls(rest);
    return protocol == PPP_IPV4 ? 4 : protocol == PPP_IPV6 ? 6 : 0;
}

static int below_pppoe(wire_bytes *rest)
{
    return wire_skip(rest, 6) ? below_ppp(rest) : 0;
}

/* 802.2 LLC carries IPv4 by its own number, or any EtherType by SNAP. Returns 0 for all else. */
static unsigned take_llc(wire_bytes *rest)
{
    if (rest->captured >= 3 && memcmp(rest->bytes, "\x06\x06\x03", 3) == 0)
        return wire_skip(rest, 3) ? ETHERTYPE_IPV4 : 0;
    /* The organisation is 0 by RFC 1042, or 0xf8 by 802.1H. */
    bool is_snap = rest->captured >= 8 && memcmp(rest->bytes, "\xaa\xaa\x03\0\0", 5) == 0 &&
                   (rest->bytes[5] == 0 || rest->bytes[5] == 0xf8);
    return is_snap && wire_skip(rest, 8) ? read_16(rest->bytes - 2) : 0;
}

static size_t tag_length(unsigned type)
{
    for (size_t i = 0; i < LENGTH(tags); i++)
        if (tags[i].type == type)
            return tags[i].length;
    return 0;
}

static int below_ethertype(wire_bytes *rest, unsigned type)
{
    while (type != ETHERTYPE_IPV4 && type != ETHERTYPE_IPV6) {
        if (type == ETHERTYPE_PPPOE)
            return below_pppoe(rest);
        if (type == ETHERTYPE_MPLS || type == ETHERTYPE_MPLS_MULTICAST)
            return below_mpls(rest);
        if (type <= MAX_802_3_LENGTH || type == ETHERTYPE_JUMBO_LLC)
            type = take_llc(rest);
        else if (tag_length(type) && wire_skip(rest, tag_length(type)))
            type = read_16(rest->bytes - 2);
        else
            return 0;
        if (!type)
            return 0;
    }
    return type == ETHERTYPE_IPV4 ? 4 : 6;
}

static int below_typed_header(wire_bytes *rest, size_t length, size_t type_at)
{
    const uint8_t *header = rest->bytes;
    return wire_skip(rest, length) ? below_ethertype(rest, read_16(header + type_at)) : 0;
}

static int below_ethernet(wire_bytes *rest)
{
    return below_typed_header(rest, 14, 12);
}

static int below_linux_cooked(wire_bytes *rest)
{
    return below_typed_header(rest, 16, 14);
}

static int below_linux_cooked_2(wire_bytes *rest)
{
    return below_typed_header(rest, 20, 0);
}

static int below_cisco_hdlc(wire_bytes *rest)
{
    return below_typed_header(rest, 4, 2);
}

/* Either may stand in a capture of a serial link, and Cisco's addresses are not PPP's 0xff. */
static int below_serial(wire_bytes *rest)
{
    bool is_cisco = rest->captured && (rest->bytes[0] == 0x0f || rest->bytes[0] == 0x8f);
    return is_cisco ? below_cisco_hdlc(rest) : below_ppp(rest);
}

static int below_llc(wire_bytes *rest)
{
    unsigned type = take_llc(rest);
    return type ? below_ethertype(rest, type) : 0;
}

static int below_fddi(wire_bytes *rest)
{
    return wire_skip(rest, 13) ? below_llc(rest) : 0;
}

/* Each system numbers IPv6 its own way. */
static int version_of_family(int family)
{
    return family == 2                                                                    ? 4
           : family == 10 || family == 23 || family == 24 || family == 28 || family == 30 ? 6
                                                                                          : 0;
}

/* The family is in the capturing host's byte order. */
static int below_loopback(wire_bytes *rest)
{
    return wire_skip(rest, 4) ? version_of_family(rest->bytes[-4] | rest->bytes[-1]) : 0;
}

static size_t round_to_4(size_t length)
{
    return (length + 3) / 4 * 4;
}

static int below_pflog(wire_bytes *rest)
{
    const uint8_t *header = rest->bytes;
    return rest->captured >= 2 && wire_skip(rest, round_to_4(header[0]))
               ? version_of_family(header[1])
               : 0;
}

/* Attributes follow the header, with lengths and types that libpcap puts in this host's order. */
static int below_nflog(wire_bytes *rest)
{
    const uint8_t *header = rest->bytes;
    for (bool more = wire_skip(rest, 4); more && rest->captured >= 4;) {
        uint16_t length_and_type[2];
        memcpy(length_and_type, rest->bytes, 4);
        if (length_and_type[1] == NFLOG_PAYLOAD)
            return wire_skip(rest, 4) ? version_of_family(header[0]) : 0;
        more = length_and_type[0] >= 4 && wire_skip(rest, round_to_4(length_and_type[0]));
    }
    return 0;
}

/* Only data frames that are not encrypted show their packet. */
static int below_wifi(wire_bytes *rest)
{
    if (rest->captured < 2)
        return 0;
    unsigned kind = rest->bytes[0], flags = rest->bytes[1];
    bool is_data = (kind & 0x4f) == 0x08, has_qos = kind & 0x80;
    bool is_encrypted = flags & 0x40, has_four_addresses = (flags & 3) == 3;
    bool has_ht_control = has_qos && flags & 0x80;
    size_t length = 24 + 6U * has_four_addresses + 2U * has_qos + 4U * has_ht_control;
    if (!is_data || is_encrypted || !wire_skip(rest, length))
        return 0;
    /* Some drivers pad the header to four bytes. */
    if (length % 4 && rest->captured >= 4 && read_16(rest->bytes) != 0xaaaa &&
        read_16(rest->bytes + 2) == 0xaaaa)
        wire_skip(rest, 2);
    return below_llc(rest);
}

static int below_radiotap(wire_bytes *rest)
{
    return rest->captured >= 4 && wire_skip(rest, rest->bytes[2] | (size_t)rest->bytes[3] << 8)
               ? below_wifi(rest)
               : 0;
}

typedef int unwrapper(wire_bytes *rest);

static unwrapper *unwrapper_of(int link_type)
{
    static const struct {
        int type;
        unwrapper *unwrap;
    } links[] = {
        {DLT_EN10MB, below_ethernet},
        {DLT_RAW, wire_ip_version},
        {DLT_IPV4, wire_ip_version},
        {DLT_IPV6, wire_ip_version},
        {DLT_LINUX_SLL, below_linux_cooked},
        {DLT_LINUX_SLL2, below_linux_cooked_2},
        {DLT_NULL, below_loopback},
        {DLT_LOOP, below_loopback},
        {DLT_PPP, below_serial},
        {DLT_PPP_SERIAL, below_serial},
        {DLT_PPP_ETHER, below_pppoe},
        {DLT_C_HDLC, below_cisco_hdlc},
        {DLT_ATM_RFC1483, below_llc},
        {DLT_FDDI, below_fddi},
        {DLT_IEEE802_11, below_wifi},
        {DLT_IEEE802_11_RADIO, below_radiotap},
        {DLT_PFLOG, below_pflog},
        {DLT_NFLOG, below_nflog},
    };
    for (size_t i = 0; i < LENGTH(links); i++)
        if (links[i].type == link_type)
            return links[i].unwrap;
    return NULL;
}

bool link_is_known(int link_type)
{
    return unwrapper_of(link_type);
}

int link_unwrap(int link_type, wire_bytes *rest)
{
    unwrapper *unwrap = unwrapper_of(link_type);
    return unwrap ? unwrap(rest) : 0;
}
