# Installing and packaging. The version stands in sqecs.h alone.

PREFIX ?= /usr/local
PYTHON ?= python3
VERSION := $(shell sed -n 's/^.define SQECS_VERSION "\(.*\)"/\1/p' src/include/sqecs.h)
PUBLIC_HEADERS := src/include/sqecs.h ext/include/sqecs_plugin.h ext/include/sqecs_sqlite.h
DIST := $(BUILD)/dist
INSTALLED = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall dist amalgamation wheel npm-package windows

install: all ## the extension, the library, the headers and a pkg-config file, under PREFIX
	install -d "$(INSTALLED)/lib/pkgconfig" "$(INSTALLED)/include"
	install -m 755 $(EXTENSION) "$(INSTALLED)/lib"
	install -m 644 $(BUILD)/libsqecs.a "$(INSTALLED)/lib"
	install -m 644 $(PUBLIC_HEADERS) "$(INSTALLED)/include"
	{ printf 'prefix=%s\n' "$(subst $() ,\\ ,$(PREFIX))"; \
		sed 's/@VERSION@/$(VERSION)/; s/@LIBS@/$(SYSTEM_LIBS)/' ext/packages/sqlite-ecs.pc.in; \
	} > "$(INSTALLED)/lib/pkgconfig/sqlite-ecs.pc"

uninstall: ## remove what install put there
	rm -f $(foreach file,lib/$(notdir $(EXTENSION)) lib/libsqecs.a lib/pkgconfig/sqlite-ecs.pc \
		$(addprefix include/,$(notdir $(PUBLIC_HEADERS))),"$(INSTALLED)/$(file)")

dist: amalgamation wheel npm-package ## an amalgamation and the Python and npm packages, in build/dist

amalgamation:
	@mkdir -p $(DIST)
	$(QUIET)$(PYTHON) ext/packages/amalgamate.py $(DIST) $(CORE_SOURCES) $(EXT_SOURCES)

wheel: $(EXTENSION)
	@mkdir -p $(DIST)
	$(PYTHON) -B ext/python/wheel_backend.py $(DIST) $(EXTENSION)

NODE_OS := $(if $(findstring mingw,$(TARGET)),win32,$(if $(findstring apple,$(TARGET)),darwin,linux))
NODE_CPU := $(patsubst x86_64,x64,$(patsubst aarch64,arm64,$(firstword $(subst -, ,$(TARGET)))))

npm-package: $(EXTENSION)
	@rm -rf $(BUILD)/npm && mkdir -p $(BUILD)/npm/package $(DIST)
	cp ext/node/index.js ext/node/index.d.ts $(EXTENSION) $(BUILD)/npm/package
	sed 's/@VERSION@/$(VERSION)/; s/@OS@/$(NODE_OS)/; s/@CPU@/$(NODE_CPU)/' \
		ext/node/package.json.in > $(BUILD)/npm/package/package.json
	tar -czf $(DIST)/sqlite-ecs-$(VERSION).tgz -C $(BUILD)/npm package

# Only SQLite's own headers are taken from this system.
MINGW ?= x86_64-w64-mingw32
SQLITE_HEADER_FOLDER ?= /usr/include
windows: ## build/windows/ecs.dll, with mingw-w64
	@mkdir -p $(BUILD)/windows/include
	cp -p $(addprefix $(SQLITE_HEADER_FOLDER)/,sqlite3.h sqlite3ext.h) $(BUILD)/windows/include
	$(MAKE) --no-print-directory loadable CC=$(MINGW)-gcc BUILD=$(BUILD)/windows \
		SQLITE_CFLAGS=-I$(BUILD)/windows/include
