# The benchmark, on the optimised library. For its options: make bench BENCH_ARGS=--help

BENCH_ARGS ?=
# The folder that holds entt/, unless the compiler looks there anyway.
ENTT_INCLUDE ?=
ENTT_FLAGS = -std=c++17 $(addprefix -isystem ,$(ENTT_INCLUDE))
HAS_ENTT := $(shell $(CXX) $(ENTT_FLAGS) -E -include entt/config/version.h -x c++ /dev/null \
	>/dev/null 2>&1 && echo yes)

BENCH_OBJECTS := $(call objects,static,$(filter-out %/no_entt.c,$(wildcard tests/bench/*.c)))
BENCH := $(BUILD)/tests/$(if $(HAS_ENTT),bench-entt,bench)

$(BUILD)/obj/static/tests/bench/entt.o: tests/bench/entt.cpp
	@mkdir -p $(@D)
	$(QUIET)$(CXX) $(ENTT_FLAGS) -O3 -g -DNDEBUG -ffp-contract=off -fno-math-errno \
		$(MACHINE_CFLAGS) $(WARNINGS) $(WERROR) -Isrc/include -MMD -MP -c $< -o $@

$(BUILD)/tests/bench-entt: $(BENCH_OBJECTS) $(BUILD)/obj/static/tests/bench/entt.o $(BUILD)/libsqecs.a
	$(QUIET)$(CXX) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/bench: $(BENCH_OBJECTS) $(call objects,static,tests/bench/no_entt.c) $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/bench $(BUILD)/tests/bench-entt: | $(BUILD)/bench
$(BUILD)/bench:
	@mkdir -p $@ $(BUILD)/tests

.PHONY: bench bench-docs test-bench
bench: $(BENCH) ## measure against plain SQLite, an array loop and EnTT
	$< --scratch $(BUILD)/bench $(BENCH_ARGS)

bench-docs: $(BENCH) ## measure, and put the table and the chart into docs/
	$< --scratch $(BUILD)/bench --markdown --chart $(BUILD)/bench/chart.svg >$(BUILD)/bench/table.md
	sed -e '/<!-- table -->/r $(BUILD)/bench/table.md' \
		-e '/<!-- table -->/,/<!-- end of table -->/{/<!--/!d;}' \
		docs/performance.md >$(BUILD)/bench/performance.md
	cp $(BUILD)/bench/performance.md docs/performance.md
	cp $(BUILD)/bench/chart.svg docs/images/performance.svg

test-bench: $(BENCH) ## the benchmark's contestants give equal results
	$< --scratch $(BUILD)/bench --quick
test: test-bench

$(BUILD)/lint/tests/bench/%: LINT_FLAGS += $(addprefix -isystem ,$(ENTT_INCLUDE))
ifeq ($(HAS_ENTT),)
$(BUILD)/lint/tests/bench/entt.cpp.ok:
	@echo "  tests/bench/entt.cpp is not compiled or tidied: set ENTT_INCLUDE"
endif
