# The C and C++ examples. Each program fails if what it claims is not so.

EXAMPLE_PROGRAMS := $(patsubst docs/examples/%.c,$(BUILD)/examples/%, \
	$(filter-out %/plugin.c,$(wildcard docs/examples/*.c))) $(BUILD)/examples/tour

.PHONY: examples
examples: $(EXAMPLE_PROGRAMS) $(BUILD)/examples/plugin.so ## the C and C++ examples, in build/examples

$(BUILD)/examples/%: $(BUILD)/obj/static/docs/examples/%.o $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/examples/tour: docs/examples/tour.cpp ext/include/sqecs.hpp $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(QUIET)$(CXX) -std=c++17 $(CXXFLAGS) $(WARNINGS) $(WERROR) $(INCLUDES) $(LDFLAGS) $< \
		$(BUILD)/libsqecs.a $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# A plugin links neither SQLite nor sqlite-ecs.
$(BUILD)/examples/plugin.so: docs/examples/plugin.c $(wildcard src/include/*.h ext/include/*.h)
	@mkdir -p $(@D)
	$(QUIET)$(CC) -std=c11 $(CFLAGS) $(WARNINGS) $(INCLUDES) -shared -fPIC $< -o $@
