#include "sources/panes.h"
#include "tests/sources.h"

static const source_request timed = {.time = ROLE_REQUIRED, .value = ROLE_REQUIRED};

static window_shape shape_of(const char *yaml)
{
    window_shape shape;
    failure why;
    ck_assert_msg(window_shape_read(parse_node(yaml), &shape, &why), "%s", why.message);
    return shape;
}

/* Checks every piece against the stream read whole. Returns the number of panes. */
static int64_t check_panes(source *stream, int64_t trial, const char *window)
{
    window_shape shape = shape_of(window);
    tuple_list all = read_tuples(stream, trial);
    failure why;
    pane_reader *reader = panes_read(stream, trial, &shape, &why);
    int64_t first = (int64_t)floor((double)all.time[0] / (double)shape.slide) * shape.slide,
            closed = 0;
    size_t next = 0, wrong = 0;
    bool is_open = false;
    pane_piece piece = {0};
    while (panes_next(reader, &piece, &why) && !piece.ended) {
        wrong += piece.pane != closed || piece.opens == is_open || piece.tuples.first != next;
        wrong += piece.start !=
                 (shape.by_time ? first + closed * shape.slide : all.time[closed * shape.slide]);
        for (size_t i = 0; i < piece.tuples.count; i++, next++) {
            int64_t place = shape.by_time ? all.time[next] - first : (int64_t)next;
            wrong += place / shape.slide != closed || piece.tuples.time[i] != all.time[next] ||
                     piece.tuples.values[0][i] != all.value[next];
        }
        is_open = !piece.closes;
        closed += piece.closes;
    }
    panes_close(reader);
    ck_assert(piece.ended && !is_open && wrong == 0);
    ck_assert_uint_eq(next, all.count - (shape.by_time ? 0 : all.count % shape.slide));
    return closed;
}

static const char *const windows[] = {
    "time: 300us",
    "time: 1s",
    "time: 8192ms",
    "{time: 30s, slide: 10s}",
    "tuples: 1",
    "tuples: 8192",
    "{tuples: 1000, slide: 100}",
    "tuples: 19999",
};

START_TEST(pieces_tile_the_stream)
{
    source *even = open_source("generate: {tuples: 24576, values: uniform}", NULL, timed);
    window_shape shape = shape_of(windows[_i]);
    int64_t count;
    failure why;
    ck_assert(panes_count(even, &shape, parse_node(windows[_i]), &count, &why));
    ck_assert_int_eq(check_panes(even, 0, windows[_i]), count);

    source *random = open_source(
        "generate: {duration: 30s, arrivals: poisson, values: uniform, per_trial: true}", NULL,
        timed);
    check_panes(random, 3, windows[_i]);
}
END_TEST

START_TEST(time_panes_are_half_open_and_aligned_to_zero)
{
    write_file("a.csv", "time,value\n4,1\n-2.5,2\n-2,3\n0,4\n1.999999999,5\n");
    source *stream = open_source("file: a.csv", NULL, timed);
    window_shape shape = shape_of("time: 2s");
    int64_t count;
    failure why;
    ck_assert(panes_count(stream, &shape, parse_node("x"), &count, &why) && count == 5);
    ck_assert_int_eq(check_panes(stream, 0, "time: 2s"), 5);
}
END_TEST

static void assert_window_refused(const char *cause, const char *config, const char *yaml)
{
    const config_node *window = parse_node(yaml);
    window_shape shape;
    int64_t count;
    failure why;
    ck_assert(!window_shape_read(window, &shape, &why) ||
              !panes_count(open_source(config, NULL, timed), &shape, window, &count, &why));
    assert_contains(why.message, cause);
}

START_TEST(mistakes_are_named)
{
    const char *config = "generate: {tuples: 1e8, values: uniform}";
    assert_window_refused("one of 'time' and 'tuples'", config, "{time: 1s, tuples: 5}");
    assert_window_refused("a multiple of its slide", config, "{time: 3s, slide: 2s}");
    assert_window_refused("a duration with a unit", config, "{time: 3s, slide: 1}");
    assert_window_refused("the limit is 1000000", config, "{tuples: 1e7, slide: 1}");
    assert_window_refused("too little for one window", config, "tuples: 1e9");
    assert_window_refused("too little for one window", config, "{time: 9d, slide: 1d}");
    assert_window_refused("makes 1e+08 windows", config, "tuples: 1");

    write_file("a.csv", "time,value\n2024-03-01 10:00,1\n1970-01-01 00:00,1\n2024-03-01 10:01,1\n");
    assert_window_refused("between the times 0 and 1709287200 (1 before, 2 after)", "file: a.csv",
                          "time: 1s");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(pieces_tile_the_stream, LENGTH(windows));
    ADD_TESTS(time_panes_are_half_open_and_aligned_to_zero, mistakes_are_named);
}
