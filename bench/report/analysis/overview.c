/* Adds up the findings of many results. Every number here is counted from them. */
#include "report/analysis/findings.h"

#include "report/tables/digits.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMED = 4,   /* rivals or bounds in one sentence */
    LEAST_SHARE = 10 /* a league with under a tenth of the largest one's ratios is left out */
};

/* The contests that have the same rival dimension, metric and baseline. Experiments field different
 * rivals, so wins would not add up fairly; ratios to the baseline do. */
typedef struct {
    const contest *first;
    numbering names;
    standing *teams; /* by name */
    size_t ratio_count;
} league;

static bool belongs(const contest *each, const contest *first)
{
    return string_equal(each->rival, first->rival) && string_equal(each->metric, first->metric) &&
           string_equal(each->teams->name, first->teams->name);
}

static void add_ratios(arena *memory, standing *sum, const standing *more)
{
    double *ratios = arena_new(memory, sum->ratio_count + more->ratio_count, sizeof *ratios);
    if (sum->ratio_count)
        memcpy(ratios, sum->ratios, sum->ratio_count * sizeof *ratios);
    memcpy(ratios + sum->ratio_count, more->ratios, more->ratio_count * sizeof *ratios);
    *sum = (standing){more->name, .ratios = ratios,
                      .ratio_count = sum->ratio_count + more->ratio_count};
}

static league form_league(arena *memory, contest_list all, const contest *first)
{
    size_t room = 1;
    for (size_t i = 0; i < all.count; i++)
        room += all.items[i].count;
    league made = {first, {.memory = memory}, arena_new(memory, room, sizeof(standing))};
    for (const contest *each = all.items; each < all.items + all.count; each++)
        for (size_t t = 1; belongs(each, first) && t < each->count; t++) {
            const standing *team = &each->teams[t];
            if (team->ratio_count)
                add_ratios(memory, &made.teams[numbering_add(&made.names, team->name)], team);
            made.ratio_count += team->ratio_count;
        }
    return made;
}

static double median_ratio(const standing *team)
{
    return gsl_stats_median_from_sorted_data(team->ratios, 1, team->ratio_count);
}

static int by_most_cells(const void *left, const void *right)
{
    const standing *a = left, *b = right;
    return a->ratio_count != b->ratio_count ? (a->ratio_count < b->ratio_count ? 1 : -1)
                                            : strcmp(a->name, b->name);
}

static int by_median_ratio(const void *left, const void *right)
{
    double a = median_ratio(left), b = median_ratio(right);
    return a != b ? (a > b) - (a < b) : by_most_cells(left, right);
}

/* Names those that ran most often. */
static const char *word_league(arena *memory, league *self)
{
    const contest *first = self->first;
    size_t named = self->names.count < MAX_NAMED ? self->names.count : MAX_NAMED;
    qsort(self->teams, self->names.count, sizeof *self->teams, by_most_cells);
    for (standing *team = self->teams; team < self->teams + named; team++)
        qsort(team->ratios, team->ratio_count, sizeof *team->ratios, compare_numbers);
    qsort(self->teams, named, sizeof *self->teams, by_median_ratio);
    name_list parts = {0};
    for (const standing *team = self->teams; team < self->teams + named; team++) {
        size_t better = 0;
        for (size_t i = 0; i < team->ratio_count; i++)
            better += first->highest ? team->ratios[i] > 1 : team->ratios[i] < 1;
        names_add(memory, &parts,
                  arena_printf(memory, "%s for %s (better in %zu of %zu%s)",
                               digits_rounded(median_ratio(team), 2).text, team->name, better,
                               team->ratio_count, parts.count ? "" : " cells"));
    }
    return arena_printf(memory, "Relative to the %s %s, the %s is typically %s.", first->rival,
                        first->teams->name, first->label, names_in_words(memory, parts));
}

/* Methods are told apart by their errors. Sketches are sized for an error, so by their costs. */
static contest_list choose_contests(arena *memory, const findings *all, size_t count,
                                    bool of_sketches)
{
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += all[i].contests.count;
    contest_list chosen = {arena_new(memory, room, sizeof(contest)), 0};
    for (const findings *each = all; each < all + count; each++)
        for (size_t c = 0; each->of_sketches == of_sketches && c < each->contests.count; c++)
            if (each->contests.items[c].measured == of_sketches)
                chosen.items[chosen.count++] = each->contests.items[c];
    return chosen;
}

/* A sentence on the largest league of each kind of rival, or for costs of each metric. */
static name_list word_contests(arena *memory, contest_list chosen)
{
    numbering subjects = {.memory = memory};
    league *largest = arena_new(memory, chosen.count + 1, sizeof *largest);
    size_t most = 0;
    for (const contest *each = chosen.items; each < chosen.items + chosen.count; each++) {
        league formed = form_league(memory, chosen, each);
        league *kept =
            &largest[numbering_add(&subjects, each->measured ? each->metric : each->rival)];
        *kept = formed.ratio_count > kept->ratio_count ? formed : *kept;
        most = formed.ratio_count > most ? formed.ratio_count : most;
    }
    name_list sentences = {0};
    for (size_t i = 0; i < subjects.count; i++)
        if (largest[i].ratio_count * LEAST_SHARE > most)
            names_add(memory, &sentences, word_league(memory, &largest[i]));
    return sentences;
}

static int by_most_failed(const void *left, const void *right)
{
    const verdict *a = left, *b = right;
    return a->failed != b->failed ? (a->failed < b->failed ? 1 : -1) : strcmp(a->bound, b->bound);
}

/* One verdict for each bound that has the guarantee; those that failed most come first. */
static verdict_list add_verdicts(arena *memory, verdict_list all, const char *guarantee)
{
    numbering bounds = {.memory = memory};
    verdict *sums = arena_new(memory, all.count, sizeof *sums);
    for (const verdict *one = all.items; one < all.items + all.count; one++) {
        if (!string_equal(one->guarantee, guarantee))
            continue;
        verdict *sum = &sums[numbering_add(&bounds, one->bound)];
        sum->bound = one->bound;
        sum->cells += one->cells;
        sum->failed += one->failed;
    }
    qsort(sums, bounds.count, sizeof *sums, by_most_failed);
    return (verdict_list){sums, bounds.count};
}

static const char *word_guarantee(arena *memory, verdict_list sums, const char *guarantee)
{
    size_t cells = 0, failing = 0;
    name_list bounds = {0}, parts = {0};
    for (const verdict *one = sums.items; one < sums.items + sums.count; one++) {
        cells += one->cells;
        names_add(memory, &bounds, one->bound);
        if (one->failed && ++failing <= MAX_NAMED)
            names_add(memory, &parts,
                      arena_printf(memory, "%s in %zu of %zu%s", one->bound, one->failed,
                                   one->cells, parts.count ? "" : " cells"));
    }
    if (failing > MAX_NAMED)
        names_add(memory, &parts, arena_printf(memory, "%zu more", failing - MAX_NAMED));
    if (!failing)
        return arena_printf(memory, "The %s bounds (%s) keep their promise in all %zu cells.",
                            guarantee, names_join(memory, bounds, ", "), cells);
    return arena_printf(memory, "Of the %s bounds, these cover less than they promise: %s.",
                        guarantee, names_in_words(memory, parts));
}

/* A sketch's interval is part of the sketch, and no bound that one could choose. */
static name_list word_bounds(arena *memory, const findings *all, size_t count)
{
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += all[i].verdicts.count;
    verdict_list chosen = {arena_new(memory, room, sizeof(verdict)), 0};
    name_list guarantees = {0}, sentences = {0};
    for (const findings *each = all; each < all + count; each++)
        for (size_t i = 0; !each->of_sketches && i < each->verdicts.count; i++) {
            chosen.items[chosen.count++] = each->verdicts.items[i];
            names_add_once(memory, &guarantees, each->verdicts.items[i].guarantee);
        }
    for (size_t i = 0; i < guarantees.count; i++)
        names_add(memory, &sentences,
                  word_guarantee(memory, add_verdicts(memory, chosen, guarantees.items[i]),
                                 guarantees.items[i]));
    return sentences;
}

static const char *const outcomes[] = {
    "Most numbers are near", "The order holds, but not the level", "Most numbers are not near"};

/* An order holds if three pairs in four keep it; chance alone keeps two. */
static size_t outcome_of_place(const agreement *own)
{
    if (2 * own->near > own->compared)
        return 0;
    return own->ordered && 4 * own->alike >= 3 * own->ordered ? 1 : 2;
}

/* A source is a paper, and after a comma the place in it. */
static name_list word_papers(arena *memory, const findings *all, size_t count)
{
    name_list papers = {0}, sentences = {0};
    const char **paper_of = arena_new(memory, count + 1, sizeof *paper_of);
    for (size_t i = 0; i < count; i++) {
        paper_of[i] = arena_printf(memory, "%.*s", (int)strcspn(all[i].paper, ","), all[i].paper);
        if (all[i].published.compared)
            names_add_once(memory, &papers, paper_of[i]);
    }
    for (size_t p = 0; p < papers.count; p++) {
        agreement sum = {0};
        name_list places[LENGTH(outcomes)] = {0};
        for (size_t i = 0; i < count; i++) {
            const agreement *own = &all[i].published;
            if (!own->compared || !string_equal(paper_of[i], papers.items[p]))
                continue;
            agreement_add(&sum, own);
            const char *place = all[i].paper + strlen(paper_of[i]);
            if (*place)
                names_add_once(memory, &places[outcome_of_place(own)], place + strspn(place, ", "));
        }
        names_add(memory, &sentences,
                  arena_printf(memory, "%s: %s", papers.items[p], agreement_words(memory, &sum)));
        for (size_t i = 0; i < LENGTH(outcomes); i++)
            if (places[i].count)
                names_add(memory, &sentences,
                          arena_printf(memory, "%s: %s.", outcomes[i],
                                       names_join(memory, places[i], "; ")));
    }
    return sentences;
}

name_list findings_overview(arena *memory, const findings *all, size_t count, theme about)
{
    if (about == THEME_BOUNDS)
        return word_bounds(memory, all, count);
    if (about == THEME_PAPERS)
        return word_papers(memory, all, count);
    return word_contests(memory, choose_contests(memory, all, count, about == THEME_SKETCHES));
}
