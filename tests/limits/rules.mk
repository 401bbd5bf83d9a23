# The limits are tested under a cap on memory, which the sanitizers' own would pass. So these use
# the optimised library.

$(eval $(call build_rule,capped,$$(CFLAGS) -DSQLITE_CORE -Itests))

LIMIT_TESTS := $(filter-out %/scale.c,$(wildcard tests/limits/*.c)) tests/support/database.c

$(BUILD)/tests/limits: $(call objects,capped,$(LIMIT_TESTS)) $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/tests/scale: $(call objects,capped,tests/limits/scale.c) $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-limits scale
test-limits: $(BUILD)/tests/limits ## at and past each limit, under a cap on memory and time
	$< $(TEST_ARGS)
test: test-limits

scale: $(BUILD)/tests/scale ## time and memory of very large worlds
	$< $(BUILD)/scale.db
soak: scale
