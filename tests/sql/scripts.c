/* Each .sql file of this folder is one test. The Makefile lists them in SCRIPTS. */
#include "support/database.h"
#include "support/script.h"

#include <stdlib.h>

static void run_script_file(const char *path)
{
    char *text = read_whole_file(project_path(path));
    enter_scratch_folder();
    run_script(path, text);
    free(text);
}

#define SCRIPT(name)                                \
    Test(scripts, name, .timeout = 300)             \
    {                                               \
        run_script_file("tests/sql/" #name ".sql"); \
    }

SCRIPTS
