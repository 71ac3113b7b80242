/* Seasonal offsets by fading averages, as in the method of Holt and Winters (Winters, 1960).
 *
 * For a period of P windows, each phase keeps a fading mean of how far its values lay from the mean
 * of the P windows before them. To find P, every candidate is followed, and scored by how much of
 * the squared error its offsets would have removed.
 *
 * No guarantee. A window takes time in proportion to the longest period. Space is 32 bytes for each
 * window of a given period, and 330 kB for all the candidates. */
#include "methods/adaptive/season.h"

#include "internal/lanes.h"

#include <weir/adaptive.h>

/* Both were chosen by trial: a phase remembers about 20 periods, and a score 256 windows. */
#define PHASE_KEPT 0.95
#define SCORE_KEPT (255.0 / 256)

/* A sum of values times their exposures, and of the exposures. */
typedef struct {
    double values, exposure;
} weighted;

typedef struct {
    uint64_t windows;
    uint64_t best; /* the candidate with the highest score above 0; else 0 */
    /* A ring of the latest windows; then the phases of each candidate; then a score for each. */
    weighted cells[];
} season;

typedef struct {
    size_t shortest, longest;
    size_t phases; /* of all */
} candidates;

static candidates candidates_of(int64_t period)
{
    size_t shortest = period == WEIR_PERIOD_AUTO ? 2 : (size_t)period;
    size_t longest = period == WEIR_PERIOD_AUTO ? WEIR_LONGEST_AUTO_PERIOD : (size_t)period;
    return (candidates){shortest, longest, (shortest + longest) * (longest - shortest + 1) / 2};
}

size_t weir_season_doubles(int64_t period)
{
    candidates all = candidates_of(period);
    return (sizeof(season) + (all.longest + all.phases) * sizeof(weighted)) / sizeof(double) +
           all.longest - all.shortest + 1;
}

/* `recent` is the last period's sum. Returns what was expected, and then learns. */
static weir_phase follow_phase(weighted *phase, double *score, weighted recent, size_t period,
                               double value, double exposure)
{
    /* An offset starts from 0, with the weight of one usual window, which fades as the others do.
     */
    double support = weir_larger(phase->exposure,
                                 PHASE_KEPT * phase->exposure + recent.exposure / (double)period);
    weir_phase expected = {recent.values / recent.exposure, phase->values / support, support};
    double gap = value - expected.mean;
    phase->values = PHASE_KEPT * phase->values + exposure * gap;
    phase->exposure = PHASE_KEPT * phase->exposure + exposure;
    *score = SCORE_KEPT * *score + exposure * expected.offset * (2 * gap - expected.offset);
    return expected;
}

weir_phase weir_season_update(void *state, int64_t period, double value, double exposure)
{
    season *self = state;
    candidates all = candidates_of(period);
    weighted *phases = self->cells + all.longest, recent = {0};
    double *scores = (double *)(phases + all.phases), best_score = 0;
    uint64_t chosen = period == WEIR_PERIOD_AUTO ? self->best : all.longest;
    size_t newest = self->windows % all.longest, slot = newest;
    weir_phase expected = {0};
    self->best = 0;
    for (size_t length = 1; length <= all.longest && length <= self->windows; length++) {
        slot = (slot > 0 ? slot : all.longest) - 1;
        recent.values += self->cells[slot].values;
        recent.exposure += self->cells[slot].exposure;
        if (length < all.shortest)
            continue;
        double *score = &scores[length - all.shortest];
        if (recent.exposure > 0) {
            weir_phase own = follow_phase(&phases[self->windows % length], score, recent, length,
                                          value, exposure);
            expected = length == chosen ? own : expected;
        }
        if (*score > best_score) {
            best_score = *score;
            self->best = length;
        }
        phases += length;
    }
    self->cells[newest] = (weighted){value * exposure, exposure};
    self->windows++;
    return expected;
}
