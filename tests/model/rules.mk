# The model test. MODEL_ARGS is the first seed, the number of trials, and the steps in each.

MODEL_ARGS ?= 1 40 200
MODEL_SOAK_ARGS ?= 1000 3000 400

$(BUILD)/test-model: $(call objects,checked,$(wildcard tests/model/*.c)) $(CHECKED_LIBRARY)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-model soak-model
test: test-model
soak: soak-model

test-model: $(BUILD)/test-model ## random SQL and C calls, against a model in ordinary tables
	$< $(MODEL_ARGS)

soak-model: $(BUILD)/test-model
	$< $(MODEL_SOAK_ARGS)
