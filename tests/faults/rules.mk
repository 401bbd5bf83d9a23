# Injected faults. FAULTS_ARGS is a seed, how many of each call's chances to try (0 for all), and
# perhaps a pattern, as in: make test-faults FAULTS_ARGS='1 0 disk-full/save/*'

FAULTS_ARGS ?= 1 2
FAULTS_SOURCES := $(wildcard tests/faults/*.c) tests/model/harness.c tests/model/game.c

$(BUILD)/test-faults: $(call objects,checked,$(FAULTS_SOURCES)) $(CHECKED_LIBRARY)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-faults soak-faults
test: test-faults
soak: soak-faults

test-faults: $(BUILD)/test-faults ## failed allocations, I/O errors, interrupts and kills
	set -f; $< $(FAULTS_ARGS)
	$< 1 0 'sqlite-memory/exec/plain'

soak-faults: $(BUILD)/test-faults
	$< 1 0
