/* Adds up the findings of many results. Every number here is counted from them. */
#include "report/analysis/findings.h"

#include "report/analysis/trust.h"
#include "report/tables/digits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The contests of one rival dimension: on the headline metrics, or on one measured metric. */
typedef struct {
    const contest *first;
    numbering names;
    standing *teams; /* by name */
} league;

static bool belongs(const contest *each, const contest *first)
{
    return string_equal(each->rival, first->rival) && each->measured == first->measured &&
           (!each->measured || string_equal(each->metric, first->metric));
}

static void add_standing(arena *memory, standing *sum, const standing *more, bool same_baseline)
{
    sum->name = more->name;
    sum->entered += more->entered;
    sum->wins += more->wins;
    sum->clear += more->clear;
    if (!same_baseline || !more->ratio_count)
        return;
    double *ratios = arena_new(memory, sum->ratio_count + more->ratio_count, sizeof *ratios);
    if (sum->ratio_count)
        memcpy(ratios, sum->ratios, sum->ratio_count * sizeof *ratios);
    memcpy(ratios + sum->ratio_count, more->ratios, more->ratio_count * sizeof *ratios);
    sum->ratios = ratios;
    sum->ratio_count += more->ratio_count;
}

static league form_league(arena *memory, contest_list all, const contest *first)
{
    size_t room = 1;
    for (size_t i = 0; i < all.count; i++)
        room += all.items[i].count;
    league made = {first, {.memory = memory}, arena_new(memory, room, sizeof(standing))};
    for (const contest *each = first; each < all.items + all.count; each++) {
        if (!belongs(each, first))
            continue;
        bool same_baseline = string_equal(each->metric, first->metric) &&
                             string_equal(each->teams->name, first->teams->name);
        for (size_t t = 0; t < each->count; t++)
            add_standing(memory, &made.teams[numbering_add(&made.names, each->teams[t].name)],
                         &each->teams[t], same_baseline);
    }
    return made;
}

static int by_wins(const void *left, const void *right)
{
    const standing *a = left, *b = right;
    return a->wins != b->wins ? (a->wins < b->wins) - (a->wins > b->wins)
                              : strcmp(a->name, b->name);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static const char *word_league(arena *memory, league *self, bool of_sketches)
{
    const contest *first = self->first;
    const char *baseline = first->teams->name;
    qsort(self->teams, self->names.count, sizeof *self->teams, by_wins);
    standing *top = self->teams, *next = top + 1;
    text words = {0};
    if (of_sketches)
        text_printf(&words, "%s ", top->name);
    else
        text_printf(&words, "Among the %ss, %s ", first->rival, top->name);
    if (first->measured)
        text_printf(&words, "has the %s %s", first->highest ? "highest" : "lowest", first->label);
    else
        text_add(&words, "is the most accurate");
    text_printf(&words, " in %zu of the %zu cells in which it competes", top->wins, top->entered);
    if (top->clear)
        text_printf(&words, ", and clearly so in %zu", top->clear);
    if (top->ratio_count && !first->measured && !string_equal(top->name, baseline))
        text_printf(&words, ". In the median cell its %s is %s times that of %s", first->label,
                    digits_rounded(median(top->ratios, top->ratio_count), 2).text, baseline);
    if (self->names.count > 1 && next->wins)
        text_printf(&words, ". Next comes %s, in %zu of %zu", next->name, next->wins,
                    next->entered);
    text_add(&words, ".");
    return arena_keep(memory, words.bytes);
}

/* Costs decide between sketches. Between methods they are left to each experiment's card. */
static name_list word_contests(arena *memory, const findings *all, size_t count, bool of_sketches)
{
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += all[i].contests.count;
    contest_list chosen = {arena_new(memory, room, sizeof(contest)), 0};
    for (int measured = 0; measured <= of_sketches; measured++)
        for (const findings *each = all; each < all + count; each++)
            for (size_t c = 0; each->of_sketches == of_sketches && c < each->contests.count; c++)
                if (each->contests.items[c].measured == measured)
                    chosen.items[chosen.count++] = each->contests.items[c];
    name_list sentences = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        size_t first = 0;
        while (!belongs(&chosen.items[i], &chosen.items[first]))
            first++;
        if (first < i)
            continue;
        league formed = form_league(memory, chosen, &chosen.items[i]);
        names_add(memory, &sentences, word_league(memory, &formed, of_sketches));
    }
    return sentences;
}

static const char *word_guarantee(arena *memory, const findings *all, size_t count,
                                  const char *guarantee)
{
    size_t cells = 0, failed = 0;
    name_list bounds = {0}, failing = {0};
    const verdict *worst = NULL;
    for (const findings *each = all; each < all + count; each++)
        for (size_t i = 0; i < each->verdicts.count; i++) {
            const verdict *one = &each->verdicts.items[i];
            if (!string_equal(one->guarantee, guarantee))
                continue;
            cells += one->cells;
            failed += one->failed;
            names_add_once(memory, &bounds, one->bound);
            if (one->failed)
                names_add_once(memory, &failing, one->bound);
            if (one->failed && (!worst || one->lowest < worst->lowest))
                worst = one;
        }
    if (!worst)
        return arena_printf(memory, "The %s bounds (%s) keep their promise in all %zu cells.",
                            guarantee, names_join(memory, bounds, ", "), cells);
    return arena_printf(memory,
                        "The %s bounds cover significantly less than they promise in %zu of %zu "
                        "cells (%s). At worst, %s covers %s%%.",
                        guarantee, failed, cells, names_join(memory, failing, ", "), worst->bound,
                        trust_percent(worst->lowest).text);
}

static name_list word_bounds(arena *memory, const findings *all, size_t count)
{
    name_list guarantees = {0}, sentences = {0};
    for (const findings *each = all; each < all + count; each++)
        for (size_t i = 0; i < each->verdicts.count; i++)
            names_add_once(memory, &guarantees, each->verdicts.items[i].guarantee);
    for (size_t i = 0; i < guarantees.count; i++)
        names_add(memory, &sentences, word_guarantee(memory, all, count, guarantees.items[i]));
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
    return word_contests(memory, all, count, about == THEME_SKETCHES);
}
