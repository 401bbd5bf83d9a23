/* Writing the tables of a snapshot that are keyed by entity, which take nearly all of a save's
 * time. */
#ifndef SQE_SNAPSHOT_KEYED_H
#define SQE_SNAPSHOT_KEYED_H

#include "snapshot/source.h"

sqecs_status sqe_export_entities(sqe_private *file, sqe_source *source);

/* Fills the table of a component or a template. */
sqecs_status sqe_export_component(sqe_private *file, sqe_source *source,
                                  const sqe_view_section *section);

#endif
