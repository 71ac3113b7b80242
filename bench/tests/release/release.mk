# The library's ABI beside that of release 1.0. The baseline is never written again.
ABI_BUILD := $(BUILD)/abi
ABI_OF = abidw --headers-dir core/include --drop-private-types --drop-undefined-syms \
    --exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-show-locs \
    --no-architecture --no-elf-needed

.PHONY: abi
abi: ## check that programs linked with release 1.0 run on this library
	@$(MAKE) -s $(ABI_BUILD)/libweir.so.1 BUILD=$(ABI_BUILD) CFLAGS='-O0 -g' >/dev/null
	@$(ABI_OF) $(ABI_BUILD)/libweir.so.1 > $(ABI_BUILD)/libweir.abi
	@$(PYTHON) bench/tests/release/abi.py bench/tests/release/1.0/libweir.abi $(ABI_BUILD)/libweir.abi
