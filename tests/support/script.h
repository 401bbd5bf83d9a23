/* Runs tests written as SQL scripts. Directives in comments say what is expected of the statement
 * before them, or control the script:
 *
 *     --> 1|2.5|NULL   the statement's next row, or `--> (none)` for no rows
 *     --! word, word   the statement fails, and the message contains these words
 *     --= name         the statement's first value becomes the parameter :name
 *     --@ open FILE    continue on another database; `plain FILE` opens it without the extension
 *     --@ read FILE    run one of the project's SQL files
 *     --@ sandboxed     skip the rest of the script if this build of SQLite cannot run the sandbox
 *
 * A statement without `--!` must succeed. A script starts on an empty in-memory database. */
#ifndef TEST_SCRIPT_H
#define TEST_SCRIPT_H

/* Runs the script in `text`. `name` identifies it in failure messages. */
void run_script(const char *name, const char *text);

#endif
