#include "sources/files/foreign.h"

#include "util/failure.h"

#define PACKED(program) "it is packed by " program "; pipe it through " program " -dc"
#define BY_PANDAS(what, call)                                                                      \
    "it is " what ", a binary format; convert it in Python by pandas." call                        \
    "(FILE).to_csv('x.csv', index=False), or pass that frame to weir.run as data"
#define MAGIC(offset, bytes) offset, sizeof(bytes) - 1, bytes

/* The magic numbers are those of each format's specification. Where one could open a table's
 * header, it includes the binary byte that follows. */
static const struct {
    size_t offset, length;
    const char *magic, *cause;
} foreigners[] = {
    {MAGIC(0, "\x1f\x9d"), "it is packed by compress; pipe it through gzip -dc"},
    {MAGIC(0, "\x1f\x8b"), "it is packed by gzip twice; pipe it through gzip -dc"},
    {MAGIC(0, "\x28\xb5\x2f\xfd"), PACKED("zstd")},
    {MAGIC(0, "\x50\x2a\x4d\x18"), PACKED("zstd")},
    {MAGIC(0, "\xfd\x37zXZ"), PACKED("xz")},
    {MAGIC(0, "\x5d\0\0"), PACKED("lzma")},
    {MAGIC(4, "1AY&SY"), PACKED("bzip2")},
    {MAGIC(0, "\x04\x22\x4d\x18"), PACKED("lz4")},
    {MAGIC(0, "LZIP\x01"), PACKED("lzip")},
    {MAGIC(0, "\x89LZO"), PACKED("lzop")},
    {MAGIC(0, "\xff\x06\0\0sNaPpY"), PACKED("snzip")},
    {MAGIC(0, "7z\xbc\xaf"), "it is a binary 7z archive; pipe it in by 7z e -so FILE"},
    {MAGIC(257, "ustar\0"), "it is a binary tar archive; pipe it in by tar -xOf FILE"},
    {MAGIC(257, "ustar  \0"), "it is a binary tar archive; pipe it in by tar -xOf FILE"},
    {MAGIC(0, "PK\x03\x04"),
     "it is a binary zip archive or workbook; pipe an archive in by unzip -p FILE, and save an "
     "Excel workbook as CSV, or convert it in Python by "
     "pandas.read_excel(FILE).to_csv('x.csv', index=False)"},
    {MAGIC(0, "\xd0\xcf\x11\xe0"), BY_PANDAS("an Excel workbook", "read_excel")},
    {MAGIC(0, "PAR1\x15"), BY_PANDAS("Parquet", "read_parquet")},
    {MAGIC(0, "ARROW1\0"), BY_PANDAS("Arrow (Feather)", "read_feather")},
    {MAGIC(0, "\x93NUMPY"), "it is a binary NumPy array; convert it in Python by "
                            "numpy.savetxt('x.txt', numpy.load(FILE))"},
    {MAGIC(0, "SQLite format 3\0"),
     "it is a binary SQLite database; pipe a table in by sqlite3 -csv -header FILE 'select ...'"},
    {MAGIC(0, "MATLAB 5.0 MAT-file"),
     "it is a binary MAT-file of before version 7.3; save it with -v7.3, which is HDF5"},
    {MAGIC(0, "CDF\x01"), "it is binary classic netCDF; convert it to HDF5 by nccopy -k nc4"},
    {MAGIC(0, "CDF\x02"), "it is binary classic netCDF; convert it to HDF5 by nccopy -k nc4"},
    {MAGIC(0, "\x0c\xa5"), "it is a binary file of nfcapd; pipe it in by nfdump -r FILE -o csv"},
};

const char *foreign_cause(span start)
{
    for (size_t i = 0; i < LENGTH(foreigners); i++)
        if (span_length(start) >= foreigners[i].offset + foreigners[i].length &&
            memcmp(start.start + foreigners[i].offset, foreigners[i].magic, foreigners[i].length) ==
                0)
            return foreigners[i].cause;
    return NULL;
}
