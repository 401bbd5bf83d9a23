# sqecs.hpp. The tests of lambdas are built against the core alone, to show that it needs no SQLite.

CXX_TEST_FLAGS = -std=c++17 -pedantic-errors $(WARNINGS) -Wshadow $(WERROR) $(INCLUDES) -Itests \
	$(SANITIZE) -O0 -MMD -MP

$(BUILD)/obj/checked/tests/cpp/lambdas.o: CXX_TEST_FLAGS += -DSQECS_CORE_ONLY
$(BUILD)/lint/tests/cpp/lambdas.cpp.ok: LINT_FLAGS += -DSQECS_CORE_ONLY
$(BUILD)/obj/checked/tests/cpp/%.o: tests/cpp/%.cpp
	@mkdir -p $(@D)
	$(QUIET)$(CXX) $(CXX_TEST_FLAGS) -c $< -o $@

$(BUILD)/tests/cpp-core: $(BUILD)/obj/checked/tests/cpp/lambdas.o \
		$(call objects,checked,tests/support/runner.c) $(CHECKED_CORE)
	@mkdir -p $(@D)
	$(QUIET)$(CXX) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/cpp: $(BUILD)/obj/checked/tests/cpp/world.o \
		$(call objects,checked,$(wildcard tests/support/*.c)) $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(QUIET)$(CXX) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-cpp
test-cpp: $(BUILD)/tests/cpp-core $(BUILD)/tests/cpp ## the C++ header
	$(BUILD)/tests/cpp-core $(TEST_ARGS)
	$(BUILD)/tests/cpp $(TEST_ARGS)
	sh tests/cpp/refused.sh $(CXX)
test: test-cpp
