# libFuzzer targets, which need clang. Each keeps its corpus in $(BUILD)/fuzz/NAME.corpus, and leaves
# an input that fails beside it; `$(BUILD)/fuzz/NAME FILE` runs that again.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 400
FUZZ_TARGETS ?= declaration definitions system snapshot store diff

$(eval $(call build_rule,fuzzed,$$(SANITIZE) -fsanitize=fuzzer-no-link -DSQLITE_CORE -Itests))
$(BUILD)/obj/fuzzed/%.o: override CC = $(FUZZ_CC)

FUZZ_SHARED := $(call objects,fuzzed,$(wildcard tests/fuzz/support/*.c) $(CORE_SOURCES) $(EXT_SOURCES))

$(BUILD)/fuzz/diff: FUZZ_LDFLAGS := -Wl,--wrap=sqe_hash
$(addprefix $(BUILD)/fuzz/,$(FUZZ_TARGETS)): $(BUILD)/fuzz/%: $(BUILD)/obj/fuzzed/tests/fuzz/%.o \
		$(FUZZ_SHARED)
	@mkdir -p $(@D)
	$(QUIET)$(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) $(FUZZ_LDFLAGS) $^ $(SQLITE_LIBS) \
		$(SYSTEM_LIBS) -o $@

FUZZ_ROUND = $(FIXED_ADDRESSES) sh tests/fuzz/round.sh $(BUILD)/fuzz

.PHONY: fuzz test-fuzz
fuzz: $(addprefix $(BUILD)/fuzz/,$(FUZZ_TARGETS)) ## each fuzzer for FUZZ_SECONDS (600)
	$(FUZZ_ROUND) corpus "-max_total_time=$(FUZZ_SECONDS)" $(FUZZ_TARGETS)

test-fuzz: $(addprefix $(BUILD)/fuzz/,$(FUZZ_TARGETS)) ## a short, seeded round of each fuzzer
	@rm -rf $(BUILD)/fuzz/*.quick
	$(FUZZ_ROUND) quick "-seed=1 -runs=$(FUZZ_RUNS)" $(FUZZ_TARGETS)
test: test-fuzz
