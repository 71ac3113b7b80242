#include "report/plot/pictures.h"

#include "util/parallel.h"
#include "util/process.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    const subject *topic;
    spec_list figures;
    picture *pictures;
    drawing *jobs;
    size_t job_count, processes;
} studio;

/* Only the script outlasts the points, which may be many. */
static bool make_script(void *context, size_t index, failure *unused)
{
    (void)unused;
    const studio *self = context;
    picture *own = &self->pictures[index];
    arena scratch = {0};
    figure_script made;
    failure why;
    if (figure_make(&scratch, self->topic, self->figures.items[index], &made, &why)) {
        own->made = made;
        own->made.script = arena_printf(&own->memory, "%s", made.script);
        own->made.caption = made.caption ? arena_printf(&own->memory, "%s", made.caption) : NULL;
    } else {
        own->why = why;
    }
    arena_free(&scratch);
    return true;
}

static bool draw_share(void *context, size_t index, failure *unused)
{
    (void)unused;
    const studio *self = context;
    size_t first = index * self->job_count / self->processes;
    gnuplot_draw(self->jobs + first, (index + 1) * self->job_count / self->processes - first);
    return true;
}

/* gnuplot takes another font without a word. fontconfig, which chooses for it, says which. */
static void check_font(const char *font)
{
    arena scratch = {0};
    name_list known = names_split(&scratch, USUAL_FONT ",serif,sans,sans-serif,monospace", ",");
    const char *pattern = names_join(&scratch, names_split(&scratch, font, "-"), "\\-");
    const char *arguments[] = {"fc-match", "--format", "%{family}", pattern, NULL};
    process_output output = {0};
    failure absent;
    if (!names_have(known, font) && process_run(arguments, NULL, &output, &absent)) {
        name_list families = names_split(&scratch, text_string(&output.out), ",");
        bool installed = !families.count;
        for (size_t i = 0; i < families.count; i++)
            installed |= strcasecmp(families.items[i], font) == 0;
        if (!installed)
            say_warning("the font '%s' is not installed, so the figures are set in %s; `fc-list : "
                        "family` lists those that are",
                        font, families.items[0]);
    }
    process_output_free(&output);
    arena_free(&scratch);
}

/* These jobs keep their failures to themselves, so only a lack of room for threads is left. */
static void run_all(size_t count, size_t threads, bool (*job)(void *, size_t, failure *),
                    studio *work)
{
    failure unstarted;
    if (!parallel_run(count, threads, job, work, &unstarted))
        memory_exhausted();
}

picture *pictures_draw(const subject *topic, spec_list figures, image_format first, size_t threads)
{
    studio work = {topic, figures, memory_new(figures.count + 1, sizeof(picture)),
                   .jobs = memory_new(figures.count * IMAGE_FORMATS + 1, sizeof(drawing))};
    run_all(figures.count, threads, make_script, &work);
    size_t scripts = 0;
    for (const picture *each = work.pictures; each < work.pictures + figures.count; each++) {
        scripts += each->made.script != NULL;
        for (image_format format = first; each->made.script && format < IMAGE_FORMATS; format++)
            work.jobs[work.job_count++] = (drawing){each->made.script, .format = format};
    }
    work.processes = threads < scripts ? threads : scripts;
    if (scripts)
        check_font(topic->style.font);
    run_all(work.processes, threads, draw_share, &work);

    const drawing *job = work.jobs;
    for (picture *each = work.pictures; each < work.pictures + figures.count; each++)
        for (image_format format = first; each->made.script && format < IMAGE_FORMATS;
             format++, job++) {
            each->images[format] = job->image;
            if (!*each->why.message)
                each->why = job->why;
        }
    free(work.jobs);
    return work.pictures;
}

void pictures_free(picture *pictures, size_t count)
{
    for (picture *each = pictures; each < pictures + count; each++) {
        for (image_format format = 0; format < IMAGE_FORMATS; format++)
            free(each->images[format].bytes);
        arena_free(&each->memory);
    }
    free(pictures);
}
