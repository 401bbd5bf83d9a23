# `make lint`: the layout, the formatter, the static checks, and two compilers with no warning.

find_files = $(sort $(shell find src ext tests docs -type f \( $(1) \) -not -path '*/node_modules/*'))
# A release's frozen headers are never touched again.
FORMATTED = $(filter-out tests/compat/release-%, \
	$(call find_files,-name '*.[ch]' -o -name '*.inc' -o -name '*.[ch]pp'))
PYTHON_SOURCES := $(call find_files,-name '*.py')
LINTED := $(call find_files,-name '*.c' -o -name '*.cpp')

# A folder whose files need more flags sets LINT_FLAGS for $(BUILD)/lint/FOLDER/%.
LINT_COMMON = $(WARNINGS) -Werror $(INCLUDES) -Itests $(LINT_FLAGS)

# How far the analyser follows the paths of one function. Clang's default, 225000, takes 2.4 times
# as long.
ANALYSER_NODES ?= 75000
TIDY_FLAGS = $(LINT_COMMON) -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_NODES)

$(BUILD)/lint/%.c.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	$(QUIET)gcc -std=c11 -O2 $(LINT_COMMON) -MMD -MP -MT $@ -MF $@.d -S $< -o /dev/null
	@clang -std=c11 $(LINT_COMMON) -fsyntax-only $<
	@clang-tidy --quiet $< -- -std=c11 $(TIDY_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/lint/%.cpp.ok: %.cpp .clang-tidy
	@mkdir -p $(@D)
	$(QUIET)g++ -std=c++17 $(LINT_COMMON) -MMD -MP -MT $@ -MF $@.d -fsyntax-only $<
	@clang++ -std=c++17 $(LINT_COMMON) -fsyntax-only $<
	@clang-tidy --quiet $< -- -std=c++17 $(TIDY_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

.PHONY: lint lint-layout lint-format lint-python lint-amalgamation format
lint: lint-layout lint-format lint-python lint-amalgamation $(LINTED:%=$(BUILD)/lint/%.ok) ## every static check

lint-layout:
	@! grep -rn '#include *[<"]sqlite' src || { echo "src must not include SQLite"; exit 1; }
	@$(PYTHON) tests/layout/check_layout.py
	@sh tests/layout/planted_faults.sh $(PYTHON)

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-python:
ifneq ($(PYTHON_SOURCES),)
	flake8 --max-line-length 100 $(PYTHON_SOURCES)
	MYPYPATH=ext/python mypy --strict --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)
endif

# In one file, no two static names may be the same.
lint-amalgamation: amalgamation
	gcc $(WARNINGS) -Werror -fsyntax-only $(DIST)/sqlite-ecs.c
	clang $(WARNINGS) -Werror -fsyntax-only -DSQLITE_CORE $(DIST)/sqlite-ecs.c

format: ## apply clang-format
	@clang-format -i $(FORMATTED)

-include $(wildcard $(LINTED:%=$(BUILD)/lint/%.ok.d))
