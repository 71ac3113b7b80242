# Each C file here is one libFuzzer target. `make fuzz-NAME` runs one, for FUZZ_SECONDS. What it
# has learnt, and any input that fails, stay in the build folder.
FUZZ_SECONDS ?= 120
FUZZ_NAMES := $(basename $(notdir $(wildcard bench/tests/fuzz/*.c)))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SEEDS_config := $(wildcard configs/*/)
FUZZ_SEEDS_sketch := $(wildcard */tests/fixtures)

$(call programs,bench/tests/fuzz/*.c): %: %.o $(ARCHIVES)
	$(LINK) -fsanitize=fuzzer $(BENCH_LIBS)

.PHONY: fuzz fuzzers
fuzz: $(addprefix fuzz-,$(FUZZ_NAMES)) ## run libFuzzer on each parser, for two minutes each
fuzzers: | $(SETUP)
	@.ci/install fuzz
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g1 -w' \
	    SANITIZE=address,undefined,fuzzer-no-link $(addprefix $(FUZZ_BUILD)/bench/tests/fuzz/,$(FUZZ_NAMES))
fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/bench/tests/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
	    -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* \
	    $(wildcard bench/tests/fuzz/seeds/$*) $(FUZZ_SEEDS_$*)
