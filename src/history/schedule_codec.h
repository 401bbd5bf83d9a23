/* Systems and phases as portable bytes, by name. docs/history.md has the format. */
#ifndef SQE_SCHEDULE_CODEC_H
#define SQE_SCHEDULE_CODEC_H

#include "history/bytes.h"
#include "history/view.h"
#include "schedule/schedule.h"

/* Returns the system or phase of that name in a version of its table, or NULL. `hint` is the index
 * to try first. */
const void *sqe_named_row(const sqe_version *version, uint32_t hint, const sqecs_blob *name);

/* Whether the system's timers or cursors have moved, or it is disabled. Otherwise it is only a
 * definition, which the hash leaves out. */
static inline bool sqe_system_has_state(const sqe_system *system)
{
    return system->elapsed || system->waited || system->seen || system->events_from ||
           !system->enabled;
}

/* Writes how the systems, phases and SQL views of `now` differ from those of `base`. */
void sqe_schedule_write_changes(sqe_writer *writer, const sqecs_view *base, const sqecs_view *now);

/* Writes all of the world's systems and phases. */
void sqe_schedule_write_all(sqe_writer *writer, const sqecs_world *world);

/* These read what sqe_schedule_write_changes and sqe_schedule_write_all wrote; call them under a
 * mark. SQL that the world did not have under the same name is not trusted. sqe_schedule_read_all
 * removes the systems that are not listed, except those with a C callback. The views that
 * sqe_schedule_read_changes reads wait for sqe_sql_views_declare. */
sqecs_status sqe_schedule_read_changes(sqe_reader *reader, sqecs_world *world);
sqecs_status sqe_schedule_read_all(sqe_reader *reader, sqecs_world *world);

#endif
