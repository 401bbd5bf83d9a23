# The page in Chromium, as the playground and as the inspector. Not part of `make test`: it builds
# the library again as WebAssembly, and downloads packages. Playwright needs Node 20 or later.
# Pass options as in: make test-web WEB_ARGS='--grep console'

WEB_ARGS ?=
CHROMIUM ?= $(shell command -v chromium)
WEB_TESTED = $(addprefix $(BUILD)/,playground/index.html wasm/sqlite-ecs.js sqecs-inspect) $(EXTENSION)

$(BUILD)/sqecs-inspect-checked: $(call objects,checked,ext/inspector/main.c $(INSPECTOR_SOURCES)) $(CHECKED_LIBRARY)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/inspected-game: $(call objects,static,tests/web/game.c) $(BUILD)/libsqecs-inspector.a $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

PRETTIER = $(WEB)/node_modules/.bin/prettier --print-width 120 --log-level warn ext/web ext/wasm tests/web

# The manual's example is built as it says, against an installed copy.
$(BUILD)/inspected-example: docs/examples/inspected/inspected.c $(EXTENSION) $(BUILD)/sqecs-inspect
	@$(MAKE) --no-print-directory install-inspector PREFIX=$(abspath $(WEB))/installed > /dev/null
	$(QUIET)$(CC) $< -lsqecs-inspector -o $@ \
		$$(PKG_CONFIG_PATH=$(WEB)/installed/lib/pkgconfig pkg-config --cflags --libs sqlite-ecs) -lmicrohttpd

.PHONY: lint-web format-web test-web bench-web screenshot
lint-web: $(WEB)/copied ## tsc, ESLint and Prettier on the page and its tests
	cd $(WEB) && node_modules/.bin/tsc && node_modules/.bin/eslint --max-warnings 0 ext tests
	$(PRETTIER) --check

format-web: $(WEB)/node_modules/.package-lock.json ## apply Prettier
	$(PRETTIER) --write

PLAYWRIGHT = cd $(WEB) && SQLITE3=$(SQLITE3) CHROMIUM=$(CHROMIUM) node_modules/.bin/playwright test --config tests/web/playwright.config.ts

INSPECTED_PROGRAMS := sqecs-inspect-checked asteroids-inspected inspected-example inspected-game tests/old-inspected

test-web: lint-web $(WEB_TESTED) $(INSPECTED_PROGRAMS:%=$(BUILD)/%) ## the playground and the inspector, in Chromium
	$(BUILD)/tests/old-inspected
	$(PLAYWRIGHT) --project tests $(WEB_ARGS)

bench-web: $(WEB_TESTED) $(BUILD)/inspected-game ## WebAssembly against native code, and what the inspector costs a game
	$(PLAYWRIGHT) --project bench $(WEB_ARGS)

screenshot: $(BUILD)/playground/index.html ## docs/images/playground.png
	$(PLAYWRIGHT) --project screenshot
