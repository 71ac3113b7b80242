/* Packet captures, by libpcap. A row is an IP packet. */
#include "sources/files/format.h"
#include "sources/files/identity.h"
#include "sources/files/links.h"
#include "sources/files/packet.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const column_names[PACKET_COLUMNS] = {
    [PACKET_TIME] = "time",         [PACKET_SRC] = "src",
    [PACKET_DST] = "dst",           [PACKET_SRC_PORT] = "src_port",
    [PACKET_DST_PORT] = "dst_port", [PACKET_BYTES] = "bytes",
    [PACKET_LENGTH] = "length",     [PACKET_IP_LENGTH] = "ip_length",
    [PACKET_PROTOCOL] = "protocol",
};

typedef struct {
    byte_input *input;
    failure input_failure; /* libpcap would report only an errno */
    pcap_t *handle;
    packet packets[BLOCK_ROWS];
} capture;

static ssize_t read_input(void *context, char *bytes, size_t capacity)
{
    capture *self = context;
    size_t count;
    if (input_read(self->input, bytes, capacity, &count, &self->input_failure))
        return (ssize_t)count;
    errno = EIO;
    return -1;
}

static bool explain(const capture *self, const char *libpcap_says, failure *why)
{
    if (*self->input_failure.message)
        return fail(why, "%s", self->input_failure.message);
    if (strstr(libpcap_says, "different from the"))
        return fail(why,
                    "it mixes link types or snap lengths, which libpcap cannot read (%s); "
                    "convert it by editcap -F pcap IN OUT, or if the link types differ, take one "
                    "interface at a time by tshark -r IN -Y frame.interface_id==0 -F pcap -w OUT",
                    libpcap_says);
    return fail(why, "it is not a whole pcap or pcapng capture: %s", libpcap_says);
}

static bool start(capture *self, failure *why)
{
    FILE *stream = fopencookie(self, "r", (cookie_io_functions_t){.read = read_input});
    if (!stream)
        memory_exhausted();
    char error[PCAP_ERRBUF_SIZE];
    self->handle =
        pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO, error);
    if (!self->handle) {
        fclose(stream);
        return explain(self, error, why);
    }
    int link_type = pcap_datalink(self->handle);
    return link_is_known(link_type) ||
           fail(why,
                "its link type is %s, and weir finds IP packets only in Ethernet, Wi-Fi, PPP, "
                "HDLC, ATM, FDDI, Linux cooked, raw IP, loopback and firewall captures",
                pcap_datalink_val_to_description_or_dlt(link_type));
}

static void close_pcap(void *state)
{
    capture *self = state;
    if (self->handle)
        pcap_close(self->handle);
    free(self);
}

static bool check_times(const file_scan *scan, failure *why)
{
    for (const column_use *wanted = scan->uses; wanted < scan->uses + scan->use_count; wanted++)
        if (wanted->type == AS_TIME && wanted->column != PACKET_TIME)
            return config_fail(why, wanted->node, "a capture's column %s holds no times",
                               wanted->name);
    return true;
}

static void *open_pcap(file_scan *scan, failure *why)
{
    if (!scan_find_columns(scan, column_names, PACKET_COLUMNS, why) || !check_times(scan, why))
        return NULL;
    capture *self = memory_new(1, sizeof *self);
    self->input = scan->input;
    if (start(self, why))
        return self;
    failure_set(why, "%s: %s", scan->name, why->message);
    close_pcap(self);
    return NULL;
}

static void add_packet(capture *self, file_scan *scan, const struct pcap_pkthdr *header,
                       const uint8_t *bytes)
{
    size_t row = scan->rows++;
    packet *found = &self->packets[row];
    packet_verdict verdict =
        packet_decode(pcap_datalink(self->handle), bytes, header->caplen, header->len, found);
    int64_t time;
    /* At this precision tv_usec holds nanoseconds. */
    if (!__builtin_add_overflow((__int128)header->ts.tv_sec * 1000000000, header->ts.tv_usec,
                                &time)) {
        found->cells[PACKET_TIME] = (uint64_t)time;
        found->known |= 1U << PACKET_TIME;
    }
    if (verdict == PACKET_NOT_IP)
        scan->fates[row] = ROW_NOT_IP;
    else if (verdict == PACKET_MALFORMED)
        scan_reject(scan, row, "its IP header is malformed");
}

static void load_pcap(void *state, file_scan *scan)
{
    capture *self = state;
    /* libpcap cannot say whether it would have to wait for another packet. */
    size_t limit = input_is_file(scan->input) ? BLOCK_ROWS : 1;
    for (scan->rows = 0; scan->rows < limit && !scan->failed;) {
        struct pcap_pkthdr *header;
        const uint8_t *bytes;
        int status = pcap_next_ex(self->handle, &header, &bytes);
        if (status == PCAP_ERROR_BREAK)
            return;
        if (status == 1) {
            add_packet(self, scan, header, bytes);
        } else {
            explain(self, pcap_geterr(self->handle), &scan->why);
            scan_fail(scan, scan->why.message);
        }
    }
}

static void convert_pcap(void *state, file_scan *scan, column_use *wanted)
{
    const capture *self = state;
    wanted->has_dates = wanted->column == PACKET_TIME;
    bool is_address = wanted->column == PACKET_SRC || wanted->column == PACKET_DST;
    for (size_t row = 0; row < scan->rows; row++) {
        const packet *found = &self->packets[row];
        uint64_t cell = found->cells[wanted->column];
        if (scan->fates[row] != ROW_KEPT)
            continue;
        if (!(found->known >> wanted->column & 1))
            scan->fates[row] = ROW_MISSING;
        else if (wanted->type != AS_NUMBER)
            wanted->identities[row] = cell;
        else if (is_address && found->is_ipv6)
            scan_reject(scan, row, "%s is an IPv6 address, not a number", wanted->name);
        else
            wanted->numbers[row] =
                wanted->column == PACKET_TIME ? (double)(int64_t)cell / 1e9 : (double)cell;
    }
}

static void spell_pcap(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                       text *name)
{
    (void)scan;
    const packet *found = &((const capture *)state)->packets[row];
    if (wanted->column == PACKET_SRC || wanted->column == PACKET_DST)
        address_spell(found->addresses[wanted->column == PACKET_DST], found->is_ipv6 ? 16 : 4,
                      name);
    else
        text_printf(name, "%" PRIu64, found->cells[wanted->column]);
}

static bool identify(void *state, const file_scan *scan, const column_use *tested,
                     const char *literal, uint64_t *identity, failure *why)
{
    (void)state;
    (void)scan;
    (void)tested;
    static const struct {
        const char *name;
        uint64_t number;
    } protocols[] = {{"icmp", IPPROTO_ICMP},
                     {"tcp", IPPROTO_TCP},
                     {"udp", IPPROTO_UDP},
                     {"icmpv6", IPPROTO_ICMPV6}};
    for (size_t i = 0; i < LENGTH(protocols); i++)
        if (strcasecmp(literal, protocols[i].name) == 0) {
            *identity = protocols[i].number;
            return true;
        }
    return cell_is_address(span_of(literal), identity) || parse_unsigned(literal, identity) ||
           fail(why, "no column of a pcap file can hold '%.60s'", literal);
}

const file_format pcap_format = {
    .descriptor =
        {.name = "pcap",
         .help = "the IP packets of a capture (.pcap, .pcapng, .cap), with columns time, src, dst, "
                 "src_port, dst_port, bytes, length, ip_length and protocol"},
    .extensions = (const char *const[]){".pcap", ".pcapng", ".cap", NULL},
    .row_noun = "packet",
    .open = open_pcap,
    .load = load_pcap,
    .convert = convert_pcap,
    .spell = spell_pcap,
    .identify = identify,
    .close = close_pcap,
};
