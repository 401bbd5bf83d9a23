# What later releases must keep: stored formats, the binary interface and the exported symbols.
# The folders here are frozen. A new format or release gets a new one.

OLD_RELEASE := tests/compat/release-0.1
OLD_PROGRAM := $(wildcard $(OLD_RELEASE)/*.c)

$(BUILD)/tests/formats: $(call objects,checked,tests/compat/formats.c \
		$(wildcard tests/support/*.c)) $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# The program is built with its own headers, as an old binary was, and with today's.
$(BUILD)/tests/old-binary: OLD_INCLUDES := -I$(OLD_RELEASE)/include
$(BUILD)/tests/old-source: OLD_INCLUDES := -Isrc/include -Iext/include
$(BUILD)/tests/old-binary $(BUILD)/tests/old-source: $(OLD_PROGRAM) $(CHECKED_LIBRARY)
	@mkdir -p $(@D)
	$(QUIET)$(CC) -std=c11 $(WARNINGS) -Werror $(OLD_INCLUDES) $(SQLITE_CFLAGS) $(SANITIZE) $(LDFLAGS) \
		$^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-compat
test-compat: $(addprefix $(BUILD)/tests/,formats old-binary old-source) all ## old files and programs
	$(BUILD)/tests/formats $(TEST_ARGS)
	$(BUILD)/tests/old-binary
	$(BUILD)/tests/old-source
	sh tests/compat/symbols.sh $(BUILD)
test: test-compat
