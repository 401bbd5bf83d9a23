# The Python package, unpacked from its wheel. LOADING_PYTHON must be able to load SQLite
# extensions, and have numpy, matplotlib and tqdm.

LOADING_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
WITH_PACKAGE = PYTHONPATH=$(abspath $(BUILD)/python) PYTHONDONTWRITEBYTECODE=1 $(LOADING_PYTHON)

.PHONY: python-package test-python bench-python
python-package: wheel
	@rm -rf $(BUILD)/python
	$(PYTHON) -m zipfile --extract $(DIST)/sqlite_ecs-$(VERSION)-*.whl $(BUILD)/python

test-python: python-package ## the Python package, its manual page and the study
	$(WITH_PACKAGE) -W error -m unittest discover --start-directory tests/python
	$(PYTHON) -B tests/manual/run_script.py docs/python.md python env $(WITH_PACKAGE)
	$(WITH_PACKAGE) docs/examples/epidemic.py $(BUILD)/epidemic.png
test: test-python

bench-python: python-package ## arrays against rows, from Python
	$(WITH_PACKAGE) tests/python/bench.py
