#include "run/progress.h"

#include "measure/cost.h"
#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void draw(progress *self, double now)
{
    static const char bar[] = "##############################";
    double share = self->total > 0 ? fmin(self->done / self->total, 1) : 0;
    self->drawn_at = now;
    if (self->as_lines) {
        say_note("progress %.4f", share);
        return;
    }
    int width = sizeof bar - 1;
    fprintf(stderr, "\r\033[K[%-*.*s] %3.0f%%", width, (int)(share * width), bar, 100 * share);
    if (share > 0) {
        long left = lround(fmin((now - self->started_at) * (1 - share) / share, 1e9));
        fprintf(stderr, "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
}

progress progress_start(double total)
{
    const char *form = getenv("WEIR_PROGRESS");
    bool as_lines = form && string_equal(form, "lines");
    progress self = {.shown = as_lines || isatty(STDERR_FILENO),
                     .as_lines = as_lines,
                     .total = total,
                     .started_at = wall_seconds()};
    if (self.shown)
        draw(&self, self.started_at);
    return self;
}

void progress_add(progress *self, double amount)
{
    self->done += amount;
    double now = wall_seconds();
    if (self->shown && now - self->drawn_at >= 0.1)
        draw(self, now);
}

void progress_end(const progress *self)
{
    if (self->as_lines)
        say_note("progress 1");
    else if (self->shown)
        fputs("\r\033[K", stderr);
}
