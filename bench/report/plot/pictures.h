/* Drawing many figures at once. */
#ifndef BENCH_REPORT_PLOT_PICTURES_H
#define BENCH_REPORT_PLOT_PICTURES_H

#include "report/plot/figure.h"
#include "report/plot/gnuplot.h"

typedef struct {
    figure_script made; /* its script is NULL if it could not be made */
    text images[IMAGE_FORMATS];
    failure why; /* "" if it was drawn */
    arena memory;
} picture;

/* A picture for each spec, in the formats from `first` on. Warns of a font that is not installed.
 */
picture *pictures_draw(const subject *topic, spec_list figures, image_format first, size_t threads);
void pictures_free(picture *pictures, size_t count);

#endif
