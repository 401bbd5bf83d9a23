/* Tests written as SQL, with what is expected in comments after each statement:
 *
 *     --> 1|2.5|NULL   one of its rows, or `--> (none)`
 *     --! word, word   it fails, and the message has these words
 *     --= name         its first value becomes the parameter :name
 *     --@ open FILE    go on with another database; `plain FILE` leaves the extension out
 *     --@ read FILE    run one of the project's SQL files
 *     --@ confined     the rest is left out on a SQLite that cannot run SQL which is not trusted
 *
 * A statement with no mark must succeed. A script starts on an empty database in memory. */
#ifndef TEST_SCRIPT_H
#define TEST_SCRIPT_H

/* `name` is for the messages. */
void run_script(const char *name, const char *text);

#endif
