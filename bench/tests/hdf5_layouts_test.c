/* HDF5 files as h5py, pandas and MATLAB write them. In each, the values are 1 to 100. */
#include "tests/reading.h"

#include <string.h>

/* `f` is a.h5, open for writing. */
static void write_by_h5py(const char *script)
{
    write_file("make.py", script);
    shell_ok("$WEIR_PYTHON -c 'import h5py, numpy as np, os, pickle\n"
             "v = np.arange(1, 101)\nf = h5py.File(\"a.h5\", \"w\")\n"
             "exec(open(\"make.py\").read())\nf.close()'");
}

#define assert_sum(expected, keys)                                                                 \
    ck_assert_double_eq(read_source("file: a.h5, " keys).sum, expected)

START_TEST(types_and_attributes_are_honoured)
{
    write_by_h5py(
        "f['value'] = v\n"
        "f.create_dataset('proto', data=np.where(v % 2, 6, 17),\n"
        "                 dtype=h5py.enum_dtype({'tcp': 6, 'udp': 17}, basetype='>i2'))\n"
        "f['odd'] = v % 2 == 1\n"
        "f['filled'] = np.where(v == 1, -9999., v); f['filled'].attrs['_FillValue'] = -9999.\n"
        "f['single'] = np.where(v == 2, 1e20, v).astype('f4')\n"
        "f['single'].attrs['missing_value'] = [1e20, 3]\n"
        "f['packed'] = np.where(v == 3, -1, 2 * v - 20).astype('i2')\n"
        "f['packed'].attrs.update(_FillValue=np.int16(-1), scale_factor=0.5, add_offset=10.)\n"
        "f['from_0'] = (v - 1).astype('u1'); f['from_0'].attrs['missing_value'] = [-1, np.nan]\n"
        "f['bad'] = v; f['bad'].attrs['scale_factor'] = 'half'\n"
        "when = np.where(v == 4, np.datetime64('NaT'), v.astype('M8[s]')).astype('M8[ns]')\n"
        "f['nat'] = when.view('i8')\n"
        "f['opaque'] = when.astype('M8[ms]').astype(h5py.opaque_dtype('M8[ms]'))\n"
        "f['days'] = v; f['days'].attrs['units'] = np.bytes_('days since 2000-01-01')\n"
        "f['months'] = v; f['months'].attrs['units'] = 'months since 2000-01-01'\n"
        "f['long'] = v + 1700000000000000000\n"
        "f['signed'] = -v; f['unsigned'] = (-v).astype('u8')\n"
        "f.create_dataset('lzf', data=np.ones(100), compression='lzf')\n");
    assert_sum(2550, "value: value, where: proto != tcp");
    assert_sum(2500, "value: value, where: proto = 6 and odd = true and odd != False and odd = 1");
    assert_unreadable("proto has no value 'tpc'", "file: a.h5, where: proto != tpc");
    assert_unreadable("value holds numbers", "file: a.h5, where: value != tcp");
    assert_sum(5049, "value: filled");
    assert_sum(5045, "value: single");
    assert_sum(5050, "value: value, key: from_0");
    assert_sum(5047, "value: packed");
    assert_sum(5043, "value: value, missing: 7");
    assert_unreadable("scale_factor that is not a number", "file: a.h5, value: bad");
    assert_sum(5046, "value: value, time: nat, time_unit: ns");
    reading dated = read_source("file: a.h5, time: opaque");
    ck_assert(dated.count == 99 && dated.time[0] == SECONDS(1) && dated.facts.has_dates);
    ck_assert_int_eq(read_source("file: a.h5, time: days").time[1], SECONDS(2 * 86400));
    ck_assert_int_eq(read_source("file: a.h5, time: days, time_unit: s").time[1], SECONDS(2));
    assert_unreadable("'months since 2000-01-01'", "file: a.h5, time: months");
    assert_sum(45, "value: value, where: long <= 1700000000000000009");
    ck_assert_uint_ne(read_source("file: a.h5, key: signed").key[0],
                      read_source("file: a.h5, key: unsigned").key[0]);
    ck_assert_uint_eq(read_source("file: a.h5, key: proto").key[0], 6);
    assert_unreadable("needs the filter lzf", "file: a.h5, value: lzf");
}
END_TEST

START_TEST(fields_and_vectors_are_columns)
{
    write_by_h5py(
        "rows = np.zeros(100, [('time', '>f8'), ('inner', [('value', 'i2')]), ('tag', 'S3'),\n"
        "                      ('note', h5py.string_dtype()), ('odd', '?'), ('pair', 'f4', 2)])\n"
        "rows['time'] = rows['inner']['value'] = v; rows['odd'] = v % 2\n"
        "rows['tag'] = np.where(v > 98, 'abc', 'd'); rows['note'] = np.where(v > 99, 'e', 'f')\n"
        "f['data'] = rows\n"
        "f['column'] = v[:, None]; f['row'] = v[None, :] + 0.; f['matrix'] = np.ones((2, 50))\n"
        /* As DataFrame.to_hdf(format='table') keeps the columns that are not data_columns. */
        "rows = np.zeros(100, [('index', 'i8'), ('values_block_0', 'f8', (2,)),\n"
        "                      ('values_block_1', 'i8', (1,))])\n"
        "rows['values_block_0'][:, 1] = rows['values_block_1'][:, 0] = rows['index'] = v\n"
        "f['df/table'] = rows\n"
        "f['df/table'].attrs.update({name: np.bytes_(text) for name, text in dict(\n"
        "    values_block_0_kind=pickle.dumps(['größe €😀', 'value'], 0), index_kind='datetime64',\n"
        "    values_block_1_kind=pickle.dumps(['time'], 0),\n"
        "    values_block_1_dtype='datetime64[us]').items()})\n"
        "with h5py.File('a.mat', 'w', userblock_size=512) as m: m['value'] = v[None, :] + 0.\n"
        "with open('a.mat', 'r+b') as m: m.write(b'MATLAB 7.3 MAT-file')\n");
    assert_sum(5050, "time: data/time, value: data/inner/value");
    assert_sum(99, "value: data/time, where: data/tag = abc and data/note = f and data/odd = true");
    assert_unreadable("has fields; name one after a slash", "file: a.h5, value: data");
    assert_unreadable("did you mean 'data/time'?", "file: a.h5, value: data/tim");
    assert_unreadable("holds an array in each row", "file: a.h5, value: data/pair");
    assert_sum(5050, "time: column, value: row");
    assert_unreadable("has 2 dimensions", "file: a.h5, value: matrix");
    reading frame = read_source("file: a.h5, time: df/table/time, value: df/table/value");
    assert_sum(0, "value: df/table/größe €😀");
    ck_assert(frame.sum == 5050 && frame.time[99] == 100000);
    ck_assert_int_eq(read_source("file: a.h5, time: df/table/index").time[99], 100);
    ck_assert_double_eq(read_source("file: a.mat, value: value").sum, 5050);
}
END_TEST

START_TEST(cells_in_other_files_are_checked_and_hashed)
{
    write_by_h5py(
        "for name, cells in ('b', v), ('changed', v * 2), ('short', v[:50]):\n"
        "    with h5py.File(name + '.h5', 'w') as g: g['value'] = cells\n"
        "    cells.tofile(name + '.raw')\n"
        "f['own'] = v\n"
        "f['linked'] = h5py.ExternalLink('b.h5', 'value')\n"
        "f.create_dataset('stored', (100,), 'i8', external=[('b.raw', 0, 800)])\n"
        "for name, rows, fill in ('virtual', 100, 0), ('gap', 101, 0), ('nan', 101, np.nan):\n"
        "    layout = h5py.VirtualLayout((rows,), 'f8')\n"
        "    layout[:100] = h5py.VirtualSource('b.h5', 'value', (100,))\n"
        "    f.create_virtual_dataset(name, layout, fillvalue=fill)\n"
        "layout = h5py.VirtualLayout((100,), 'f8')\n"
        "layout[:] = h5py.VirtualSource(f['own'])\n"
        "f.create_virtual_dataset('within', layout)\n"
        "layout = h5py.VirtualLayout((100,), 'f8')\n"
        "layout[:] = h5py.VirtualSource('./a.h5', 'own', (100,))\n"
        "f.create_virtual_dataset('by_name', layout)\n");
    assert_unreadable("1 of its cells have no source", "file: a.h5, value: gap");
    assert_sum(5050, "value: nan");
    assert_sum(5050, "value: within");
    /* Some releases of HDF5 cannot open such a source, and read zeros. */
    reading by_name = try_reading("file: a.h5, value: by_name");
    ck_assert(by_name.refusal || by_name.sum == 5050);
    assert_sum(5050, "time: linked, value: virtual, key: virtual, weight: linked");
    const char *const columns[] = {"linked", "virtual", "stored"};
    const char *own = read_source("file: a.h5, value: own").hash;
    for (size_t i = 0; i < LENGTH(columns); i++) {
        shell_ok("cp b.h5 kept.h5; cp b.raw kept.raw");
        reading before = read_source("file: a.h5, value: %s", columns[i]);
        shell_ok("cp changed.h5 b.h5; cp changed.raw b.raw");
        reading after = read_source("file: a.h5, value: %s", columns[i]);
        ck_assert(before.sum == 5050 && after.sum == 10100);
        ck_assert_str_ne(before.hash, after.hash);
        ck_assert_str_eq(read_source("file: a.h5, value: own").hash, own);
        shell_ok("cp short.h5 b.h5; cp short.raw b.raw");
        if (i > 0)
            assert_unreadable("too short", "file: a.h5, value: %s", columns[i]);
        shell_ok("rm b.h5 b.raw");
        assert_unreadable("is missing", "file: a.h5, value: %s", columns[i]);
        shell_ok("mv kept.h5 b.h5; mv kept.raw b.raw");
    }
}
END_TEST

START_TEST(a_file_that_a_writer_holds_is_called_that)
{
    write_by_h5py(
        "f['value'] = v\n"
        "g = h5py.File('b.h5', 'w', libver='latest'); g['value'] = v; g.swmr_mode = True\n"
        "read = 'weir sketch build %s --query count -o a.sketch 2>> said'\n"
        "os.system(read % 'a.h5'); os.system(read % 'b.h5')\n"
        "f.flush(); os.system(read % 'a.h5')\n");
    const char *said = read_file("said");
    assert_contains(said, "a.h5: a writer holds the file open; close it");
    assert_contains(said, "b.h5: a writer holds the file open; close it");
    assert_contains(said, "so it may be incomplete");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(types_and_attributes_are_honoured, fields_and_vectors_are_columns,
              cells_in_other_files_are_checked_and_hashed,
              a_file_that_a_writer_holds_is_called_that);
}
