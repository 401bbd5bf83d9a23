# A SQLite that leaves out all that it can of what we call, as some hosts' builds do. Not part of
# `make test`, since it downloads the source.

LEAN := $(BUILD)/lean
LEAN_OPTIONS := $(addprefix -DSQLITE_,OMIT_PROGRESS_CALLBACK OMIT_AUTHORIZATION OMIT_INCRBLOB \
	OMIT_DEPRECATED OMIT_SHARED_CACHE DEFAULT_MEMSTATUS=0 DQS=0 ENABLE_MATH_FUNCTIONS \
	ENABLE_DBSTAT_VTAB)

$(LEAN)/libsqlite3.so.0: $(SQLITE_SOURCE)/sqlite3.c tests/lean/rules.mk
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O1 -w -fPIC -shared -Wl,-soname,$(@F) $(LEAN_OPTIONS) $< $(SYSTEM_LIBS) -ldl -o $@

# The shell doesn't build without an authorizer. As the tests are, it is linked against the system's
# library, and looks up in the lean one only the calls that it makes.
$(LEAN)/sqlite3: $(LEAN)/libsqlite3.so.0
	$(QUIET)$(CC) -w $(SQLITE_SOURCE)/shell.c -Wl,-z,lazy,-rpath,$(abspath $(LEAN)) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

# The tests link the library and call SQLite directly. The shell loads the extension, which finds
# NULL in its table of functions.
.PHONY: test-lean
test-lean: $(LEAN)/sqlite3 $(BUILD)/tests/sql $(EXTENSION) ## the SQL tests, on a SQLite with optional parts left out
	LD_LIBRARY_PATH=$(abspath $(LEAN)) ldd $(BUILD)/tests/sql | grep $(abspath $(LEAN))
	LD_LIBRARY_PATH=$(abspath $(LEAN)) $(BUILD)/tests/sql $(TEST_ARGS)
	$< :memory: 'PRAGMA compile_options' | grep OMIT_PROGRESS_CALLBACK
	$(MAKE) --no-print-directory test-games test-manual SQLITE3=$(abspath $<)
