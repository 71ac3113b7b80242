/* The coded grid's sweep: it joins the intervals that are in use into groups, from the left, and
 * gives each group one code. */
#include "correlated/distinct/coded_grid.h"

#include "base/records.h"

/* A group may take this share of the straddlers that are still allowed. One that widens takes less,
 * to leave room for the values that will fall inside it. Both are empirical. */
#define SHARE_WITHIN 0.85
#define SHARE_WIDENING 0.6

/* An interval that is in use. They sort by their least values, the wider first. */
typedef struct {
    uint64_t least, largest_flipped;
    uint32_t cells, code;
    uint64_t wide_cells_before; /* of the earlier entries that span several values */
} entry;

typedef struct {
    uint64_t largest;
    size_t cells;
} open_group;

typedef struct {
    const weir_coded_grid *grid;
    entry *entries; /* with one more at the end, for its wide_cells_before */
    size_t count;
    size_t reach; /* the entries that start below the end of the last group tried */
    double slack; /* multiplies the allowance */
    /* The groups so far: those that reach past the start of the next, and the cells of the others.
     */
    open_group *open;
    size_t open_count, below;
    weir_coded_interval *groups; /* by their codes; they overwrite the grid's intervals */
    size_t group_count;
    uint32_t *new_codes; /* by the old */
} sweep;

/* With M = columns / ln 2, doubling the keys fills M ln 2 more cells once the first rows are full,
 * and before that each key fills about one. So this many move the estimate by about epsilon / 2. */
double weir_coded_allowance(const weir_coded_grid *self, size_t below)
{
    double scale = self->shape.columns / log(2);
    double cells = (double)(below > self->head.limit ? below : self->head.limit);
    return self->setup->options.epsilon / 2 * scale * -expm1(-cells / scale);
}

static void list_entries(sweep *self)
{
    const weir_coded_grid *grid = self->grid;
    uint32_t *cells_by_code = self->new_codes;
    for (size_t place = 0; place < weir_coded_cell_count(grid); place++)
        cells_by_code[grid->codes[place]]++;
    for (uint32_t code = 1; code < grid->code_count; code++)
        if (cells_by_code[code])
            self->entries[self->count++] =
                (entry){grid->intervals[code].least, ~grid->intervals[code].largest,
                        cells_by_code[code], code, 0};
    cells_by_code[0] = 0;
    weir_sort_records(self->entries, self->count, sizeof *self->entries);
    uint64_t wide_cells = 0;
    for (entry *next = self->entries; next < self->entries + self->count; next++) {
        next->wide_cells_before = wide_cells;
        wide_cells += next->least != ~next->largest_flipped ? next->cells : 0;
    }
    self->entries[self->count].wide_cells_before = wide_cells;
}

/* The end of the entries from `first` on that have its very interval. Adds their cells. */
static size_t end_of_equals(const sweep *self, size_t first, size_t *cells)
{
    const entry *entries = self->entries;
    size_t end = first;
    for (; end < self->count && entries[end].least == entries[first].least &&
           entries[end].largest_flipped == entries[first].largest_flipped;
         end++)
        *cells += entries[end].cells;
    return end;
}

/* The cells of the wide entries from `first` on that start below `largest`. */
static size_t cells_ahead(sweep *self, size_t first, uint64_t largest)
{
    while (self->reach < self->count && self->entries[self->reach].least < largest)
        self->reach++;
    while (self->reach > first && self->entries[self->reach - 1].least >= largest)
        self->reach--;
    return self->reach > first ? (size_t)(self->entries[self->reach].wide_cells_before -
                                          self->entries[first].wide_cells_before)
                               : 0;
}

/* Closes the groups that end by `least`, and returns the cells of the others. */
static size_t cells_over(sweep *self, uint64_t least)
{
    size_t over = 0, kept = 0;
    for (size_t i = 0; i < self->open_count; i++)
        if (self->open[i].largest <= least)
            self->below += self->open[i].cells;
        else {
            over += self->open[i].cells;
            self->open[kept++] = self->open[i];
        }
    self->open_count = kept;
    return over;
}

/* Makes the group that starts with this entry, and returns the first that it leaves out. */
static size_t make_group(sweep *self, size_t first)
{
    weir_coded_interval group = {self->entries[first].least, ~self->entries[first].largest_flipped};
    double over = (double)cells_over(self, group.least);
    double room = self->slack * weir_coded_allowance(self->grid, self->below) - over;
    size_t cells = 0, end = end_of_equals(self, first, &cells);
    while (end < self->count) {
        uint64_t largest = ~self->entries[end].largest_flipped;
        double share = largest > group.largest ? SHARE_WIDENING : SHARE_WITHIN;
        largest = largest > group.largest ? largest : group.largest;
        size_t joined = cells, next = end_of_equals(self, end, &joined);
        if ((double)joined > share * (room - (double)cells_ahead(self, next, largest)))
            break;
        group.largest = largest;
        cells = joined;
        end = next;
    }
    for (size_t i = first; i < end; i++)
        self->new_codes[self->entries[i].code] = (uint32_t)self->group_count;
    self->groups[self->group_count++] = group;
    self->open[self->open_count++] = (open_group){group.largest, cells};
    return end;
}

/* If merges have left too many groups for 16 bits, it allows more straddlers, and queries then say
 * so. */
static void make_groups(sweep *self)
{
    for (self->slack = 1; self->slack == 1 || self->group_count > WEIR_CODED_MOST_SWEPT;
         self->slack *= 2) {
        self->group_count = 1;
        self->open_count = self->below = self->reach = 0;
        for (size_t first = 0; first < self->count;)
            first = make_group(self, first);
    }
}

bool weir_coded_sweep(weir_coded_grid *self)
{
    weir_heap *heap = self->setup->heap;
    size_t codes = self->code_count;
    sweep work = {.grid = self,
                  .entries = weir_heap_take(heap, codes, sizeof *work.entries),
                  .open = weir_heap_take(heap, codes, sizeof *work.open),
                  .groups = self->intervals,
                  .new_codes = weir_heap_new(heap, codes, sizeof *work.new_codes)};
    bool done = work.entries && work.open && work.new_codes;
    if (done) {
        list_entries(&work);
        make_groups(&work);
        for (size_t place = 0; place < weir_coded_cell_count(self); place++)
            self->codes[place] = (uint16_t)work.new_codes[self->codes[place]];
        self->swept = self->code_count = work.group_count;
    }
    weir_heap_free(heap, work.entries, codes, sizeof *work.entries);
    weir_heap_free(heap, work.open, codes, sizeof *work.open);
    weir_heap_free(heap, work.new_codes, codes, sizeof *work.new_codes);
    return done && weir_coded_resize_codes(self, self->code_count);
}
