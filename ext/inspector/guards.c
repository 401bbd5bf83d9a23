/* Who may use the inspector. The token keeps out other users and programs on this machine. Host
 * keeps out a web site that has made its own name resolve to 127.0.0.1, and Origin any other site.
 */
#include "inspector/inspector.h"

#include "base/text.h"

/* Takes the same time wherever the token differs. */
static bool starts_with_token(const sqecs_inspector *inspector, const char *path)
{
    if (strlen(path) < SQE_TOKEN_PATH_LENGTH)
        return false;
    volatile int differences = 0;
    for (size_t i = 0; i < SQE_TOKEN_PATH_LENGTH; i++)
        differences |= path[i] ^ inspector->token_path[i];
    return differences == 0;
}

static bool is_own_host(const sqecs_inspector *inspector, const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; host && i < SQE_COUNT_OF(names); i++) {
        char own[32];
        sqlite3_snprintf(sizeof own, own, "%s:%d", names[i], inspector->port);
        if (sqe_name_equals(host, own))
            return true;
    }
    return false;
}

static bool is_origin_of_host(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return sqe_name_starts_with(origin, scheme) &&
           sqe_name_equals(origin + sizeof scheme - 1, host);
}

/* A browser sends no Origin when it opens a page, and one with every POST. */
const char *sqe_reason_to_forbid(const sqecs_inspector *inspector,
                                 struct MHD_Connection *connection, const char *path, bool is_post)
{
    const char *host =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    const char *origin =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_ORIGIN);
    if (!is_own_host(inspector, host))
        return "The Host header is not the inspector's.";
    if (origin ? !is_origin_of_host(origin, host) : is_post)
        return "The Origin header is not the inspector's.";
    if (!starts_with_token(inspector, path))
        return "The token is missing or wrong. Open the whole address that the game printed: it "
               "changes each time the game starts.";
    return NULL;
}
