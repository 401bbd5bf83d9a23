/* Systems and phases as portable bytes, by name. docs/history.md has the format. */
#ifndef SQE_SCHEDULE_CODEC_H
#define SQE_SCHEDULE_CODEC_H

#include "history/bytes.h"
#include "history/view.h"
#include "schedule/schedule.h"

/* The system or phase of that name in a version of their table, or NULL. `hint` is the index at
 * which it is likely to be. */
const void *sqe_named_row(const sqe_version *version, uint32_t hint, const sqecs_blob *name);

/* Whether the system has run, or was disabled. One that wasn't is a mere definition. */
static inline bool sqe_system_has_state(const sqe_system *system)
{
    return system->elapsed || system->waited || system->seen || system->events_from ||
           !system->enabled;
}

/* Writes what differs between the two views. */
void sqe_schedule_write_changes(sqe_writer *writer, const sqecs_view *base, const sqecs_view *now);

/* Writes all of the world's. */
void sqe_schedule_write_all(sqe_writer *writer, const sqecs_world *world);

/* Each reads what its counterpart wrote; call them under a mark. SQL that the world did not have
 * under the same name is not trusted. Of the systems that are not listed, sqe_schedule_read_all
 * keeps only those with a C callback. */
sqecs_status sqe_schedule_read_changes(sqe_reader *reader, sqecs_world *world);
sqecs_status sqe_schedule_read_all(sqe_reader *reader, sqecs_world *world);

#endif
