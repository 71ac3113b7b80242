#include "sources/files/packet.h"
#include "tests/reading.h"
#include "util/files.h"

#include <pcap/pcap.h>
#include <string.h>

#define ETHERNET "000000000001 000000000002 "
#define FROM_TO "0a000001 0a000002 "
#define FROM_TO_6 "20010db8000000000000000000000001 20010db8000000000000000000000002 "
#define TCP_OF_32 "0050 1f90 00000000 00000000 80"
#define UDP "0050 1f90 "
#define UDP_OF_100 "45000064 00000000 40110000" FROM_TO UDP "0050 0000"
#define SNAP "aaaa03 000000 0800"
#define WIFI_ADDRESSES "0000" ETHERNET "000000000003 0000"

enum {
    NONE = -1
};

/* Each is 1600 bytes on the wire, and cut short. */
static const struct {
    int link;
    const char *hex;
    int ip_length, protocol, src_port, bytes;
} frames[] = {
    {DLT_EN10MB, ETHERNET "0800 450005dc 00004000 40060000" FROM_TO TCP_OF_32, 1500, 6, 80, 1448},
    {DLT_EN10MB, ETHERNET "88a8 0001 8100 0002 0800 45000064 00000000 40110000" FROM_TO UDP, 100,
     17, 80, 72},
    {DLT_EN10MB, ETHERNET "8847 00000040 00000140 45000064 00000000 40010000" FROM_TO, 100, 1, NONE,
     NONE},
    {DLT_EN10MB, ETHERNET "8864 110000010066 0021 45000064 00000000 40110000" FROM_TO, 100, 17,
     NONE, 72},
    /* Options; cut before the data offset; offloaded; a first fragment; a later one. */
    {DLT_RAW, "46000064 00000000 40060000" FROM_TO "01010101" TCP_OF_32, 100, 6, 80, 44},
    {DLT_RAW, "45000064 00000000 40060000" FROM_TO UDP, 100, 6, 80, NONE},
    {DLT_RAW, "45000000 00000000 40060000" FROM_TO TCP_OF_32, 1600, 6, 80, 1548},
    {DLT_RAW, "450005dc 00002000 40110000" FROM_TO UDP "0fa0", 1500, 17, 80, 1472},
    {DLT_RAW, "450005dc 000000b9 40110000" FROM_TO UDP, 1500, 17, NONE, 1480},
    {DLT_RAW, "450005dc", NONE, NONE, NONE, NONE},
    {DLT_NULL, "1e000000 60000000 0064 0040" FROM_TO_6 "2c00000000000000 1100000100000000" UDP, 140,
     17, 80, 76},
    {DLT_LOOP, "00000018 60000000 0064 2c40" FROM_TO_6 "060005c800000000", 140, 6, NONE, 92},
    {DLT_LINUX_SLL, "0000 0001 0006 0000000000000000 86dd 60000000 0064 0040" FROM_TO_6, 140, NONE,
     NONE, NONE},
    {DLT_LINUX_SLL2,
     "0800 0000 00000001 0001 00 06 0000000000000000 45000064 00000000 40110000" FROM_TO UDP, 100,
     17, 80, 72},
    /* An authentication header of 24 bytes. */
    {DLT_RAW, "45000064 00000000 40330000" FROM_TO "11040000 00000001 00000001" ETHERNET UDP, 100,
     17, 80, 48},
    {DLT_EN10MB, ETHERNET "006c" SNAP UDP_OF_100, 100, 17, 80, 72},
    {DLT_EN10MB, ETHERNET "8100 0001 0067 060603" UDP_OF_100, 100, 17, 80, 72},
    {DLT_EN10MB, ETHERNET "88e7 00000001" ETHERNET "0800" UDP_OF_100, 100, 17, 80, 72},
    {DLT_EN10MB, ETHERNET "893f 000000000000 8926 00000000 0800" UDP_OF_100, 100, 17, 80, 72},
    {DLT_EN10MB, ETHERNET "8848 00000140" UDP_OF_100, 100, 17, 80, 72},
    {DLT_PPP, "ff03 0021" UDP_OF_100, 100, 17, 80, 72},
    {DLT_PPP, "21" UDP_OF_100, 100, 17, 80, 72},
    {DLT_PPP_SERIAL, "0f00 0800" UDP_OF_100, 100, 17, 80, 72},
    {DLT_PPP_ETHER, "110000010066 0021" UDP_OF_100, 100, 17, 80, 72},
    {DLT_C_HDLC, "0f00 0800" UDP_OF_100, 100, 17, 80, 72},
    {DLT_ATM_RFC1483, SNAP UDP_OF_100, 100, 17, 80, 72},
    {DLT_FDDI, "50" ETHERNET SNAP UDP_OF_100, 100, 17, 80, 72},
    {DLT_IEEE802_11, "0801" WIFI_ADDRESSES SNAP UDP_OF_100, 100, 17, 80, 72},
    {DLT_IEEE802_11_RADIO,
     "0000 0800 00000000 8803" WIFI_ADDRESSES "000000000004 0000" SNAP UDP_OF_100, 100, 17, 80, 72},
    {DLT_PFLOG, "3d020000" ETHERNET ETHERNET ETHERNET ETHERNET ETHERNET UDP_OF_100, 100, 17, 80,
     72},
    {DLT_NFLOG, "02000000 0500 0a00 00000000 6800 0900" UDP_OF_100, 100, 17, 80, 72},
};

static size_t from_hex(const char *hex, uint8_t *bytes)
{
    size_t count = 0;
    for (int used; sscanf(hex, "%2hhx%n", &bytes[count], &used) == 1; hex += used)
        count++;
    return count;
}

static int64_t cell_of(const packet *found, packet_column which)
{
    return found->known >> which & 1 ? (int64_t)found->cells[which] : NONE;
}

START_TEST(sizes_come_from_the_headers)
{
    uint8_t bytes[200];
    packet found;
    ck_assert_int_eq(
        packet_decode(frames[_i].link, bytes, from_hex(frames[_i].hex, bytes), 1600, &found),
        PACKET_IP);
    ck_assert_int_eq(cell_of(&found, PACKET_LENGTH), 1600);
    ck_assert_int_eq(cell_of(&found, PACKET_IP_LENGTH), frames[_i].ip_length);
    ck_assert_int_eq(cell_of(&found, PACKET_PROTOCOL), frames[_i].protocol);
    ck_assert_int_eq(cell_of(&found, PACKET_SRC_PORT), frames[_i].src_port);
    ck_assert_int_eq(cell_of(&found, PACKET_BYTES), frames[_i].bytes);
}
END_TEST

static void write_capture(const char *path, const char *const *packets)
{
    enter_scratch_folder();
    pcap_t *dead = pcap_open_dead(DLT_EN10MB, 200);
    pcap_dumper_t *dumper = pcap_dump_open(dead, path);
    for (int second = 1; *packets; packets++, second++) {
        uint8_t bytes[200];
        struct pcap_pkthdr header = {{second, 250}, from_hex(*packets, bytes), 1600};
        pcap_dump((u_char *)dumper, &header, bytes);
    }
    pcap_dump_close(dumper);
    pcap_close(dead);
}

START_TEST(a_capture_is_filtered_and_counted)
{
    write_capture("a.pcap",
                  (const char *const[]){frames[0].hex, frames[1].hex, ETHERNET "0806 0001",
                                        ETHERNET "0800 41000064 00000000 40010000" FROM_TO, NULL});
    assert_unreadable("a.pcap: packet 4: its IP header is malformed", "file: a.pcap");
    reading got = read_source("file: a.pcap, value: bytes, key: dst, skip_malformed: true, where: "
                              "protocol = udp and src = 10.0.0.1");
    ck_assert(got.time[0] == 2000250000 && got.value[0] == 72 && got.key[0] == 0x0a000002);
    ck_assert_str_eq(got.report, "a.pcap: 4 rows read, 1 kept, 1 filtered, 1 malformed, 1 not_ip");
    assert_unreadable("can hold 'tpc'", "file: a.pcap, where: protocol != tpc");
}
END_TEST

/* Two interfaces with different snap lengths, as mergecap writes them by default. */
START_TEST(a_merged_capture_is_refused_with_its_mend)
{
    uint8_t bytes[200];
    size_t count = from_hex("0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000"
                            "01000000 14000000 01000000 60000000 14000000"
                            "01000000 14000000 01000000 ffff0000 14000000",
                            bytes);
    failure why;
    enter_scratch_folder();
    ck_assert(file_publish("a.pcapng", bytes, count, &why));
    assert_unreadable("editcap -F pcap", "file: a.pcapng");
}
END_TEST

START_TEST(a_cut_or_foreign_capture_is_refused)
{
    write_capture("a.pcap", (const char *const[]){frames[0].hex, frames[1].hex, NULL});
    shell_ok("head -c -3 a.pcap > cut.pcap; gzip < a.pcap | head -c -3 > cut.pcap.gz; cp a.pcap "
             "a.csv; seq 99 > b.pcap");
    assert_unreadable("truncated", "file: cut.pcap");
    assert_unreadable("cut.pcap.gz: the gzip data are truncated", "file: cut.pcap.gz");
    assert_unreadable("set format (--format) to pcap", "file: a.csv");
    assert_unreadable("b.pcap: it is not a whole pcap", "file: b.pcap");
}
END_TEST

START_TEST(real_captures_give_their_known_figures)
{
    static const struct {
        const char *name;
        size_t ip_packets, ip_bytes, sources;
        double wire; /* 0 where it includes other packets */
    } known[] = {
        {"wan-87s.pcap.gz", 31249, 8023844, 231, 8023844},
        {"formats/eth-usec.pcap", 100, 29068, 42, 30960},
        {"formats/eth-nsec.pcap", 100, 29068, 42, 30960},
        {"formats/eth.pcapng", 100, 29068, 42, 30960},
        {"formats/big-endian-usec.pcap", 23, 1708, 2, 2072},
        {"formats/big-endian-nsec.pcap", 10, 2058, 1, 2198},
        {"formats/vlan.pcap", 230, 113363, 16, 0},
        {"formats/vlan-double.pcap", 20, 2000, 4, 0},
        {"formats/ipv6.pcap", 130, 18626, 2, 20446},
        {"formats/sll-nsec.pcap", 3, 172, 2, 220},
        {"formats/sll2.pcap", 3, 151, 1, 211},
        {"formats/raw-ip.pcap", 100, 31018, 5, 31018},
        {"formats/loopback.pcap", 18, 5418, 1, 5490},
    };
    const char *folder = test_data_path("captures");
    for (size_t i = 0; i < LENGTH(known); i++) {
        reading got =
            read_source("file: '%s/%s', key: src, value: ip_length", folder, known[i].name);
        ck_assert_msg(got.count == known[i].ip_packets && got.sum == known[i].ip_bytes &&
                          moments_of_keys(&got).distinct == known[i].sources,
                      "%s", got.report);
        if (known[i].wire)
            ck_assert(read_source("file: '%s/%s', value: length", folder, known[i].name).sum ==
                      known[i].wire);
    }
    reading tcp = read_source(
        "file: '%s/wan-87s.pcap.gz', value: bytes, key: src, where: protocol = 6", folder);
    ck_assert(tcp.count == 27537 && tcp.sum == 6607246 &&
              moments_of_keys(&tcp).squares == 41481801);
    tcp = read_source("file: '%s/wan-87s.tcp.gz', value: bytes, key: src", folder);
    ck_assert(tcp.count == 27537 && tcp.sum == 6607246 &&
              moments_of_keys(&tcp).squares == 41481801);
    ck_assert_int_eq(read_source("file: '%s/formats/big-endian-nsec.pcap'", folder).time[0],
                     1766361926167647291);
    assert_unreadable("mixes link types", "file: '%s/formats/big-endian-blocks.pcapng'", folder);
    assert_unreadable("mixes link types", "file: '%s/formats/many-interfaces.pcapng'", folder);
    assert_unreadable("its link type is Linux netlink",
                      "file: '%s/formats/big-endian-netlink.pcap'", folder);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(sizes_come_from_the_headers, LENGTH(frames));
    ADD_TESTS(a_capture_is_filtered_and_counted, a_cut_or_foreign_capture_is_refused,
              a_merged_capture_is_refused_with_its_mend);
    ADD_DATA_TESTS(real_captures_give_their_known_figures);
}
