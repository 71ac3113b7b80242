/* HyperLogLog (Flajolet, Fusy, Gandouet and Meunier, 2007) as a family of sketches of F0, with a
 * byte for each register and the estimator of Ertl (2017), which needs no switch for small counts.
 * With m registers the relative variance is 1.08 / m.
 *
 * A sketch's estimate is brought up to date by a merge into it, not by an add. */
#ifndef WEIR_SKETCHES_REGISTERS_H
#define WEIR_SKETCHES_REGISTERS_H

#include "internal/correlated.h"
#include "sketches/sketch.h"

typedef struct {
    weir_sketch_family base;
    uint64_t salt;
    size_t registers;
} weir_register_family;

double weir_registers_for(const weir_correlated_setup *setup);
weir_register_family weir_register_family_for(const weir_correlated_setup *setup);

#endif
