/* The first byte picks the link type, and the next two are the length on the wire. */
#include "sources/files/packet.h"
#include "tests/fuzz/fuzz.h"

#include <pcap/dlt.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const int links[] = {
        DLT_EN10MB, DLT_LINUX_SLL, DLT_LINUX_SLL2, DLT_NULL, DLT_RAW,
        DLT_PPP,    DLT_PPP_ETHER, DLT_C_HDLC,     DLT_FDDI, DLT_IEEE802_11_RADIO,
        DLT_PFLOG,  DLT_NFLOG};
    packet found;
    if (count < 3)
        return 0;
    packet_decode(links[bytes[0] % (sizeof links / sizeof *links)], bytes + 3, count - 3,
                  (size_t)bytes[1] << 8 | bytes[2], &found);
    require(found.cells[PACKET_BYTES] <= found.cells[PACKET_IP_LENGTH]);
    return 0;
}
