# `make help` lists the targets. Sources are found by wildcard.
VERSION := $(shell sed -n 's/^.define WEIR_VERSION "\(.*\)"/\1/p' core/include/weir/base.h)
BUILD ?= build
CFLAGS ?= -O2 -g1
# A list for -fsanitize. Such builds leave jemalloc out, as the sanitizers replace malloc.
SANITIZE ?=
# The Python for which `make setup` installs NumPy.
PYTHON ?= /usr/bin/python3

# Tables leave out the members that are zero, and `omp simd` is a hint that clang may pass over.
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2 -Wno-format-truncation \
            -Wno-missing-field-initializers -Wno-pass-failed \
            -Wno-unknown-warning-option $(if $(WERROR),-Werror)
SOURCE_WARNINGS := $(WARNINGS) -Wconversion -Wmissing-prototypes
# Without contraction every kernel rounds alike, and so gives the same bits.
LANGUAGE := -std=c11 -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
INSTRUMENT := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

CORE_FLAGS := $(LANGUAGE) -Icore/include -Icore
PACKAGES := yaml-0.1 zlib libpcap libxxhash gsl yajl
# Asked for late and once: `make setup` may have to install them first.
once = $(eval $1 := $$(shell $2))$($1)
# The folder above HDF5's include/ and lib/, for one with no hdf5.pc. By default it is h5cc's.
HDF5_PREFIX ?= $(call once,HDF5_PREFIX,pkg-config --exists hdf5 || command -v h5cc | sed 's|/bin/h5cc$$$$||')
HDF5_FLAGS = $(if $(HDF5_PREFIX),-I$(HDF5_PREFIX)/include)
HDF5_LIBS = $(if $(HDF5_PREFIX),$(HDF5_PREFIX)/lib/libhdf5.so -Xlinker -rpath=$(HDF5_PREFIX)/lib)
BY_PKG_CONFIG = $(PACKAGES) $(if $(HDF5_PREFIX),,hdf5)
PACKAGE_FLAGS = $(patsubst -I%,-isystem %,$(HDF5_FLAGS) $(PKG_CFLAGS))
PKG_CFLAGS = $(call once,PKG_CFLAGS,pkg-config --cflags $(BY_PKG_CONFIG))
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,pkg-config --libs $(BY_PKG_CONFIG))
CHECK_LIBS = $(call once,CHECK_LIBS,pkg-config --libs check gsl)
BENCH_FLAGS = $(CORE_FLAGS) -Ibench -D_GNU_SOURCE -pthread $(PACKAGE_FLAGS) \
              $(if $(SANITIZE),-DWEIR_NO_JEMALLOC)
JEMALLOC := -Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state
# The tests start the program thousands of times, and a sanitized one starts sooner at a fixed address.
BENCH_LIBS = $(HDF5_LIBS) $(PACKAGE_LIBS) -lcsv -lm -ldl -pthread $(if $(SANITIZE),-no-pie,$(JEMALLOC))

CORE_SOURCES := $(filter-out core/tests/% core/examples/%,$(wildcard core/*/*.c core/*/*/*.c))
BENCH_SOURCES := $(filter-out bench/tests/% bench/speed/% bench/cli/main.c, \
                              $(wildcard bench/*/*.c bench/*/*/*.c))
objects = $(patsubst %.c,$(BUILD)/%.o,$1)
programs = $(patsubst %.c,$(BUILD)/%,$(wildcard $1))
support = $(call objects,$(filter-out %_test.c,$(wildcard $1/*.c)))
CORE_TESTS := $(call programs,core/tests/*_test.c)
BENCH_TESTS := $(call programs,bench/tests/*_test.c)
EXAMPLES := $(call programs,core/examples/*.c)
ARCHIVES := $(BUILD)/libbench.a $(BUILD)/libweir.a
# With `setup` among the goals nothing is compiled before it ends, even under -j.
SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all library examples setup test lint format docs programs clean help
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/weir library ## the program and both libraries
library: $(BUILD)/libweir.a $(BUILD)/libweir.so.1 ## libweir alone; needs only a C compiler
examples: $(EXAMPLES) ## the example programs

setup: ## install the packages that building, tests and figures need
	@.ci/install build

COMPILE = @mkdir -p $(@D) && echo "CC $<" && $(CC) $(CPPFLAGS) $(CFLAGS) $(INSTRUMENT) -MMD -MP -c $< -o $@
LINK = @echo "LD $@" && $(CC) $(CFLAGS) $(INSTRUMENT) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

$(BUILD)/core/tests/%.o: core/tests/%.c | $(SETUP)
	$(COMPILE) $(CORE_FLAGS) -D_GNU_SOURCE $(WARNINGS)
$(BUILD)/bench/tests/%.o: bench/tests/%.c | $(SETUP)
	$(COMPILE) $(BENCH_FLAGS) $(WARNINGS)
$(BUILD)/core/%.o: core/%.c | $(SETUP)
	$(COMPILE) $(CORE_FLAGS) $(SOURCE_WARNINGS) -fPIC -fvisibility=hidden -fno-semantic-interposition
$(BUILD)/bench/%.o: bench/%.c | $(SETUP)
	$(COMPILE) $(BENCH_FLAGS) $(SOURCE_WARNINGS)

$(BUILD)/libweir.a: $(call objects,$(CORE_SOURCES))
$(BUILD)/libbench.a: $(call objects,$(BENCH_SOURCES)) $(BUILD)/identity.o
$(ARCHIVES):
	@rm -f $@ && $(AR) qcs $@ $^
# Those options, unless the linker is not GNU's kind.
if_linker_takes = $(shell echo 'int x;' | $(CC) $(LDFLAGS) -shared $1 -xc - -o $@ 2>/dev/null && echo '$1')
$(BUILD)/libweir.so.1: $(call objects,$(CORE_SOURCES))
	$(LINK) -shared $(call if_linker_takes,-Xlinker -soname=libweir.so.1 -Xlinker --no-undefined) -lm
$(BUILD)/weir: $(BUILD)/bench/cli/main.o $(ARCHIVES)
	$(LINK) $(BENCH_LIBS)
$(EXAMPLES): %: %.o $(BUILD)/libweir.a
	$(LINK) -lm

# Saved work is tied to a hash of the code that made it.
$(BUILD)/identity.c: $(call objects,$(CORE_SOURCES) $(BENCH_SOURCES))
	@printf 'const char build_commit[] = "%s", build_hash[] = "%s";\n' \
	    "$$(test -e .git && git describe --always --dirty 2>/dev/null || cat .commit 2>/dev/null)" \
	    "$$(cat $^ | sha256sum | cut -c1-32)" > $@
$(BUILD)/identity.o: $(BUILD)/identity.c
	@$(CC) $(CFLAGS) -c $< -o $@

$(CORE_TESTS): %: %.o $(call support,core/tests) $(BUILD)/libweir.a
	$(LINK) $(CHECK_LIBS)
$(BENCH_TESTS): %: %.o $(call support,bench/tests) $(call support,core/tests) $(ARCHIVES)
	$(LINK) $(CHECK_LIBS) $(BENCH_LIBS)

# Tests run from the top folder. `make test-NAME` runs NAME_test.c alone.
TEST_NAMES := $(patsubst %_test,test-%,$(notdir $(CORE_TESTS) $(BENCH_TESTS)))
test: test-python test-manual test-c ## every quick test; real data is read from $WEIR_TEST_DATA
test-c: $(TEST_NAMES)
# Under ASan and UBSan. Those in EXCEPT are left out.
test-sanitized:
	@$(MAKE) --no-print-directory $(filter-out $(EXCEPT:%=test-%),$(TEST_NAMES)) BUILD=$(BUILD)/asan \
	    CFLAGS='-O1 -g1' SANITIZE=address,undefined
RUN_TEST = @WEIR_BUILD=$(abspath $(BUILD)) WEIR_PYTHON=$(PYTHON) $<
$(patsubst %_test,test-%,$(notdir $(CORE_TESTS))): test-%: $(BUILD)/core/tests/%_test
	$(RUN_TEST)
$(patsubst %_test,test-%,$(notdir $(BENCH_TESTS))): test-%: $(BUILD)/bench/tests/%_test $(BUILD)/weir $(EXAMPLES)
	$(RUN_TEST)
test-headers: $(BUILD)/libweir.so.1
PYTEST = @WEIR_BUILD=$(abspath $(BUILD)) WEIR_PYTHON=$(PYTHON) PYTHONPATH=$(abspath bench/python) PYTHONDONTWRITEBYTECODE=1 \
    $(PYTHON) -m pytest -q -p no:cacheprovider
test-python: all
	$(PYTEST) bench/tests/release bench/python/tests
# PAGE=NAME runs one page.
test-manual: all
	$(PYTEST) bench/tests/manual $(if $(PAGE),-k $(PAGE))
.PHONY: test-c test-sanitized test-python test-manual $(TEST_NAMES)

C_FILES = $(shell find core bench configs -path bench/tests/release -prune -o -name '*.[ch]' -print)
lint: $(addprefix tidy/,$(filter %.c,$(C_FILES))) ## every linter; `make tidy/FILE` runs clang-tidy on one file
	@clang-format --dry-run --Werror $(C_FILES)
	@shellcheck .ci/install .ci/run $$(find bench datasets -name '*.sh')
	@flake8 bench configs datasets
	@$(MYPY) bench/speed datasets bench/python/weir bench/python/setup.py configs/plugins
	@MYPYPATH=bench/python $(MYPY) $(filter-out %_test.py,$(wildcard bench/tests/measured/*.py))
MYPY = mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir $(BUILD)/mypy
# The analyzer takes ten times as long as all the other checks, so it reads only the files in ANALYZE.
ANALYZE ?=
tidy/%:
	@out=$$(clang-tidy --quiet $(if $(filter all $*,$(ANALYZE)),,'--checks=-clang-analyzer-*') $* -- $(BENCH_FLAGS) 2>&1) || { echo "$$out"; exit 1; }
format: ## lay out every C file
	@clang-format -i $(C_FILES)

docs: $(BUILD)/weir ## write docs/reference.md from the descriptors
	$< list reference > docs/reference.md

clean: ## remove the build folder
	rm -rf $(BUILD)
help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 12

# Targets that live beside what they run.
include $(wildcard .packaging/*.mk */*.mk core/tests/*.mk bench/*/*.mk bench/*/*/*.mk)
programs: $(EXAMPLES) $(SPEED_PROGRAMS) $(FULL_TESTS)
-include $(shell find $(BUILD)/core $(BUILD)/bench -name '*.d' 2>/dev/null)
