# The Criterion tests. Pass options as in: make test-sql TEST_ARGS='--filter "scripts/*"'

CRITERION_LIBS ?= -lcriterion
TEST_ARGS ?=
# The tests run in scratch folders, and find the project's files from here.
export SQECS_ROOT := $(CURDIR)
export SQECS_BUILD := $(abspath $(BUILD))
export SQECS_LOCALES := $(SQECS_BUILD)/locales

SUPPORT_OBJECTS := $(call objects,checked,$(wildcard tests/support/*.c))

$(BUILD)/tests/unit: $(call objects,checked,$(wildcard tests/unit/*.c) tests/support/runner.c) \
		$(CHECKED_CORE)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/sql: $(call objects,checked,$(wildcard tests/sql/*.c) $(CONSOLE_SOURCES)) \
		$(SUPPORT_OBJECTS) $(CHECKED_LIBRARY) | $(BUILD)/locales/de_DE
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# A locale with a decimal comma.
$(BUILD)/locales/de_DE:
	@mkdir -p $(@D)
	$(QUIET)localedef --inputfile de_DE --charmap ISO-8859-1 $(abspath $@)

# Adding a script changes its folder, and so the list.
SCRIPT_LIST := -DSCRIPTS='$(patsubst tests/sql/%.sql,SCRIPT(%),$(wildcard tests/sql/*.sql))'
$(BUILD)/obj/%/tests/sql/scripts.o: CPPFLAGS += $(SCRIPT_LIST)
$(BUILD)/lint/tests/sql/scripts.c.ok: LINT_FLAGS += $(SCRIPT_LIST)
$(call objects,checked,tests/sql/scripts.c): tests/sql

.PHONY: test-unit test-sql
test: test-unit test-sql

test-unit: $(BUILD)/tests/unit ## the core's tests, without SQLite
	$< $(TEST_ARGS)

test-sql: $(BUILD)/tests/sql ## the tests through SQL
	$< $(TEST_ARGS)
