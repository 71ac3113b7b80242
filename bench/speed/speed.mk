# Each script here but the harness and the peers is one comparison. `make speed-NAME` runs one.
SPEED_PROGRAMS := $(call programs,bench/speed/*.c)
SPEED_NAMES := $(filter-out harness peer_%,$(basename $(notdir $(wildcard bench/speed/*.py))))
RUN_COMPARISON = WEIR_BUILD=$(abspath $(BUILD)) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) -u

$(SPEED_PROGRAMS): %: %.o $(ARCHIVES)
	$(LINK) $(BENCH_LIBS)

.PHONY: speed speed-programs
speed-programs: $(BUILD)/weir $(SPEED_PROGRAMS)
speed: speed-programs ## time weir beside NumPy, Numba, pandas and DuckDB
	@.ci/install speed
	@for name in $(SPEED_NAMES); do $(RUN_COMPARISON) bench/speed/$$name.py || exit; done
speed-%: speed-programs
	@$(RUN_COMPARISON) bench/speed/$*.py
