# The page in Chromium, as the playground and as the inspector. Not part of `make test`: it builds
# the library again as WebAssembly, and downloads packages. Playwright needs Node 20 or later.
# Pass options as in: make test-web WEB_ARGS='--grep console'

WEB_ARGS ?=
export CHROMIUM ?= $(shell command -v chromium)
WEB_TESTED = $(addprefix $(BUILD)/,playground/index.html wasm/sqlite-ecs.js sqecs-inspect) $(EXTENSION)

$(BUILD)/sqecs-inspect-checked: $(call objects,checked,ext/inspector/main.c $(INSPECTOR_SOURCES)) $(CHECKED_LIBRARY)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/inspected-game: $(call objects,static,tests/web/game.c) $(BUILD)/libsqecs-inspector.a $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: lint-web test-web bench-web screenshot
lint-web: $(WEB)/copied ## tsc and ESLint on the page and its tests
	cd $(WEB) && node_modules/.bin/tsc && node_modules/.bin/eslint --max-warnings 0 ext tests

PLAYWRIGHT = cd $(WEB) && SQLITE3=$(SQLITE3) node_modules/.bin/playwright test --config tests/web/playwright.config.ts

test-web: lint-web $(WEB_TESTED) $(addprefix $(BUILD)/,sqecs-inspect-checked asteroids-inspected inspected-game) ## the playground and the inspector, in Chromium
	$(PLAYWRIGHT) --project tests $(WEB_ARGS)

bench-web: $(WEB_TESTED) $(BUILD)/inspected-game ## WebAssembly against native code, and what the inspector costs a game
	$(PLAYWRIGHT) --project bench $(WEB_ARGS)

screenshot: $(BUILD)/playground/index.html ## docs/images/playground.png
	$(PLAYWRIGHT) --project screenshot
