# The page, as the playground and for the inspector, and the WebAssembly module's script. They are
# built in a copy under $(WEB), which keeps npm's packages out of the source tree.

WEB := $(BUILD)/web
WEB_SETTINGS := $(addprefix ext/web/,package.json package-lock.json tsconfig.json eslint.config.js)
WEB_SOURCES := $(filter-out %.mk %.c $(WEB_SETTINGS),$(shell find ext/web ext/wasm tests/web -type f 2>/dev/null)) \
	sql/asteroids.sql sql/rpg.sql $(wildcard sql/playground/*.sql)
BUNDLE = cd $(WEB) && node ext/web/build.js

$(WEB)/node_modules/.package-lock.json: ext/web/package.json ext/web/package-lock.json
	@mkdir -p $(WEB)
	@cp $^ $(WEB)
	$(QUIET)cd $(WEB) && npm ci --no-audit --no-fund --loglevel=error > /dev/null

$(WEB)/copied: $(WEB_SOURCES) $(WEB_SETTINGS) $(WEB)/node_modules/.package-lock.json
	@rm -rf $(addprefix $(WEB)/,ext sql tests)
	@tar -cf - $(WEB_SOURCES) | tar -xf - -C $(WEB)
	@cp $(WEB_SETTINGS) $(WEB)
	@touch $@

$(WEB)/inspector_page.c: $(WEB)/copied
	$(QUIET)$(BUNDLE) inspector $(abspath $@)

$(WASM)/sqlite-ecs.js: $(WEB)/copied $(BUILD)/obj/wasm/sqlite-ecs.js
	$(QUIET)$(BUNDLE) module $(abspath $(@D))

$(BUILD)/playground/index.html: $(WEB)/copied $(BUILD)/obj/wasm/sqlite-ecs.js
	$(QUIET)$(BUNDLE) playground $(abspath $(@D))

.PHONY: wasm playground playground-files
wasm: $(WASM)/sqlite-ecs.js ## the WebAssembly module, in build/wasm

playground-files: $(BUILD)/playground/index.html ## the playground as static files, in build/playground

playground: playground-files ## games and a SQL console in the browser, on PORT or the first free one from 8000
	@$(BUNDLE) serve $(abspath $(BUILD)/playground) $(PORT)
