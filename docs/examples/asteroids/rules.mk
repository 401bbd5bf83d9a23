# Asteroids in a window. Nothing else needs SDL2.

SDL_CONFIG ?= sdl2-config
SDL_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(SDL_CONFIG) --cflags))
SDL_LIBS = $(shell $(SDL_CONFIG) --libs)
ASTEROIDS_SOURCES := $(wildcard docs/examples/asteroids/*.c)

$(eval $(call build_rule,play,$$(CFLAGS) $$(SDL_CFLAGS)))
$(eval $(call build_rule,inspected-play,$$(CFLAGS) $$(SDL_CFLAGS) -DASTEROIDS_INSPECTOR))
$(eval $(call build_rule,checked-play,$$(SANITIZE) $$(SDL_CFLAGS)))

$(BUILD)/asteroids: $(call objects,play,$(ASTEROIDS_SOURCES)) $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SDL_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/asteroids-inspected: $(call objects,inspected-play,$(ASTEROIDS_SOURCES)) \
		$(BUILD)/libsqecs-inspector.a $(BUILD)/libsqecs.a
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SDL_LIBS) $(MICROHTTPD_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/asteroids-checked: $(call objects,checked-play,$(ASTEROIDS_SOURCES)) $(CHECKED_LIBRARY)
	$(QUIET)$(CC) $(SANITIZE) $(LDFLAGS) $^ $(SDL_LIBS) $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

$(BUILD)/lint/docs/examples/asteroids/%: LINT_FLAGS += $(SDL_CFLAGS) -DASTEROIDS_INSPECTOR

# The game has the inspector if what that needs is installed. INSPECTOR= leaves it out.
INSPECTOR ?= $(shell pkg-config --exists libmicrohttpd 2>/dev/null && command -v npm)

.PHONY: play test-play
play: $(BUILD)/asteroids$(if $(INSPECTOR),-inspected) ## Asteroids in a window, with a SQL console and the inspector on the live world
	@$< sql/asteroids.sql

test-play: $(BUILD)/asteroids-checked ## the game, played by a script without a screen
	sh tests/games/play.sh $(abspath $<)
test: test-play
