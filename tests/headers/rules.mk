# The public header, strictly, as C and as C++.

HEADER_FLAGS = -pedantic-errors $(WARNINGS) -Werror -Isrc/include $(SANITIZE)

$(BUILD)/test-header-c: tests/headers/core_header.c $(CHECKED_CORE)
	$(QUIET)$(CC) -std=c99 $(HEADER_FLAGS) $(LDFLAGS) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/test-header-c++: tests/headers/core_header.c $(CHECKED_CORE)
	$(QUIET)$(CXX) -std=c++11 $(HEADER_FLAGS) $(LDFLAGS) -x c++ $< -x none $(CHECKED_CORE) \
		$(SYSTEM_LIBS) -o $@

.PHONY: test-headers
test-headers: $(BUILD)/test-header-c $(BUILD)/test-header-c++ ## sqecs.h as C and as C++
	$(BUILD)/test-header-c
	$(BUILD)/test-header-c++
test: test-headers
