#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include "fuzz/support/harness.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *corpus;
static sqlite3 *target_db;
static char paths[2][1024];

void report_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "FAULT: %s\n", sqlite3_vmprintf(format, arguments));
    va_end(arguments);
    abort();
}

void add_seed(const void *bytes, size_t size)
{
    if (!corpus)
        return;
    char *path =
        sqlite3_mprintf("%s/seed-%016llx", corpus, (sqlite3_uint64)sqe_hash_bytes(0, bytes, size));
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
            path);
    sqlite3_free(path);
}

bool is_sampled(const uint8_t *data, size_t size, unsigned odds)
{
    return sqe_hash_bytes(0, data, size) % odds == 0;
}

const char *input_path(void)
{
    return paths[0];
}

const char *output_path(void)
{
    return paths[1];
}

static void clean_up(void)
{
    close_world(target_db);
    for (size_t i = 0; i < SQE_COUNT_OF(paths); i++)
        remove(paths[i]);
}

/* The seeds go into the first folder on the command line, which is libFuzzer's corpus. */
int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    struct stat info;
    for (int i = 1; i < *count && !corpus; i++)
        if (stat((*arguments)[i], &info) == 0 && S_ISDIR(info.st_mode))
            corpus = (*arguments)[i];
    for (size_t i = 0; i < SQE_COUNT_OF(paths); i++)
        snprintf(paths[i], sizeof paths[i], "%s-%ld-%zu.db", **arguments, (long)getpid(), i);
    target_db = start_target();
    atexit(clean_up);
    return 0;
}

char *text_of(const uint8_t *data, size_t size)
{
    char *text = sqlite3_malloc64(size + 1);
    REQUIRE(text, "out of memory");
    if (size)
        memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

input take_bytes(input *from, size_t size)
{
    input taken = {from->next, SQE_MIN(size, from->left)};
    from->next += taken.left;
    from->left -= taken.left;
    return taken;
}

uint64_t take_number(input *from, size_t size)
{
    input bytes = take_bytes(from, size);
    uint64_t number = 0;
    while (bytes.left > 0)
        number = number << 8 | bytes.next[--bytes.left];
    return number;
}
