#!/bin/sh
# The extension through better-sqlite3 alone, with no World: plain_sql.sh FOLDER_WITH_THE_PACKAGES
. tests/games/checks.sh

expect 'the example' "$(node "$1/world.mjs" 2>&1)" '1000 birds, the farthest at x = 1998'
expect 'files' "$(node "$1/round_trip.mjs" 2>&1)" 'ticked: 4 at 14
saved: 4 at 14
reopened: 4 at 18
loaded: 4 at 14
imported: 8 at 28
ticked: 8 at 36
untrusted: *push*trust*
trusted: 8 at 124'
finish
