# Every example of the README, of the manual and of docs/examples.

PYTHON ?= python3
MANUAL ?= README.md $(wildcard docs/*.md docs/examples/*.md docs/examples/*.sql)

.PHONY: test-manual
test: test-manual
test-manual: all examples ## the examples of the README and the manual
	$(PYTHON) tests/manual/run_examples.py $(SQLITE3) $(BUILD) "$(CC)" $(MANUAL)
	cd $(BUILD)/examples $(foreach program,$(notdir $(EXAMPLE_PROGRAMS)),&& ./$(program))
