/* A card shows a figure and a sentence, and folds the rest away. */
#include "report/card.h"

#include "report/escape.h"
#include "report/exhibits.h"
#include "report/memory_stream.h"
#include "report/plot/pictures.h"
#include "report/tables/pivot.h"

#include <string.h>

enum {
    MAX_TABLE_ROWS = 200
};

#define PIXELS_PER_POINT 1.6 /* makes a figure's type about as large as the page's */

typedef struct {
    arena *memory;
    subject topic;
    exhibits all;
    picture *pictures;
    findings *found;
    FILE *out;
} card_writer;

/* As an image, a figure's names for its own parts cannot clash with another's. */
static void write_image(FILE *out, const spec *wanted, const picture *drawn)
{
    fprintf(out, "<figure><img width=\"%.0f\" ", PIXELS_PER_POINT * drawn->made.width);
    html_element(out, "alt=\"", wanted->title ? wanted->title : wanted->name,
                 "\" src=\"data:image/svg+xml,");
    for (const unsigned char *at = (const unsigned char *)drawn->images[IMAGE_SVG].bytes; *at;
         at++) {
        if (*at == '\t' || *at == '\n')
            fputc(' ', out);
        else if (*at >= 0x7F || strchr("\"#%&", *at))
            fprintf(out, "%%%02X", *at);
        else
            fputc(*at, out);
    }
    fputs("\">", out);
    if (drawn->made.caption)
        html_element(out, "<p class=\"note\">", drawn->made.caption, "</p>");
    fputs("</figure>\n", out);
}

static bool is_drawn(const picture *self)
{
    return self->images[IMAGE_SVG].length;
}

static bool illustrates(const card_writer *self, size_t index, theme about)
{
    const schema *meaning = &self->topic.meaning;
    const spec *wanted = &self->all.figures.items[index];
    const char *value = wanted->values.items[0], *headline = schema_headline(meaning);
    if (about == THEME_PAPERS)
        return self->pictures[index].made.has_published;
    if (self->found->of_sketches != (about == THEME_SKETCHES))
        return false;
    if (about == THEME_BOUNDS)
        return schema_has_use(meaning, wanted->from, value, USE_COVERAGE);
    if (about == THEME_SKETCHES)
        return schema_is_measured(meaning, value);
    return (headline && string_equal(value, headline)) ||
           schema_has_use(meaning, wanted->from, value, USE_ABSOLUTE_LOSS);
}

/* The first figure that bears on the theme, cut to its first panel so that a phone can show it. */
static const char *offer(const card_writer *self, theme about)
{
    const char *html = NULL;
    for (size_t i = 0; !html && i < self->all.figures.count; i++) {
        if (!is_drawn(&self->pictures[i]) || !illustrates(self, i, about))
            continue;
        spec single = self->all.figures.items[i];
        single.facet = (name_list){0};
        single.lenient = true;
        single.letters = false;
        single.style.width = single.style.height = 0;
        picture *drawn = pictures_draw(&self->topic, (spec_list){&single, 1}, IMAGE_SVG, 1);
        bool serves = is_drawn(drawn) && (about != THEME_PAPERS || drawn->made.has_published);
        memory_stream printed;
        write_image(memory_stream_open(&printed), &single, serves ? drawn : &self->pictures[i]);
        html = arena_keep(self->memory, memory_stream_close(&printed));
        pictures_free(drawn, 1);
    }
    return html;
}

static void add_failure(const card_writer *self, const failure *why)
{
    names_add(self->memory, &self->found->warnings[CAUSE_FAILURE],
              arena_printf(self->memory, "%s", why->message));
}

static void open_fold(FILE *out, const char *heading, size_t count)
{
    fprintf(out, "<details><summary>%s", heading);
    if (count)
        fprintf(out, " (%zu)", count);
    fputs("</summary>\n", out);
}

static void write_more_figures(const card_writer *self, size_t first)
{
    size_t more = 0;
    for (size_t i = first + 1; i < self->all.figures.count; i++)
        more += is_drawn(&self->pictures[i]);
    if (!more)
        return;
    open_fold(self->out, "More figures", more);
    fputs("<div class=\"gallery\">\n", self->out);
    for (size_t i = first + 1; i < self->all.figures.count; i++)
        if (is_drawn(&self->pictures[i]))
            write_image(self->out, &self->all.figures.items[i], &self->pictures[i]);
    fputs("</div></details>\n", self->out);
}

static void write_tables(card_writer *self)
{
    open_fold(self->out, "Tables", 0);
    for (size_t i = 0; i < self->all.tables.count; i++) {
        const spec *wanted = &self->all.tables.items[i];
        sheet made;
        failure why;
        if (!pivot_make(&self->topic.memory, &self->topic, *wanted, SHEET_HTML, MAX_TABLE_ROWS,
                        &made, &why)) {
            add_failure(self, &why);
            continue;
        }
        made.title = made.title ? made.title : wanted->name;
        sheet_write(&made, SHEET_HTML, self->out);
    }
    exhibits_print_headline(&self->topic, self->all.headline, SHEET_HTML, MAX_TABLE_ROWS / 4,
                            self->out);
    fputs("</details>\n", self->out);
}

static void write_further_findings(const card_writer *self)
{
    const findings *found = self->found;
    size_t count = found->sentences.count - (found->sentences.count > 0);
    for (warning_cause cause = 0; cause < CAUSES; cause++)
        count += found->warnings[cause].count;
    if (!count)
        return;
    open_fold(self->out, "More findings, and warnings", count);
    fputs("<ul>\n", self->out);
    for (size_t i = 1; i < found->sentences.count; i++)
        html_element(self->out, "<li>", found->sentences.items[i], "</li>\n");
    for (warning_cause cause = 0; cause < CAUSES; cause++)
        for (size_t i = 0; i < found->warnings[cause].count; i++)
            html_element(self->out, "<li class=\"warning\">", found->warnings[cause].items[i],
                         ".</li>\n");
    fputs("</ul></details>\n", self->out);
}

static void write_provenance(FILE *out, const result *data, const char *path)
{
    static const char *const attributes[] = {"command",  "inputs", "weir_version", "commit",
                                             "compiler", "cpu",    "kernel"};
    open_fold(out, "Config and provenance", 0);
    html_element(out, "<pre>", result_get(data, "config"), "</pre>\n");
    html_element(out, "<dl>\n<dt>file</dt><dd>", path, "</dd>\n");
    for (size_t i = 0; i < LENGTH(attributes); i++) {
        const char *value = result_get(data, attributes[i]);
        fprintf(out, "<dt>%s</dt>", attributes[i]);
        html_element(out, "<dd>", string_equal(value, "[]") ? "none" : value, "</dd>\n");
    }
    fputs("</dl></details>\n", out);
}

static void write_card(card_writer *self, const char *path, size_t number, size_t first,
                       const sheet *published)
{
    FILE *out = self->out;
    const subject *topic = &self->topic;
    fprintf(out, "<article id=\"result-%zu\">\n", number);
    html_element(out, "<h3>", topic->title, "</h3>\n");
    if (self->found->sentences.count)
        html_element(out, "<p>", self->found->sentences.items[0], "</p>\n");
    if (first < self->all.figures.count)
        write_image(out, &self->all.figures.items[first], &self->pictures[first]);
    write_more_figures(self, first);
    write_tables(self);
    if (published->rows) {
        open_fold(out, "Published beside ours", published->rows);
        sheet_write(published, SHEET_HTML, out);
        fputs("</details>\n", out);
    }
    write_further_findings(self);
    write_provenance(out, topic->runs->data, path);
    fputs("</article>\n", out);
}

static void fill_card(card_writer *self, size_t number, const bool *lacking, size_t threads,
                      card *made)
{
    spec_list figures = self->all.figures;
    self->pictures = pictures_draw(&self->topic, figures, IMAGE_SVG, threads);
    size_t first = 0;
    while (first < figures.count && !is_drawn(&self->pictures[first]))
        first++;
    agreement published = agreement_find(&self->topic.memory, &self->topic);
    *self->found = findings_make(self->memory, &self->topic, &published,
                                 first < figures.count ? &figures.items[first] : NULL);
    for (size_t i = 0; i < figures.count; i++)
        if (!is_drawn(&self->pictures[i]) &&
            (self->pictures[i].made.script || !figures.items[i].lenient))
            add_failure(self, &self->pictures[i].why);
    memory_stream html;
    self->out = memory_stream_open(&html);
    write_card(self, made->path, number, first, &published.beside);
    made->html = arena_keep(self->memory, memory_stream_close(&html));
    made->reduced = run_is_reduced(self->topic.runs);
    made->title = arena_printf(self->memory, "%s", self->topic.title);
    for (theme about = 0; about < THEMES; about++)
        made->offered[about] = lacking[about] ? offer(self, about) : NULL;
    pictures_free(self->pictures, figures.count);
}

bool card_make(arena *memory, const char *path, size_t number, const bool lacking[THEMES],
               size_t threads, card *made, findings *found, failure *why)
{
    card_writer self = {.memory = memory, .found = found};
    *made = (card){.path = path};
    bool read = subject_open_files(&self.topic, names_of(memory, path), why) &&
                subject_present(&self.topic, NULL, why) &&
                exhibits_read(&self.topic.memory, &self.topic, &self.all, why);
    if (read)
        fill_card(&self, number, lacking, threads, made);
    read = read && subject_is_whole(&self.topic, why);
    subject_close(&self.topic);
    return read;
}
