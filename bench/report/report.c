/* The page: what all results show, a table of contents, a card for each result, and the warnings.
 */
#include "report/report.h"

#include "report/card.h"
#include "report/escape.h"
#include "util/files.h"

#include <stdlib.h>
#include <string.h>

#define TITLE "<title>weir report</title>"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n" TITLE
    "\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;\n"
    "       max-width: 68em; margin: 1em auto; padding: 0 1em; overflow-wrap: anywhere; }\n"
    "h1, h2, h3 { font-weight: 600; line-height: 1.25; }\nh1 { margin: 0.3em 0; }\n"
    "h2 { margin: 1.6em 0 0.5em; border-bottom: 1px solid #ccc; }\n"
    "h3 { font-size: 1.15em; margin: 0 0 0.3em; }\n"
    "h3, li, td, th, figcaption, p, dd { white-space: pre-wrap; }\n"
    "p, ul { margin: 0.4em 0; }\na { color: #0062a0; text-decoration: none; }\n"
    ".warning { color: #9c3a00; }\n.note { color: #555; font-size: 0.85em; }\n"
    "figure { margin: 0.8em 0; max-width: 100%; overflow-x: auto; }\n"
    "img { max-width: 100%; height: auto; }\nfigcaption { font-weight: 600; }\n"
    ".theme { display: grid; grid-template: auto 1fr / minmax(0, 2fr) minmax(0, 3fr);\n"
    "         column-gap: 2em; border-top: 1px solid #ddd; margin-top: 1em; padding-top: 1em; }\n"
    ".theme > h3, .theme > .words { grid-column: 2; }\n"
    ".theme > .shown { grid-area: 1 / 1 / 3; }\n.theme figure { margin: 0; }\n"
    "@media (max-width: 720px) { .theme { display: block; } }\n.theme.plain { display: block; }\n"
    "nav { columns: 20em; }\nnav section { break-inside: avoid; }\n"
    "nav ul { margin: 0 0 1em; padding-left: 1.2em; }\n"
    "article { border: 1px solid #ddd; border-radius: 6px; padding: 0.8em; margin: 1em 0; }\n"
    "summary { cursor: pointer; color: #0062a0; }\n"
    ".gallery { display: flex; flex-wrap: wrap; gap: 0 2em; align-items: start; }\n"
    "table { border-collapse: collapse; border-block: 2px solid #333; font-size: 0.9em;\n"
    "        overflow-wrap: normal; }\n"
    "thead { border-bottom: 1px solid #333; }\ntr.first { border-top: 1px solid #ddd; }\n"
    "td, th { padding: 0.1em 0.7em; text-align: left; vertical-align: bottom; }\n"
    "tbody tr:hover { background: #f2f2f2; }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums; }\n"
    "td.number { white-space: pre; }\n.best, dt { font-weight: 600; }\n"
    ".group { text-align: center; }\n"
    "pre { background: #f5f5f5; padding: 0.8em; white-space: pre-wrap; }\n"
    "</style>\n<h1>What weir found</h1>\n";

static const char *const theme_headings[THEMES] = {[THEME_METHODS] = "The methods",
                                                   [THEME_BOUNDS] = "The bounds",
                                                   [THEME_SKETCHES] = "The sketches",
                                                   [THEME_PAPERS] = "What reproduces"};

static const char *const theme_terms[THEMES] = {
    [THEME_METHODS] =
        "A shedder keeps a sample of a stream, and a method turns the sample into an answer; raw "
        "only scales it up. A cell is one setting of an experiment, and typically means in the "
        "median cell.",
    [THEME_BOUNDS] =
        "A bound puts an interval round an answer, and promises that a share 1 - delta of them "
        "hold the exact answer. The share that do is its coverage, and only a shortfall beyond "
        "chance counts here. A guaranteed bound has a proof; an approximate one is narrower, and "
        "may fail. One formula can be both: guaranteed with the true moments of the values, and "
        "approximate with those of the sample. posterior is a method's own interval.",
    [THEME_SKETCHES] =
        "A sketch sums up a stream, and answers for a threshold that is chosen later, within a "
        "relative error ε. The method exact stores the whole stream, so the longer that is, the "
        "more a sketch saves. Not all of them answer the same queries.",
    [THEME_PAPERS] = "Stars are published numbers. Near means within 25% of ours, or inside our "
                     "interval. A paper gives one run, on data and settings that may differ "
                     "from ours; our interval is for the mean of many."};

static const char *const cause_headings[CAUSES] = {
    [CAUSE_UNDER_COVERAGE] = "A bound covers less than it promises",
    [CAUSE_SKEW] = "The sample is too small for the skew of the values",
    [CAUSE_DISAGREEMENT] = "Two measures of error name different winners",
    [CAUSE_ONE_STREAM] = "The winner rests on one generated stream",
    [CAUSE_FAILURE] = "A figure or table could not be made"};

typedef struct {
    arena memory;
    FILE *out;
    card *cards;
    findings *found; /* of each */
    size_t count;
} report;

static void write_link(const report *self, size_t index)
{
    fprintf(self->out, "<a href=\"#result-%zu\">", index + 1);
    html_element(self->out, "", self->cards[index].title, "</a>");
}

/* The count of the cards, if none has a figure for the theme. */
static size_t first_to_offer(const report *self, theme about)
{
    size_t first = 0;
    while (first < self->count && !self->cards[first].offered[about])
        first++;
    return first;
}

static void write_theme(report *self, theme about)
{
    name_list sentences = findings_overview(&self->memory, self->found, self->count, about);
    if (!sentences.count)
        return;
    size_t first = first_to_offer(self, about);
    const char *figure = first < self->count ? self->cards[first].offered[about] : NULL;
    fprintf(self->out, "<section class=\"theme%s\">\n<h3>%s</h3>\n", figure ? "" : " plain",
            theme_headings[about]);
    if (figure) {
        fprintf(self->out, "<div class=\"shown\">%s<p class=\"note\">From ", figure);
        write_link(self, first);
        fputs("</p></div>\n", self->out);
    }
    fputs("<div class=\"words\">\n", self->out);
    for (size_t i = 0; i < sentences.count; i++)
        html_element(self->out, "<p>", sentences.items[i], "</p>\n");
    html_element(self->out, "<p class=\"note\">", theme_terms[about], "</p>\n</div>\n</section>\n");
}

static const char *folder_name(arena *memory, const char *path)
{
    const char *folder = arena_keep(memory, path_folder(path));
    return strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder;
}

/* Results are listed under their folders, if they lie in several. */
static void write_contents(report *self)
{
    name_list folders = {0};
    for (size_t i = 0; i < self->count; i++)
        names_add_once(&self->memory, &folders, folder_name(&self->memory, self->cards[i].path));
    fputs("<nav>\n", self->out);
    for (size_t f = 0; f < folders.count; f++) {
        fputs("<section>", self->out);
        if (folders.count > 1)
            html_element(self->out, "<b>", folders.items[f], "</b>");
        fputs("<ul>\n", self->out);
        for (size_t i = 0; i < self->count; i++)
            if (string_equal(folder_name(&self->memory, self->cards[i].path), folders.items[f])) {
                fputs("<li>", self->out);
                write_link(self, i);
                fputs("</li>\n", self->out);
            }
        fputs("</ul></section>\n", self->out);
    }
    fputs("</nav>\n", self->out);
}

static size_t count_warned(const report *self, warning_cause cause)
{
    size_t warned = 0;
    for (size_t i = 0; i < self->count; i++)
        warned += self->found[i].warnings[cause].count > 0;
    return warned;
}

static void write_cause(const report *self, warning_cause cause)
{
    size_t warned = count_warned(self, cause);
    if (!warned)
        return;
    fprintf(self->out, "<details%s><summary>%s (%zu %s)</summary>\n<ul>\n",
            cause == CAUSE_FAILURE ? " open" : "", cause_headings[cause], warned,
            warned > 1 ? "experiments" : "experiment");
    for (size_t i = 0; i < self->count; i++) {
        name_list warnings = self->found[i].warnings[cause];
        if (!warnings.count)
            continue;
        fputs("<li>", self->out);
        write_link(self, i);
        for (size_t w = 0; w < warnings.count; w++)
            html_element(self->out, "<p class=\"note\">", warnings.items[w], ".</p>");
        fputs("</li>\n", self->out);
    }
    fputs("</ul></details>\n", self->out);
}

static void write_page(report *self)
{
    size_t reduced = 0, warned = 0;
    for (size_t i = 0; i < self->count; i++)
        reduced += self->cards[i].reduced;
    for (warning_cause cause = 0; cause < CAUSES; cause++)
        warned += count_warned(self, cause);
    fprintf(self->out, "%s<p class=\"note\">Counted from <a href=\"#experiments\">%zu %s</a>", head,
            self->count, self->count > 1 ? "experiments" : "experiment");
    if (reduced)
        fprintf(self->out, ", %zu at a reduced size", reduced);
    fputs(warned ? ". Mind the <a href=\"#warnings\">warnings</a>.</p>\n" : ".</p>\n", self->out);
    for (theme about = 0; about < THEMES; about++)
        write_theme(self, about);
    fputs("<h2 id=\"experiments\">Experiments</h2>\n", self->out);
    fputs("<p class=\"note\">A win is clear of the runner-up if a test over trials tells the two "
          "apart at 5%, after Holm's correction.</p>\n",
          self->out);
    if (self->count > 1)
        write_contents(self);
    for (size_t i = 0; i < self->count; i++)
        fputs(self->cards[i].html, self->out);
    fputs(warned ? "<h2 id=\"warnings\">Warnings</h2>\n" : "", self->out);
    for (warning_cause cause = 0; cause < CAUSES; cause++)
        write_cause(self, cause);
    fputs("</html>\n", self->out);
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

static bool publish(report *self, const char *path, failure *why)
{
    draft page;
    if (!draft_open(&page, path, why))
        return false;
    self->out = page.stream;
    write_page(self);
    if (!draft_publish(&page, why))
        return false;
    for (size_t i = 0; i < self->count; i++)
        if (self->found[i].warnings[CAUSE_FAILURE].count)
            return fail(why, "%s (the rest is in %s)",
                        self->found[i].warnings[CAUSE_FAILURE].items[0], path);
    return true;
}

bool report_write(name_list result_files, const char *path, size_t threads, failure *why)
{
    report self = {.count = result_files.count};
    self.cards = arena_new(&self.memory, self.count, sizeof *self.cards);
    self.found = arena_new(&self.memory, self.count, sizeof *self.found);
    bool done = check_replaceable(path, why) && file_check_writable(path, why);
    for (size_t i = 0; done && i < self.count; i++) {
        bool lacking[THEMES];
        for (theme about = 0; about < THEMES; about++)
            lacking[about] = first_to_offer(&self, about) == self.count;
        done = card_make(&self.memory, result_files.items[i], i + 1, lacking, threads,
                         &self.cards[i], &self.found[i], why);
    }
    done = done && publish(&self, path, why);
    arena_free(&self.memory);
    return done;
}
