/* An image is all of one entity's values as a string of bytes. It names their tables and fields, so
 * two images can be compared even if the tables were altered in between. It is never stored. */
#ifndef SQE_ENTITY_IMAGE_H
#define SQE_ENTITY_IMAGE_H

#include "world/difference.h"
#include "world/world.h"

typedef SQE_ARRAY(char) sqe_packed_values;

/* Appends values, with their text and blobs. */
sqecs_status sqe_values_pack(sqe_memory *memory, sqe_packed_values *packed, const sqe_value *values,
                             size_t count);

/* Reads the value at `*cursor`, and moves past it. A NUL follows the bytes of text or a blob. */
sqe_value sqe_value_unpack(const char **cursor);

/* Like sqe_value_unpack, for a value that is text or NULL. */
const char *sqe_text_unpack(const char **cursor);

/* Replaces `image` with the entity's. A dead entity's is empty. */
sqecs_status sqe_entity_image_take(sqecs_world *world, sqecs_entity entity,
                                   sqe_packed_values *image);

/* Visits what differs between two images. `difference` supplies the tick, system and entity. */
sqecs_status sqe_entity_images_compare(const sqecs_blob *before, const sqecs_blob *after,
                                       sqe_difference difference, sqe_difference_fn visit,
                                       void *context);

#endif
