# Real threads under ThreadSanitizer, in which Criterion does not start.

THREAD_SANITIZE := $(TEST_CFLAGS) -fsanitize=thread
$(eval $(call build_rule,threaded,$$(THREAD_SANITIZE) -DSQLITE_CORE -Itests))

$(BUILD)/test-threads: $(call objects,threaded,$(wildcard tests/threads/*.c) $(CORE_SOURCES) \
		$(EXT_SOURCES))
	$(QUIET)$(CC) $(THREAD_SANITIZE) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# Older sanitizer runtimes can't cope with the address randomisation of newer Linux kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: test-threads
test-threads: $(BUILD)/test-threads ## threads, under ThreadSanitizer
	TSAN_OPTIONS=halt_on_error=1 $(FIXED_ADDRESSES) $<
test: test-threads
