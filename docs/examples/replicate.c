/* Keeps a client's world equal to a server's by sending only what changed. */
#include "sqecs.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct position {
    float x, y;
} position;

static void check(sqecs_world *world, sqecs_status status)
{
    if (status == SQECS_OK)
        return;
    (void)fprintf(stderr, "%s\n", world ? sqecs_message(world) : "out of memory");
    exit(EXIT_FAILURE);
}

/* A diff carries rows, not declarations, so both sides define the table. */
static sqecs_world *create_world(sqecs_component *positions)
{
    static const sqecs_field fields[] = {SQECS_FIELD(position, x, SQECS_FLOAT32),
                                         SQECS_FIELD(position, y, SQECS_FLOAT32)};
    sqecs_component_desc table = {
        .name = "position", .size = sizeof(position), .fields = fields, .field_count = 2};
    sqecs_world *world = NULL;
    check(NULL, sqecs_world_create(NULL, &world));
    check(world, sqecs_component_define(world, &table, positions));
    return world;
}

/* Sends what changed since the last call, and returns its size in bytes. A real game would send the
 * diff over the network. */
static size_t send_changes(sqecs_world *server, sqecs_world *client)
{
    const sqecs_blob *diff = NULL;
    check(server, sqecs_diff(server, "sent", &diff));
    check(server, sqecs_checkpoint(server, "sent"));
    size_t size = sqecs_blob_size(diff);
    check(client, sqecs_apply(client, sqecs_blob_data(diff), size));
    sqecs_blob_release(diff);
    return size;
}

int main(void)
{
    sqecs_component on_server = 0;
    sqecs_component on_client = 0;
    sqecs_world *server = create_world(&on_server);
    sqecs_world *client = create_world(&on_client);
    check(server, sqecs_checkpoint(server, "sent"));

    sqecs_entity entities[1000];
    check(server, sqecs_spawn_many(server, 0, 1000, entities));
    check(server, sqecs_add_many(server, 1000, entities, on_server, NULL));
    printf("the whole world: %zu bytes\n", send_changes(server, client));

    bool equal = true;
    for (int frame = 1; frame <= 5; frame++) {
        check(server, sqecs_set(server, entities[0], on_server, &(position){(float)frame, 0}));
        check(server, sqecs_destroy(server, entities[frame]));
        check(server, sqecs_tick(server, 1.0 / 60, 1));
        printf("frame %d: %zu bytes\n", frame, send_changes(server, client));

        const position *seen = sqecs_get(client, entities[0], on_client);
        equal = equal && seen && seen->x == (float)frame && !sqecs_alive(client, entities[frame]);
    }
    puts(equal ? "the client saw every frame" : "the client fell out of step");
    sqecs_world_destroy(server);
    sqecs_world_destroy(client);
    return equal ? EXIT_SUCCESS : EXIT_FAILURE;
}
