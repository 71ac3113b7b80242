/* What drawing may replace and remove, and that every image is whole. */
#include "tests/made_result.h"
#include "tests/program.h"
#include "util/files.h"

#include <string.h>

#define TABLE(name) name ": {rows: method, y: bytes, where: {rate: 0.1}}"
#define FIGURE(name) name ": {x: rate, y: bytes, series: method}"

START_TEST(a_file_of_the_users_is_never_replaced)
{
    save_made_result("{figures: {}, tables: {" TABLE("main") ", " TABLE("other") "}}", "mine");
    shell_ok("mkdir paper");
    write_file("paper/main.tex", "\\documentclass{article}\n");
    assert_refused("paper/main.tex is not weir's", "weir plot r.h5 -o paper");
    ck_assert_str_eq(read_file("paper/main.tex"), "\\documentclass{article}\n");
    ck_assert_str_eq(shell_ok("cd paper && echo *"),
                     "main.tex other.csv other.md other.tex other.txt\n");

    shell_ok("echo edited >> paper/other.md");
    for (int again = 0; again < 2; again++)
        assert_refused("other.md has been changed", "weir plot r.h5 other -o paper");
    assert_contains(read_file("paper/other.md"), "edited");
    shell_ok("rm paper/other.md && weir plot r.h5 other -o paper");
}
END_TEST

/* Release 1.0 wrote the same files, and no list. */
START_TEST(figures_from_before_the_list_are_redrawn)
{
    save_made_result("{figures: {" FIGURE("f") "}, tables: {" TABLE("t") "}}", "mine");
    shell_ok("weir plot r.h5 -o . && rm .weir-files && cp f.gp old.gp");
    shell_result again = shell("weir plot r.h5 -o . --width 5in");
    ck_assert_int_eq(again.status, 0);
    assert_contains(read_file("f.svg"), "width=\"360\"");
    assert_contains(again.err, "may show another result: old");
    ck_assert(file_exists("old.gp"));

    shell_ok("rm .weir-files && echo '%%PDF-1.5 by pdfTeX' > f.pdf");
    assert_refused("f.pdf is not weir's", "weir plot r.h5 -o .");
}
END_TEST

static const char *draw(const char *arguments)
{
    shell_result run = shell("weir run c.yaml --plots out %s", arguments);
    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.err;
}

START_TEST(a_folder_shows_one_result)
{
    write_file("c.yaml", "{kind: formula, sweep: {rate: [0.1, 0.5]}, figures: {},\n"
                         " tables: {a: {y: factor}, b: {y: half_width}, c: {y: half_width}}}");
    ck_assert(!strstr(draw(""), "another result"));
    write_file("out/notes.txt", "mine");
    write_file("mine.yaml", "{figures: {}, tables: {d: {y: factor}}}");
    shell_ok(
        "weir plot results/c.h5 a -o out && weir plot results/c.h5 --figures mine.yaml -o out");
    ck_assert_str_eq(shell_ok("cd out && echo *.tex"), "a.tex b.tex c.tex d.tex\n");

    ck_assert(!strstr(draw("tables.c=null"), "another result"));
    ck_assert_str_eq(shell_ok("cd out && echo *.tex"), "a.tex b.tex d.tex\n");

    shell_ok("echo edited >> out/b.md");
    assert_contains(draw("tables.b=null tables.c=null 'sweep.rate=[0.2]'"),
                    "out showed another result 'c' before");
    ck_assert_str_eq(shell_ok("cd out && echo *"), "a.csv a.md a.tex a.txt b.md notes.txt\n");
}
END_TEST

START_TEST(a_closed_pipe_does_not_stop_the_drawing)
{
    write_file("c.yaml",
               "{kind: formula, sweep: {rate: [0.1, 0.5]}, figures: {}, tables: {t: {y: factor}}}");
    const char *commands[] = {"run c.yaml --plots a", "plot results/c.h5 -o b",
                              "report results/c.h5 -o b"};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        /* The reader has gone before weir starts. */
        shell_ok("mkfifo p; { read x < p; weir %s 2>&1; echo $? > status; } | { exec <&-; echo > "
                 "p; }; rm p",
                 commands[i]);
        ck_assert_str_eq(read_file("status"), "0\n");
    }
    ck_assert(file_exists("a/t.tex") && file_exists("b/t.tex") && file_exists("b/index.html"));
}
END_TEST

START_TEST(an_image_that_is_cut_short_is_not_kept)
{
    save_made_result("figures: {" FIGURE("f") "}", "mine");
    write_file("gnuplot",
               "#!/bin/sh\nPATH=${PATH#*:}\ngnuplot \"$@\" | LC_ALL=C sed 's/%%EOF//'\n");
    assert_refused("left the pdf unfinished",
                   "chmod +x gnuplot && PATH=$PWD:$PATH weir plot r.h5 -o out");
    ck_assert(!file_exists("out/f.pdf") && file_exists("out/f.png"));
}
END_TEST

START_TEST(one_gnuplot_draws_all_and_the_svg_is_xml)
{
    save_made_result("{note: 'a]]>b <1', figures: {" FIGURE("f") ", " FIGURE("g") "}}", "mine");
    write_file("gnuplot", "#!/bin/sh\nPATH=${PATH#*:}\necho >> starts\nexec gnuplot \"$@\"\n");
    shell_ok("chmod +x gnuplot && PATH=$PWD:$PATH weir plot r.h5 -j 1 -o out");
    ck_assert_str_eq(read_file("starts"), "\n");
    assert_contains(shell_ok("$WEIR_PYTHON -c 'import xml.etree.ElementTree as x; "
                             "print(*x.parse(\"out/g.svg\").getroot().itertext())'"),
                    "a]]>b <1");
    shell_ok("cmp out/f.png out/g.png");
}
END_TEST

START_TEST(a_font_that_is_not_installed_is_named)
{
    save_made_result("figures: {" FIGURE("f") "}", "mine");
    assert_contains(shell("weir plot r.h5 --font 'No Such Face'").err,
                    "font 'No Such Face' is not installed");
    ck_assert(!strstr(shell("weir plot r.h5 --font 'dejavu serif'").err, "warning"));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_file_of_the_users_is_never_replaced, figures_from_before_the_list_are_redrawn,
              a_folder_shows_one_result, a_closed_pipe_does_not_stop_the_drawing,
              an_image_that_is_cut_short_is_not_kept, one_gnuplot_draws_all_and_the_svg_is_xml,
              a_font_that_is_not_installed_is_named);
}
