#include "base/text.h"

int sqe_name_compare(const char *a, const char *b)
{
    while (*a && sqe_lower(*a) == sqe_lower(*b)) {
        a++;
        b++;
    }
    return (unsigned char)sqe_lower(*a) - (unsigned char)sqe_lower(*b);
}

bool sqe_name_is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sqe_name_equals(name, names[i]))
            return true;
    return false;
}

bool sqe_name_starts_with(const char *name, const char *prefix)
{
    for (; *prefix; name++, prefix++)
        if (sqe_lower(*name) != sqe_lower(*prefix))
            return false;
    return true;
}

size_t sqe_utf8_prefix(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;
    while (limit > 0 && ((unsigned char)text[limit] & 0xc0) == 0x80)
        limit--;
    return limit;
}
