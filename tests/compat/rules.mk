# What later releases must keep: stored formats, the binary interface and the exported symbols.
# The folders here are frozen. A new format or release gets a new one.

$(BUILD)/tests/formats: $(call objects,checked,tests/compat/formats.c \
		$(wildcard tests/support/*.c)) $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# Each release's program is built with its own headers, as an old binary was, and with today's.
RELEASES := $(patsubst tests/compat/release-%,%,$(wildcard tests/compat/release-*))
OLD_PROGRAMS := $(foreach kind,binary source,$(RELEASES:%=$(BUILD)/tests/old-$(kind)-%))
TODAYS_HEADERS := -Isrc/include -Iext/include
BUILD_OLD_PROGRAM = $(QUIET)$(CC) -std=c11 $(WARNINGS) -Werror $(SQLITE_CFLAGS) $(SANITIZE) $(LDFLAGS)
program_of_release = $(filter-out %/inspected.c,$(wildcard tests/compat/release-$(1)/*.c))

$(BUILD)/tests/old-binary-%: $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(BUILD_OLD_PROGRAM) -Itests/compat/release-$*/include $(call program_of_release,$*) $^ \
		$(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/old-source-%: $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(BUILD_OLD_PROGRAM) $(TODAYS_HEADERS) $(call program_of_release,$*) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# test-web runs this one, since it needs the page.
$(BUILD)/tests/old-inspected: tests/compat/release-0.2/inspected.c $(BUILD)/libsqecs-inspector.a $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(BUILD_OLD_PROGRAM) -I$(<D)/include $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-compat
test-compat: $(BUILD)/tests/formats $(OLD_PROGRAMS) all ## old files and programs
	$(BUILD)/tests/formats $(TEST_ARGS)
	$(foreach program,$(OLD_PROGRAMS),$(program) &&) true
	$(CXX) -std=c++17 -fsyntax-only $(TODAYS_HEADERS) $(SQLITE_CFLAGS) $(wildcard tests/compat/release-*/*.cpp)
	sh tests/compat/symbols.sh $(BUILD)
test: test-compat
