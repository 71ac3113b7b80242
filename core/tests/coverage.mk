# The tests of a full disk stop gcov's writes too, and its complaints would join weir's one line.
# test-headers is left out: it would find gcov's symbols among the exports.
.PHONY: coverage
coverage: ## the share of the library's lines that `make test` runs, by folder
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || true
	@GCOV_ERROR_FILE=/dev/null $(MAKE) -s $(filter-out test-headers,$(TEST_NAMES)) \
	    BUILD=build/coverage CFLAGS='-O1 --coverage' >/dev/null
	@gcov -n $(CORE_SOURCES:%.c=build/coverage/%.o) | awk -F"[':% ]+" ' \
	    /^File/ { split($$2, path, "/"); folder = path[1] == "core" ? path[2] : "" } \
	    /^Lines/ && folder { lines[folder] += $$5; run[folder] += $$3 * $$5; all += $$5; all_run += $$3 * $$5; folder = "" } \
	    END { for (f in lines) printf "%-12s %5.1f%% of %d\n", f, run[f] / lines[f], lines[f] | "sort"; \
	          close("sort"); printf "%-12s %5.1f%% of %d\n", "core", all_run / all, all }'
