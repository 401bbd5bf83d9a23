/* Runs each .sql file of this folder as one test. SQECS_SCRIPTS='history*' picks some. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "support/database.h"
#include "support/script.h"

#include <criterion/parameterized.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct script_file {
    char path[512];
} script_file;

ParameterizedTestParameters(scripts, pass)
{
    static script_file files[256];
    char pattern[256];
    const char *wanted = getenv("SQECS_SCRIPTS");
    snprintf(pattern, sizeof pattern, "tests/sql/%s.sql", wanted ? wanted : "*");
    /* With no match, the pattern itself is tried, and fails. */
    glob_t found;
    if (glob(project_path(pattern), GLOB_NOCHECK, NULL, &found) != 0 ||
        found.gl_pathc > sizeof files / sizeof *files)
        abort();
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        snprintf(files[i].path, sizeof files[i].path, "%s", found.gl_pathv[i]);
    globfree(&found);
    return cr_make_param_array(script_file, files, count);
}

ParameterizedTest(script_file *file, scripts, pass, .timeout = 300)
{
    char *text = read_whole_file(file->path);
    enter_scratch_folder();
    run_script(strrchr(file->path, '/') + 1, text);
    free(text);
}
