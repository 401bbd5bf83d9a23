# The wheel and the source package, for `make dist`.

.PHONY: wheel
wheel: $(EXTENSION)
	@mkdir -p $(DIST)
	$(PYTHON) -B ext/python/wheel_backend.py $(DIST) $(EXTENSION)
