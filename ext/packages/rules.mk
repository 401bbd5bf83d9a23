# Installing and packaging. The version stands in sqecs.h alone.

PREFIX ?= /usr/local
PYTHON ?= python3
VERSION := $(shell sed -n 's/^.define SQECS_VERSION "\(.*\)"/\1/p' src/include/sqecs.h)
PUBLIC_HEADERS := src/include/sqecs.h ext/include/sqecs_plugin.h ext/include/sqecs_sqlite.h \
	ext/include/sqecs.hpp
CMAKE_PACKAGE := lib/cmake/sqlite-ecs
DIST := $(BUILD)/dist
INSTALLED = $(DESTDIR)$(PREFIX)

.PHONY: install uninstall dist amalgamation windows

install: all ## the extension, the library, the headers, and files for pkg-config and CMake, under PREFIX
	install -d "$(INSTALLED)/lib/pkgconfig" "$(INSTALLED)/$(CMAKE_PACKAGE)" "$(INSTALLED)/include"
	install -m 755 $(EXTENSION) "$(INSTALLED)/lib"
	install -m 644 $(BUILD)/libsqecs.a "$(INSTALLED)/lib"
	install -m 644 $(PUBLIC_HEADERS) "$(INSTALLED)/include"
	{ printf 'prefix=%s\n' "$(subst $() ,\\ ,$(PREFIX))"; \
		sed 's/@VERSION@/$(VERSION)/; s/@LIBS@/$(SYSTEM_LIBS)/' ext/packages/sqlite-ecs.pc.in; \
	} > "$(INSTALLED)/lib/pkgconfig/sqlite-ecs.pc"
	install -m 644 ext/cmake/sqlite-ecs-config.cmake "$(INSTALLED)/$(CMAKE_PACKAGE)"
	sed 's/@VERSION@/$(VERSION)/' ext/cmake/sqlite-ecs-config-version.cmake.in \
		> "$(INSTALLED)/$(CMAKE_PACKAGE)/sqlite-ecs-config-version.cmake"

uninstall: ## remove what install and install-inspector put there
	rm -f $(foreach file,lib/$(notdir $(EXTENSION)) lib/libsqecs.a lib/pkgconfig/sqlite-ecs.pc \
		$(addprefix $(CMAKE_PACKAGE)/sqlite-ecs-config,.cmake -version.cmake) \
		bin/sqecs-inspect lib/libsqecs-inspector.a include/sqecs_inspector.h \
		$(addprefix include/,$(notdir $(PUBLIC_HEADERS))),"$(INSTALLED)/$(file)")

dist: amalgamation wheel npm-package ## an amalgamation and the Python and npm packages, in build/dist

amalgamation:
	@mkdir -p $(DIST)
	$(QUIET)$(PYTHON) ext/packages/amalgamate.py $(DIST) $(CORE_SOURCES) $(EXT_SOURCES)

# For the builds that can't use the system's SQLite.
SQLITE_SOURCE := $(BUILD)/sqlite-source
$(SQLITE_SOURCE)/sqlite3.c: ext/packages/fetch_sqlite.sh
	@mkdir -p $(@D)
	$(QUIET)MAKEFLAGS= sh $< $(@D)

# Only SQLite's own headers are taken from this system.
MINGW ?= x86_64-w64-mingw32
SQLITE_HEADER_FOLDER ?= /usr/include
windows: ## build/windows/ecs.dll, with mingw-w64
	@mkdir -p $(BUILD)/windows/include
	cp -p $(addprefix $(SQLITE_HEADER_FOLDER)/,sqlite3.h sqlite3ext.h) $(BUILD)/windows/include
	$(MAKE) --no-print-directory loadable CC=$(MINGW)-gcc BUILD=$(BUILD)/windows \
		SQLITE_CFLAGS=-I$(BUILD)/windows/include
