# sqlite-ecs. `make help` lists the targets.
#
# Each build has a folder of its own under $(BUILD)/obj:
#   loadable  for ecs.so, which reaches SQLite through the host's table of functions
#   static    for libsqecs.a, which calls SQLite directly
#   checked   the same under AddressSanitizer and UBSan, for the tests

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include .ci/deps.mk
else

BUILD ?= build
CFLAGS ?= -O3 -g

WARNINGS := -Wall -Wextra -Wconversion
INCLUDES = -Isrc -Isrc/include -Iext -Iext/include $(SQLITE_CFLAGS)
# Fused multiply-adds would make results differ between machines.
BASE_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno $(PLATFORM_CFLAGS) \
	$(MACHINE_CFLAGS) $(WARNINGS) $(WERROR) $(INCLUDES) $(CPPFLAGS) -MMD -MP
# Line numbers are enough for a sanitizer's report, and compile a third faster than all of -g.
TEST_CFLAGS ?= -O1 -g1
SANITIZE := $(TEST_CFLAGS) -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all

TARGET := $(shell $(CC) -dumpmachine 2>/dev/null)
# Every row lookup counts bits. x86-64 processors have had the instruction since 2008.
MACHINE_CFLAGS ?= $(if $(findstring x86_64,$(TARGET)),-mpopcnt)

PLATFORM_CFLAGS := -fPIC -fvisibility=hidden -pthread
SYSTEM_LIBS := -lm -pthread
EXTENSION := $(BUILD)/ecs.so
ifneq ($(findstring mingw,$(TARGET)),)
PLATFORM_CFLAGS :=
SYSTEM_LIBS := -static-libgcc
# MinGW's isnan and isinf have a branch for floats, which this warning takes for a conversion.
WARNINGS += -Wno-float-conversion
EXTENSION := $(BUILD)/ecs.dll
else ifneq ($(findstring apple,$(TARGET)),)
EXTENSION := $(BUILD)/ecs.dylib
# The SQLite of macOS loads no extensions, so Homebrew's is used if it is there.
BREWED_SQLITE := $(wildcard $(shell brew --prefix sqlite 2>/dev/null))
SQLITE3 ?= $(if $(BREWED_SQLITE),$(BREWED_SQLITE)/bin/)sqlite3
SQLITE_CFLAGS ?= $(BREWED_SQLITE:%=-I%/include)
SQLITE_LIBS ?= $(BREWED_SQLITE:%=-L%/lib) -lsqlite3
endif
SQLITE3 ?= sqlite3
SQLITE_LIBS ?= -lsqlite3

CORE_SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c))
# The inspector and the WebAssembly module add these to the library.
OPTIONAL_SOURCES := $(wildcard ext/console/*.c ext/inspector/*.c ext/wasm/*.c)
EXT_SOURCES := $(sort $(filter-out $(OPTIONAL_SOURCES),$(wildcard ext/*.c ext/*/*.c)))
CONSOLE_SOURCES := $(filter ext/console/%,$(OPTIONAL_SOURCES))

# $(call objects,BUILD_NAME,SOURCES)
objects = $(patsubst %.c,$(BUILD)/obj/$(1)/%.o,$(2))

# $(eval $(call build_rule,BUILD_NAME,FLAGS)) says how a build compiles any C file.
define build_rule
$$(BUILD)/obj/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(QUIET)$$(CC) $$(BASE_CFLAGS) $(2) -c $$< -o $$@
endef

# `make V=1` shows each command.
QUIET = $(if $(V),,@echo "  $@";)

.PHONY: all loadable core help shell demo deps clean test soak
.DELETE_ON_ERROR:
.SECONDARY:

all: $(EXTENSION) $(BUILD)/libsqecs.a ## build/ecs.so and build/libsqecs.a

loadable: $(EXTENSION) ## only the loadable extension

core: $(BUILD)/libsqecs-core.a ## only the core, which needs no SQLite: build/libsqecs-core.a

$(eval $(call build_rule,loadable,$$(CFLAGS)))
$(eval $(call build_rule,static,$$(CFLAGS) -DSQLITE_CORE))
$(eval $(call build_rule,checked,$$(SANITIZE) -DSQLITE_CORE -Itests))

# The core knows no SQLite, so both libraries share its objects.
CORE_OBJECTS := $(call objects,static,$(CORE_SOURCES))
CHECKED_CORE := $(call objects,checked,$(CORE_SOURCES))
CHECKED_LIBRARY := $(CHECKED_CORE) $(call objects,checked,$(EXT_SOURCES))

$(EXTENSION): $(CORE_OBJECTS) $(call objects,loadable,$(EXT_SOURCES))
	$(QUIET)$(CC) -shared $(LDFLAGS) $^ $(SYSTEM_LIBS) -o $@

$(BUILD)/libsqecs.a: $(call objects,static,$(EXT_SOURCES))
$(BUILD)/libsqecs.a $(BUILD)/libsqecs-core.a: $(CORE_OBJECTS)
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $^

shell: $(EXTENSION) ## the sqlite3 shell with the extension loaded
	$(SQLITE3) -cmd ".load $(BUILD)/ecs"

demo: $(EXTENSION) ## bouncing balls, in the sqlite3 shell
	cd $(BUILD) && $(SQLITE3) -bail -cmd ".load ./ecs" :memory: < "$(CURDIR)/sql/demo.sql"

deps: ## install the Debian packages that the other goals need, as in: make deps test

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | \
		awk -F'|' '{ printf "  make %-12s %s\n", $$1, $$2 }'

# Each folder of tests adds its own targets to `test` and `soak`.
export ASAN_OPTIONS := abort_on_error=1
export UBSAN_OPTIONS := print_stacktrace=1
test: ## every test, under AddressSanitizer and UBSan
soak: ## the long rounds of the random tests

include $(wildcard .ci/lint.mk) $(sort $(wildcard tests/*/rules.mk ext/*/rules.mk docs/*/rules.mk docs/*/*/rules.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
