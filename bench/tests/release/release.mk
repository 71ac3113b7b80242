# The library's ABI beside that of each release. A baseline is never written again.
ABI_BUILD := $(BUILD)/abi
ABI_OF = abidw --headers-dir core/include --drop-private-types --drop-undefined-syms \
    --exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-show-locs \
    --no-architecture --no-elf-needed

.PHONY: abi
abi: ## check that programs linked with a release run on this library
	@$(MAKE) -s $(ABI_BUILD)/libweir.so.1 BUILD=$(ABI_BUILD) CFLAGS='-O0 -g' >/dev/null
	@$(ABI_OF) $(ABI_BUILD)/libweir.so.1 > $(ABI_BUILD)/libweir.abi
	@for released in bench/tests/release/*/libweir.abi; do \
	    $(PYTHON) bench/tests/release/abi.py $$released $(ABI_BUILD)/libweir.abi || exit; done

.PHONY: record-release
record-release: all abi
	@WEIR_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(abspath bench/python) PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) bench/tests/release/record.py $(ABI_BUILD)/libweir.abi
