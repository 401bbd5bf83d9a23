# The library and SQLite as WebAssembly, with Emscripten.

EMCC ?= emcc
WASM := $(BUILD)/wasm
COMMA := ,
WASM_CFLAGS ?= -O3
# Every browser that has SIMD has the others too.
WASM_FEATURES := -msimd128 -mnontrapping-fptoint -msign-ext
WASM_SQLITE_OPTIONS := $(addprefix -DSQLITE_,THREADSAFE=0 TEMP_STORE=3 ENABLE_MATH_FUNCTIONS \
	OMIT_LOAD_EXTENSION OMIT_DEPRECATED OMIT_SHARED_CACHE OMIT_WAL)
WASM_EXPORTS := $(addprefix _sqe_wasm_,open close add_value clear_values run save load poll pause \
	kernels) _malloc _free
WASM_OBJECTS := $(call objects,wasm,$(CORE_SOURCES) $(EXT_SOURCES) $(CONSOLE_SOURCES) ext/wasm/exports.c)

$(eval $(call build_rule,wasm,$$(WASM_CFLAGS) $$(WASM_FEATURES) -DSQLITE_CORE))
$(WASM_OBJECTS): private override CC := $(EMCC)
$(WASM_OBJECTS): private override PLATFORM_CFLAGS :=
$(WASM_OBJECTS): private override MACHINE_CFLAGS :=
$(WASM_OBJECTS): private override SQLITE_CFLAGS := -I$(SQLITE_SOURCE)
$(WASM_OBJECTS): | $(SQLITE_SOURCE)/sqlite3.c

$(BUILD)/obj/wasm/sqlite3.o: $(SQLITE_SOURCE)/sqlite3.c
	@mkdir -p $(@D)
	$(QUIET)$(EMCC) -Os -w $(WASM_FEATURES) $(WASM_SQLITE_OPTIONS) -c $< -o $@

# This also writes sqlite-ecs.wasm. ext/web/rules.mk bundles the script with world.ts. Only
# Debian's own Node would find the packages that Debian's Emscripten needs.
$(BUILD)/obj/wasm/sqlite-ecs.js: $(BUILD)/obj/wasm/sqlite3.o $(WASM_OBJECTS) ext/wasm/imports.js
	$(QUIET)NODE_PATH=/usr/share/nodejs $(EMCC) -O2 $(WASM_FEATURES) --no-entry $(filter %.o,$^) --js-library ext/wasm/imports.js \
		-sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sWASM_BIGINT -sALLOW_MEMORY_GROWTH \
		-sEXPORTED_RUNTIME_METHODS=UTF8ToString -sEXPORTED_FUNCTIONS=$(subst $() ,$(COMMA),$(WASM_EXPORTS)) -o $@
