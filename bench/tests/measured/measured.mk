# The measured tables of the docs. PAGE=NAME and TABLE=NAME choose among them, WRITE=1 writes the
# figures into the pages, and KEEP=1 takes the last measurements as they are.
MEASURE = @WEIR_BUILD=$(abspath $(BUILD)) WEIR_PYTHON=$(PYTHON) PYTHONPATH=$(abspath bench/python) \
    PYTHONDONTWRITEBYTECODE=1 KEEP=$(KEEP) $(PYTHON) -u bench/tests/measured/tables.py \
    $(if $(PAGE),--page $(PAGE)) $(if $(TABLE),--table $(TABLE))

.PHONY: tables full-tables
tables: all ## measure every table of the docs again, and print it; PAGE=NAME does one page
	$(MEASURE) $(if $(WRITE),write,print)
test-full: full-tables
full-tables: all
	$(MEASURE) check

.PHONY: test-marks
test: test-marks
test-marks:
	$(PYTEST) bench/tests/measured
