#include "report/analysis/findings.h"

#include "report/analysis/trust.h"

enum {
    MAX_BOUND_WARNINGS = 12
};

void findings_warn(arena *memory, const subject *topic, findings *self)
{
    self->verdicts = coverage_audit(memory, topic);
    name_list *short_of = &self->warnings[CAUSE_UNDER_COVERAGE];
    size_t failed = 0;
    for (size_t i = 0; i < self->verdicts.count; i++)
        if (self->verdicts.items[i].warning && ++failed <= MAX_BOUND_WARNINGS)
            names_add(memory, short_of, self->verdicts.items[i].warning);
    if (failed > MAX_BOUND_WARNINGS)
        names_add(memory, short_of,
                  arena_printf(memory, "%zu more bounds under-cover", failed - MAX_BOUND_WARNINGS));
    self->warnings[CAUSE_SKEW] = names_of(memory, coverage_distrust(memory, topic));
    self->warnings[CAUSE_DISAGREEMENT] = names_of(memory, contests_disagreement(memory, topic));
}

static const char *word_verdicts(arena *memory, verdict_list verdicts)
{
    name_list all = {0}, failing = {0};
    for (size_t i = 0; i < verdicts.count; i++) {
        names_add_once(memory, &all, verdicts.items[i].bound);
        if (verdicts.items[i].failed)
            names_add_once(memory, &failing, verdicts.items[i].bound);
    }
    name_list holding = names_without(memory, all, failing);
    if (!failing.count)
        return "No bound was found to cover significantly less than 1 - delta.";
    return arena_printf(memory, "Coverage falls short of 1 - delta somewhere for %s%s%s.",
                        names_in_words(memory, failing), holding.count ? ", and nowhere for " : "",
                        names_in_words(memory, holding));
}

/* What the figure shows, in words; NULL if the usual order of the sentences will do. */
static const char *word_figure(arena *memory, const subject *topic, const spec *figure,
                               verdict_list verdicts)
{
    /* The narrowest bound is no winner, unless it also covers. */
    if (verdicts.count &&
        trust_companions(memory, &topic->meaning, figure->from, figure->values).count)
        return word_verdicts(memory, verdicts);
    const contest *shown = contest_of_figure(memory, topic, figure);
    return shown ? contest_sentence(memory, shown) : NULL;
}

findings findings_make(arena *memory, const subject *topic, const agreement *published,
                       const spec *figure)
{
    findings made = {.contests = contests_hold(memory, topic),
                     .paper = arena_printf(memory, "%s", topic->published.source),
                     .of_sketches = schema_first_with_use(&topic->meaning, NULL, USE_THRESHOLD)};
    agreement_add(&made.published, published);
    findings_warn(memory, topic, &made);

    name_list on_errors = {0}, on_costs = {0};
    for (const contest *each = made.contests.items;
         each < made.contests.items + made.contests.count; each++)
        names_add(memory, each->measured ? &on_costs : &on_errors, contest_sentence(memory, each));
    if (published->compared)
        names_add(memory, &made.sentences,
                  arena_printf(memory, "%s: %s", made.paper, agreement_words(memory, published)));
    if (figure)
        made.sentences =
            names_union(memory, made.sentences,
                        names_of(memory, word_figure(memory, topic, figure, made.verdicts)));
    made.sentences = names_union(memory, made.sentences, on_errors);
    if (made.verdicts.count)
        names_add_once(memory, &made.sentences, word_verdicts(memory, made.verdicts));
    made.sentences = names_union(memory, made.sentences, on_costs);
    if (on_errors.count && subject_has_one_stream(topic))
        made.warnings[CAUSE_ONE_STREAM] = names_of(memory, ONE_STREAM_WARNING);
    return made;
}
