# The inspector: a library on libmicrohttpd that holds the page, and a program that opens a file.

MICROHTTPD_LIBS ?= -lmicrohttpd
INSPECTOR_SOURCES = $(CONSOLE_SOURCES) $(filter-out %/main.c,$(wildcard ext/inspector/*.c)) \
	$(BUILD)/web/inspector_page.c

$(BUILD)/libsqecs-inspector.a: $(call objects,static,$(INSPECTOR_SOURCES))
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $^

$(BUILD)/sqecs-inspect: $(call objects,static,ext/inspector/main.c) $(BUILD)/libsqecs-inspector.a $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: inspector inspect install-inspector
inspector: $(BUILD)/libsqecs-inspector.a $(BUILD)/sqecs-inspect ## build/libsqecs-inspector.a and build/sqecs-inspect

# The shell, and not make, expands DB, so that any file's name will do.
inspect: $(BUILD)/sqecs-inspect ## a snapshot or a host database in the browser: make inspect DB=world.db
	@$< "$$DB" $(DT)

install-inspector: install inspector ## as install, with the inspector
	install -d "$(INSTALLED)/bin"
	install -m 755 $(BUILD)/sqecs-inspect "$(INSTALLED)/bin"
	install -m 644 $(BUILD)/libsqecs-inspector.a "$(INSTALLED)/lib"
	install -m 644 ext/include/sqecs_inspector.h "$(INSTALLED)/include"
