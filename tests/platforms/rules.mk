# Other compilers and processors. Not part of `make test`: each builds the library again.

.PHONY: test-builds
test-builds: test-node test-packages test-aarch64 test-lean test-plain test-windows test-web ## test-node, -web, -packages, -aarch64, -lean, -plain and -windows, side by side

# ---- Plain C11, as a compiler without GNU extensions sees the core ----

PLAIN := $(BUILD)/plain
# Without __GNUC__, glibc spells INFINITY as a literal that is too large.
PLAIN_FLAGS = -O1 -fgnuc-version=0 -pedantic-errors -Wvla -Wno-literal-range -include $(PLAIN)/forbidden.h
$(eval $(call build_rule,plain,$$(PLAIN_FLAGS)))
PLAIN_CORE := $(call objects,plain,$(CORE_SOURCES))
$(PLAIN_CORE): CC := clang
$(PLAIN_CORE): | $(PLAIN)/forbidden.h

# Clang still knows its extensions, so each that the sources name is made an error to use. The
# system's headers may use them, and so come first.
$(PLAIN)/forbidden.h: tests/platforms/rules.mk $(CORE_SOURCES) $(wildcard src/*/*.h src/*/*/*.h src/*/*/*.inc)
	@mkdir -p $(@D)
	@! grep -n '^ *# *pragma\|_Pragma' $(filter-out src/base/compiler.h $<,$^)
	@{ echo '#define _POSIX_C_SOURCE 200809L'; \
		grep -h '^#include <' $^ | grep -v 'windows\|immintrin\|arm_neon\|wasm_simd' | sort -u; \
		grep -ohE '\b__(attribute|builtin|asm|typeof|extension|int128|restrict|inline|thread)\w*' $^ | \
		sort -u | sed 's/.*/#pragma GCC poison &/'; } > $@

$(PLAIN)/unit: $(call objects,checked,$(wildcard tests/unit/*.c) tests/support/runner.c) $(PLAIN_CORE)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SYSTEM_LIBS) -o $@

$(PLAIN)/differential: $(call objects,checked,$(wildcard tests/differential/*.c) $(EXT_SOURCES)) $(PLAIN_CORE)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(PLAIN)/ecs.so: $(PLAIN_CORE) $(call objects,loadable,$(EXT_SOURCES))
	$(QUIET)$(CC) -shared $(LDFLAGS) $^ $(SYSTEM_LIBS) -o $@

.PHONY: test-plain
test-plain: $(addprefix $(PLAIN)/,unit differential ecs.so) $(EXTENSION) ## the core as plain C11, with no GNU extensions
	$(PLAIN)/unit $(TEST_ARGS)
	$(PLAIN)/differential 1500 3000 > $(PLAIN)/differential.txt || { cat $(PLAIN)/differential.txt; exit 1; }
	grep 'with the plain kernels' $(PLAIN)/differential.txt
	sh tests/platforms/same_games.sh $(SQLITE3) $(abspath $(EXTENSION) $(PLAIN)/ecs.so) $(SQLITE3)

# ---- 64-bit ARM, under qemu-user ----

ARM := $(BUILD)/aarch64
ARM_ROOT := $(abspath $(ARM))/root
ARM_LIBRARIES = $(ARM_ROOT)/usr/lib/aarch64-linux-gnu
QEMU = env QEMU_LD_PREFIX=$(ARM_ROOT) EMULATOR=$(shell command -v qemu-aarch64) qemu-aarch64

$(ARM)/root/usr/bin/sqlite3: tests/platforms/fetch_arm64.sh
	$(QUIET)sh $< $(ARM_ROOT) sqlite3 libcriterion3
	@touch $@

$(call objects,static,$(wildcard tests/unit/*.c)): override CFLAGS := -O1 -DROUND_STEP=5
$(BUILD)/emulated-unit: $(call objects,static,$(wildcard tests/unit/*.c) tests/platforms/emulated.c) $(CORE_OBJECTS)
	$(QUIET)$(CC) $(LDFLAGS) $^ $(CRITERION_LIBS) $(SYSTEM_LIBS) -o $@

# The headers of SQLite and Criterion are the same on every processor, so this system's are used.
# One test is left out, because qemu 7.2 aborts when the child of a fork starts a thread.
.PHONY: test-aarch64
test-aarch64: $(ARM)/root/usr/bin/sqlite3 $(EXTENSION) ## the core's tests and the games on 64-bit ARM, under qemu
	$(MAKE) --no-print-directory CC=aarch64-linux-gnu-gcc CFLAGS=-O2 BUILD=$(ARM) \
		LDFLAGS='-L$(ARM_LIBRARIES) -Wl,--allow-shlib-undefined' \
		SQLITE_LIBS=-l:libsqlite3.so.0 CRITERION_LIBS=-l:libcriterion.so.3 \
		$(addprefix $(ARM)/,emulated-unit soak-differential ecs.so)
	$(QEMU) $(ARM)/emulated-unit --filter '*/!(start_anew_in_the_child_of_a_fork)'
	$(QEMU) $(ARM)/soak-differential 300 4000 > $(ARM)/differential.txt || { cat $(ARM)/differential.txt; exit 1; }
	grep 'with the NEON kernels' $(ARM)/differential.txt
	sh tests/platforms/same_games.sh $(SQLITE3) $(abspath $(EXTENSION) $(ARM)/ecs.so) $(QEMU) $(abspath $<)
