/* What is left of a stream after its deletions. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_SURVIVORS_H
#define BENCH_EXPERIMENTS_CORRELATED_SURVIVORS_H

#include "experiments/correlated/stream.h"

/* Stores the (key, value) pairs whose total weight is not 0 with the method `exact`, and asks it.
 * That is a floor for exact storage, which would also need an index and room for what is deleted
 * later; so it is given no time. It fails, naming the tuple, if a value or weight is not whole or a
 * pair ends below 0. It takes no job. */
method_runner survivors_store;

#endif
