# Each C file here is one libFuzzer target. `make fuzz-NAME` runs one, for FUZZ_SECONDS. What it
# has learnt, and any input that fails, stay in the build folder.
FUZZ_SECONDS ?= 120
FUZZ_NAMES := $(basename $(notdir $(wildcard bench/tests/fuzz/*.c)))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SEEDS_config := $(wildcard configs/*/)
FUZZ_SEEDS_sketch := $(FUZZ_BUILD)/sketches $(wildcard */tests/fixtures)

$(call programs,bench/tests/fuzz/*.c): %: %.o $(ARCHIVES)
	$(LINK) -fsanitize=fuzzer $(BENCH_LIBS)

.PHONY: fuzz fuzzers fuzzer-sketches
fuzz: $(addprefix fuzz-,$(FUZZ_NAMES)) ## run libFuzzer on each parser, for two minutes each
fuzzers: | $(SETUP)
	@.ci/install fuzz
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g1 -w' \
	    SANITIZE=address,undefined,fuzzer-no-link $(addprefix $(FUZZ_BUILD)/bench/tests/fuzz/,$(FUZZ_NAMES))
fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/bench/tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
	    -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* \
	    $(wildcard bench/tests/fuzz/seeds/$*) $(FUZZ_SEEDS_$*)

# Small sketches of every method, on streams long enough to fill them.
fuzz-sketch: fuzzer-sketches
fuzzer-sketches: $(BUILD)/weir
	@seed() { seq 150 | awk '{ print $$1 % 19, $$1 * 37 % 101, 1 + $$1 % 3 }' | \
	    $< sketch build --key 1 --value 2 --weight 3 --epsilon 0.8 --delta 0.3 \
	        --query "$$2" --method "$$3" -o $(FUZZ_BUILD)/sketches/$$1; } && \
	for method in ads grid coded_grid multilevel bins; do seed f0-$$method f0 $$method || exit; done && \
	for method in exact sampler tree block_tree bins; do seed f2-$$method f2 $$method || exit; done && \
	seed f2-multilevel f2 '{type: multilevel, buckets: 16}' && \
	seed sum-multilevel sum '{type: multilevel, buckets: 16}' && \
	seed rarity rarity ads && seed hitters '{type: heavy_hitters, share: 0.4}' sampler && \
	seed sum-tree sum tree && seed f3-tree '{type: fk, k: 3}' '{type: tree, max_keys: 20}'
