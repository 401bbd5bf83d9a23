/* Comparing names as SQL does, ignoring the case of ASCII letters only, and truncating UTF-8. */
#ifndef SQE_TEXT_H
#define SQE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

static inline char sqe_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Orders names as strcmp does, ignoring case. */
int sqe_name_compare(const char *a, const char *b);

static inline bool sqe_name_equals(const char *a, const char *b)
{
    return sqe_name_compare(a, b) == 0;
}

bool sqe_name_is_among(const char *name, const char *const *names, size_t count);
bool sqe_name_starts_with(const char *name, const char *prefix);

/* Returns the length of the longest prefix of at most `limit` bytes that splits no character. */
size_t sqe_utf8_prefix(const char *text, size_t length, size_t limit);

#endif
