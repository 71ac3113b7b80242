# The program carries the Python side of the pipe, so that `import weir` works in any plug-in.
$(BUILD)/python_runtime.c: bench/python/weir/plugin.py
	@mkdir -p $(@D) && { echo 'const char python_runtime[] = {'; \
	    od -An -v -td1 $< | sed -E 's/[0-9]+/&,/g'; echo '0};'; } > $@
$(BUILD)/python_runtime.o: $(BUILD)/python_runtime.c
	@$(CC) $(CFLAGS) -c $< -o $@
$(BUILD)/libbench.a $(BUILD)/identity.c: $(BUILD)/python_runtime.o

# For `make speed`: one example as a shared object, and built into a copy of the program.
$(BUILD)/bench/speed/built_in: $(BUILD)/bench/cli/main.o
$(BUILD)/bench/speed/built_in.o tidy/bench/speed/built_in.c: BENCH_FLAGS += -Iconfigs/plugins
$(BUILD)/libholt.so: configs/plugins/holt_winters.c
	@$(CC) $(CFLAGS) $(LANGUAGE) $(SOURCE_WARNINGS) -Icore/include -shared -fPIC $< -o $@
speed-programs: $(BUILD)/libholt.so
