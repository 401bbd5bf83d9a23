# The benchmark, on the optimised library. For its options: make bench BENCH_ARGS=--help

BENCH_ARGS ?=
# The folder that holds entt/, unless the compiler looks there anyway.
ENTT_INCLUDE ?=
ENTT_FLAGS = -std=c++17 $(addprefix -isystem ,$(ENTT_INCLUDE))
HAS_ENTT := $(shell $(CXX) $(ENTT_FLAGS) -E -include entt/config/version.h -x c++ /dev/null \
	>/dev/null 2>&1 && echo yes)

# Release 0.1, a baseline of some rows. A shallow clone lacks it.
RELEASED_COMMIT := f7938d3
HAS_RELEASE := $(shell git cat-file -e $(RELEASED_COMMIT) 2>/dev/null && echo yes)
RELEASED := $(BUILD)/released

bench_object = $(BUILD)/obj/static/tests/bench/$(1).o
BENCH_OBJECTS := $(call objects,static,$(filter-out tests/bench/no_%,$(wildcard tests/bench/*.c))) \
	$(call bench_object,cpp) $(call bench_object,$(if $(HAS_ENTT),entt,no_entt))
# The checks do without the release, which takes long to build.
QUICK_BENCH := $(BUILD)/tests/bench$(if $(HAS_ENTT),-entt)
BENCH := $(QUICK_BENCH)$(if $(HAS_RELEASE),-released)

$(BUILD)/obj/static/tests/bench/%.o: tests/bench/%.cpp
	@mkdir -p $(@D)
	$(QUIET)$(CXX) $(ENTT_FLAGS) -O3 -g -DNDEBUG -ffp-contract=off -fno-math-errno \
		$(MACHINE_CFLAGS) $(WARNINGS) $(WERROR) -Isrc/include -Iext/include -DSQECS_CORE_ONLY \
		-MMD -MP -c $< -o $@

$(RELEASED)/build/libsqecs.a:
	@mkdir -p $(RELEASED)
	git archive $(RELEASED_COMMIT) | tar -x -C $(RELEASED)
	$(QUIET)$(MAKE) -s -C $(RELEASED) BUILD=build WERROR= EXT_SOURCES= build/libsqecs.a

$(eval $(call build_rule,released,$$(CFLAGS) -DBENCH_RELEASED))

# Both libraries have the same names, so all but the release's contestants are made local.
$(RELEASED)/contestants.o: $(call objects,released,tests/bench/releases.c tests/bench/worlds.c) \
		$(RELEASED)/build/libsqecs.a
	$(QUIET)$(LD) -r $^ -o $@
	@objcopy --wildcard --keep-global-symbol='bench_released_*' $@

LINK_BENCH = $(CXX) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(QUICK_BENCH): $(BENCH_OBJECTS) $(call bench_object,no_release) $(BUILD)/libsqecs.a | $(BUILD)/bench
	$(QUIET)$(LINK_BENCH)

$(QUICK_BENCH)-released: $(BENCH_OBJECTS) $(RELEASED)/contestants.o $(BUILD)/libsqecs.a | $(BUILD)/bench
	$(QUIET)$(LINK_BENCH)

$(BUILD)/bench:
	@mkdir -p $@ $(BUILD)/tests

.PHONY: bench bench-docs test-bench
bench: $(BENCH) ## measure against plain SQLite, an array loop, EnTT and release 0.1
	$< --scratch $(BUILD)/bench $(BENCH_ARGS)

bench-docs: $(BENCH) ## measure, and put the table and the chart into docs/
	$< --scratch $(BUILD)/bench --markdown --chart $(BUILD)/bench/chart.svg >$(BUILD)/bench/table.md
	sed -e '/<!-- table -->/r $(BUILD)/bench/table.md' \
		-e '/<!-- table -->/,/<!-- end of table -->/{/<!--/!d;}' \
		docs/performance.md >$(BUILD)/bench/performance.md
	cp $(BUILD)/bench/performance.md docs/performance.md
	cp $(BUILD)/bench/chart.svg docs/images/performance.svg

test-bench: $(QUICK_BENCH) ## the benchmark's contestants give equal results
	$< --scratch $(BUILD)/bench --quick
test: test-bench

$(BUILD)/lint/tests/bench/%: LINT_FLAGS += $(addprefix -isystem ,$(ENTT_INCLUDE))
ifeq ($(HAS_ENTT),)
$(BUILD)/lint/tests/bench/entt.cpp.ok:
	@echo "  tests/bench/entt.cpp is not compiled or tidied: set ENTT_INCLUDE"
endif
