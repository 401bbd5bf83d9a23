# A game that runs for a long time, on the optimised library.

$(BUILD)/tests/long-game: $(call objects,static,$(wildcard tests/long_game/*.c)) $(BUILD)/libsqecs.a
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(LDFLAGS) $^ $(SQLITE_LIBS) $(SYSTEM_LIBS) -o $@

.PHONY: test-long-game long-game
test-long-game: $(BUILD)/tests/long-game ## three minutes of a game, whose memory must stay flat
	$< tests/long_game/rules.sql 3
test: test-long-game

long-game: $(BUILD)/tests/long-game ## an hour of that game, with the times of its frames
	$< tests/long_game/rules.sql 60
soak: long-game
