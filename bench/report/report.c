#include "report/report.h"

#include "report/analysis/findings.h"
#include "report/analysis/trust.h"
#include "report/escape.h"
#include "report/exhibits.h"
#include "report/plot/figure.h"
#include "report/plot/gnuplot.h"
#include "report/tables/pivot.h"
#include "util/files.h"
#include "util/parallel.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TABLE_ROWS = 200
};

#define TITLE "<title>weir report</title>"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n" TITLE
    "\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;\n"
    "       max-width: 70em; margin: 2em auto; padding: 0 1em; }\n"
    "h1, h2 { font-weight: 600; border-bottom: 1px solid #ccc; }\n"
    "h2 { margin-top: 2em; }\nh3 { font-size: 1.05em; margin: 1.4em 0 0.3em; }\n"
    "h2, h3, li, td, th, figcaption, p { white-space: pre-wrap; }\n"
    "ul { margin: 0; }\na { color: #0062a0; }\n"
    ".warning { color: #9c3a00; }\n.note { color: #555; font-size: 0.85em; margin: 0.2em 0; }\n"
    ".gallery { display: flex; flex-wrap: wrap; gap: 1.5em 2em; align-items: start; }\n"
    "figure { margin: 1em 0; max-width: 100%; overflow-x: auto; }\n"
    ".gallery figure { margin: 0; }\nimg { zoom: 2; max-width: 100%; }\n"
    "figcaption { font-weight: 600; }\n"
    "table { border-collapse: collapse; border-block: 2px solid #333; font-size: 0.9em; }\n"
    "thead { border-bottom: 1px solid #333; }\n"
    "td, th { padding: 0.1em 0.7em; text-align: left; }\ntbody tr:hover { background: #f2f2f2; }\n"
    ".number { text-align: right; white-space: pre; font-variant-numeric: tabular-nums; }\n"
    ".group { text-align: center; }\n"
    "pre { background: #f5f5f5; padding: 0.8em; white-space: pre-wrap; overflow-wrap: anywhere; }\n"
    "</style>\n<h1>weir report</h1>\n";

typedef struct {
    FILE *findings, *details; /* the first comes first on the page */
    size_t threads;
    failure first_failure;
} report;

static void add_element(FILE *out, const char *opening, const char *content, const char *closing)
{
    fputs(opening, out);
    escape_html(content, out);
    fputs(closing, out);
}

static void add_failure(report *self, const failure *why)
{
    add_element(self->details, "<p class=\"warning\">", why->message, "</p>\n");
    if (!*self->first_failure.message)
        self->first_failure = *why;
}

static void add_findings(report *self, subject *topic, size_t number, const char *published)
{
    FILE *out = self->findings;
    size_t tested;
    name_list contests = findings_contests(&topic->memory, topic);
    name_list warnings = trust_warnings(&topic->memory, topic, &tested);
    fprintf(out, "<h3><a href=\"#result-%zu\">", number);
    add_element(out, "", topic->title, "</a></h3>\n<ul>\n");
    for (size_t i = 0; i < contests.count; i++)
        add_element(out, "<li>", contests.items[i], "</li>\n");
    for (size_t i = 0; i < warnings.count; i++)
        add_element(out, "<li class=\"warning\">", warnings.items[i], ".</li>\n");
    if (tested && !warnings.count)
        fputs("<li>No bound was found to cover significantly less than 1 - delta.</li>\n", out);
    if (published)
        add_element(out, "<li>", published, "</li>\n");
    fputs("</ul>\n", out);
    for (size_t i = 0; i < topic->notes.count; i++)
        add_element(out, "<p class=\"note\">", topic->notes.items[i], "</p>\n");
}

typedef struct {
    const subject *topic;
    spec_list figures;
    struct {
        text image;
        failure why; /* "" if it was drawn, or does not apply */
    } * drawn;
} gallery;

static bool draw_figure(void *context, size_t index, failure *unused)
{
    (void)unused;
    const gallery *self = context;
    const spec *wanted = &self->figures.items[index];
    arena memory = {0};
    failure why;
    const char *script = figure_script(&memory, self->topic, *wanted, &why);
    if (script ? !gnuplot_render(script, "svg", &self->drawn[index].image, &why) : !wanted->lenient)
        self->drawn[index].why = why;
    arena_free(&memory);
    return true;
}

/* As an image, a figure's names for its own parts cannot clash with another's. */
static void add_image(FILE *out, const spec *wanted, const text *image)
{
    add_element(out, "<figure><img alt=\"", wanted->title ? wanted->title : wanted->name,
                "\" src=\"data:image/svg+xml,");
    for (const unsigned char *at = (const unsigned char *)image->bytes; *at; at++) {
        if (*at == '\t' || *at == '\n')
            fputc(' ', out);
        else if (*at >= 0x7F || strchr("\"#%&", *at))
            fprintf(out, "%%%02X", *at);
        else
            fputc(*at, out);
    }
    add_element(out, "\"><p class=\"note\">", wanted->name, "</p></figure>\n");
}

static void add_figures(report *self, const subject *topic, spec_list figures)
{
    gallery work = {topic, figures, memory_new(figures.count + 1, sizeof *work.drawn)};
    failure why;
    if (!parallel_run(figures.count, self->threads, draw_figure, &work, &why))
        add_failure(self, &why);
    fputs("<div class=\"gallery\">\n", self->details);
    for (size_t i = 0; i < figures.count; i++) {
        if (work.drawn[i].image.length)
            add_image(self->details, &figures.items[i], &work.drawn[i].image);
        if (*work.drawn[i].why.message)
            add_failure(self, &work.drawn[i].why);
        free(work.drawn[i].image.bytes);
    }
    fputs("</div>\n", self->details);
    free(work.drawn);
}

static void add_tables(report *self, subject *topic, const exhibits *all)
{
    fputs("<h3>Tables</h3>\n", self->details);
    for (size_t i = 0; i < all->tables.count; i++) {
        sheet made;
        failure why;
        if (!pivot_make(&topic->memory, topic, all->tables.items[i], SHEET_HTML, MAX_TABLE_ROWS,
                        &made, &why)) {
            add_failure(self, &why);
            continue;
        }
        made.title = made.title ? made.title : all->tables.items[i].name;
        sheet_write(&made, SHEET_HTML, self->details);
    }
    exhibits_print_headline(topic, all->headline, SHEET_HTML, MAX_TABLE_ROWS / 4, self->details);
}

static void add_provenance(FILE *out, const result *data, const char *path)
{
    static const char *const attributes[] = {"command",  "inputs", "weir_version", "commit",
                                             "compiler", "cpu",    "kernel"};
    add_element(out, "<h3>Config</h3>\n<pre>", result_get(data, "config"), "</pre>\n");
    add_element(out, "<h3>Provenance</h3>\n<table>\n<tr><th>file</th><td>", path, "</td></tr>\n");
    for (size_t i = 0; i < LENGTH(attributes); i++) {
        const char *value = result_get(data, attributes[i]);
        fprintf(out, "<tr><th>%s</th>", attributes[i]);
        add_element(out, "<td>", string_equal(value, "[]") ? "none" : value, "</td></tr>\n");
    }
    fputs("</table>\n", out);
}

static bool add_result(report *self, const char *path, size_t number, failure *why)
{
    result data = {0};
    subject topic = {0};
    exhibits all;
    bool opened = result_load(path, &data, why) && subject_open(&topic, &data, NULL, why) &&
                  exhibits_read(&topic.memory, &topic, &all, why);
    if (opened) {
        const char *agreement;
        sheet published = findings_published(&topic.memory, &topic, &agreement);
        add_findings(self, &topic, number, agreement);
        fprintf(self->details, "<h2 id=\"result-%zu\">", number);
        add_element(self->details, "", topic.title, "</h2>\n");
        add_figures(self, &topic, all.figures);
        add_tables(self, &topic, &all);
        if (published.rows) {
            fputs("<h3>Published beside ours</h3>\n", self->details);
            sheet_write(&published, SHEET_HTML, self->details);
        }
        add_provenance(self->details, &data, path);
    }
    subject_close(&topic);
    result_free(&data);
    return opened;
}

static bool check_replaceable(const char *path, failure *why)
{
    char start[sizeof head] = "";
    FILE *earlier = fopen(path, "rbe");
    if (!earlier)
        return true;
    bool is_empty = fread(start, 1, sizeof start - 1, earlier) == 0;
    fclose(earlier);
    return is_empty || strstr(start, TITLE) ||
           fail(why, "%s: it is not a weir report; remove it, or name another folder with -o",
                path);
}

bool report_write(name_list result_files, const char *path, size_t threads, failure *why)
{
    draft page;
    if (!check_replaceable(path, why) || !draft_open(&page, path, why))
        return false;
    char *details = NULL;
    size_t length = 0;
    report work = {
        .findings = page.stream, .details = open_memstream(&details, &length), .threads = threads};
    if (!work.details)
        memory_exhausted();
    fprintf(page.stream, "%s<h2>Findings</h2>\n", head);
    bool read = true;
    for (size_t i = 0; read && i < result_files.count; i++)
        read = add_result(&work, result_files.items[i], i + 1, why);
    if (fclose(work.details) != 0)
        memory_exhausted();
    fwrite(details, 1, length, page.stream);
    fputs("</html>\n", page.stream);
    free(details);
    if (!read) {
        draft_discard(&page);
        return false;
    }
    return draft_publish(&page, why) &&
           (!*work.first_failure.message ||
            fail(why, "%s (the rest is in %s)", work.first_failure.message, path));
}
