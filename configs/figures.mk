# Runs the shipped configs. `make figure-NAME` runs one at its reduced size, as in
# `make figure-studies/suite`. Results that are up to date are only drawn again.
SHIPPED = $(patsubst configs/%.yaml,%,$(shell grep -L '^. needs ' /dev/null $(wildcard configs/*/*.yaml) | grep ^configs))
# $1 is the config's name and $2 holds further arguments.
RUN_SHIPPED = @mkdir -p $(dir results/$1) && echo "weir run $1 $2" && \
    $(BUILD)/weir run configs/$1.yaml -o results/$1.h5 --plots plots/$1 $2 > results/$1.log 2>&1 || \
    { cat results/$1.log; exit 1; }
# The report opens with figures of the first results that have them, so these lead their folders.
led_by = $1 $(filter-out $1,$(filter $(dir $1)%,$(SHIPPED)))
LEADING = $(call led_by,examples/first) $(call led_by,law-zaniolo/table-1) \
          $(call led_by,tirthapura-woodruff/space-by-size)
REPORT = $(BUILD)/weir report $(patsubst %,results/%.h5,$(LEADING) $(filter-out $(LEADING),$(SHIPPED))) -o plots

.PHONY: figures paper
figures: $(SHIPPED:%=figure-%) ## every figure and table at a reduced size, and plots/index.html
	@$(REPORT)
paper: $(SHIPPED:%=paper-%) ## the same at full size, and bare versions for a paper in plots/*/*/bare
	@$(REPORT)
$(SHIPPED:%=figure-%): figure-%: $(BUILD)/weir
	$(call RUN_SHIPPED,$*,--quick)
$(SHIPPED:%=paper-%): paper-%: $(BUILD)/weir
	$(call RUN_SHIPPED,$*,)
	@$(BUILD)/weir plot results/$*.h5 --bare -o plots/$*/bare >> results/$*.log 2>&1 || \
	    { cat results/$*.log; exit 1; }
