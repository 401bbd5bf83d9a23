# The files in sql/, run by the real shell as users run them.

.PHONY: test-games
test-games: $(BUILD)/ecs.so ## the demo, the levels and saved games, in the sqlite3 shell
	sh tests/games/shell.sh $(SQLITE3) $(abspath $<)
	sh tests/games/levels.sh $(SQLITE3) $(abspath $<)
	sh tests/games/tiled.sh $(SQLITE3) $(abspath $<)
	sh tests/games/ldtk.sh $(SQLITE3) $(abspath $<)
test: test-games
