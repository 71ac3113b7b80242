#include "experiments/kind.h"

#define KIND(name) extern const kind name##_kind;
#include "experiments/table.def"
#undef KIND

static const weir_descriptor *const kinds[] = {
#define KIND(name) &name##_kind.descriptor,
#include "experiments/table.def"
    NULL,
};

const weir_registry kind_registry = {"kind", "kinds of experiment: the key `kind`", kinds};
