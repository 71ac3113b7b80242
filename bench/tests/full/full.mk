# Checks that take minutes or need heavy tools. `make full-NAME` runs NAME.sh or NAME_test.c alone.
# A script that exits 77 has been skipped.
FULL_TESTS := $(call programs,bench/tests/full/*_test.c)
FULL_SCRIPTS := $(wildcard bench/tests/full/*.sh)
FULL_TEST_NAMES := $(patsubst %_test,full-%,$(notdir $(FULL_TESTS)))
FULL_SCRIPT_NAMES := $(patsubst %.sh,full-%,$(notdir $(FULL_SCRIPTS)))

$(FULL_TESTS): %: %.o $(call support,bench/tests) $(call support,core/tests) $(ARCHIVES)
	$(LINK) $(CHECK_LIBS) $(BENCH_LIBS)

.PHONY: test-full full-analyzer full-tools $(FULL_TEST_NAMES) $(FULL_SCRIPT_NAMES)
# full-tables runs those that print a table of the docs, and they are too slow to run twice.
RUN_FOR_TABLES = $(shell grep -oh 'full-[a-z_]*' bench/tests/measured/*.py)
test-full: test test-sanitized full-analyzer $(filter-out $(RUN_FOR_TABLES),$(FULL_TEST_NAMES) $(FULL_SCRIPT_NAMES)) ## those and the slow checks; installs TeX, Chromium, R and Slurm
full-analyzer: | $(SETUP)
	@.ci/install lint
	@$(MAKE) --no-print-directory lint ANALYZE=all
full-tools:
	@.ci/install full
$(FULL_TEST_NAMES): full-%: $(BUILD)/bench/tests/full/%_test $(BUILD)/weir full-tools
	$(RUN_TEST)
$(FULL_SCRIPT_NAMES): full-%: bench/tests/full/%.sh all full-tools
	@SCRATCH=$$(mktemp -d) && trap 'rm -rf "$$SCRATCH"' EXIT && \
	    SCRATCH=$$SCRATCH WEIR_PYTHON=$(PYTHON) WEIR_BUILD=$(abspath $(BUILD)) PATH="$(abspath $(BUILD)):$$PATH" $<; \
	    case $$? in 0) echo "$*: passed" ;; 77) echo "$*: skipped" ;; *) exit 1 ;; esac
