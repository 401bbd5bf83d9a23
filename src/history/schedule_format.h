/* What the writer and the reader of a schedule agree on. */
#ifndef SQE_SCHEDULE_FORMAT_H
#define SQE_SCHEDULE_FORMAT_H

#include "history/row_codec.h"
#include "history/schedule_codec.h"

typedef enum sqe_schedule_record {
    SQE_SCHEDULE_END = 0,
    SQE_PUT_PHASE = 1,
    SQE_PUT_SYSTEM = 2,
    SQE_REMOVE_SYSTEM = 3,
    SQE_REMOVE_PHASE = 4,
    SQE_MOVE_SYSTEM = 5, /* moves it to the end of the order of creation */
    SQE_MOVE_PHASE = 6,
    SQE_SET_VIEW = 7 /* only in a diff, as the host database has its views in sqlite_schema */
} sqe_schedule_record;

/* The members that a record stores after the name. A record's bit sets use bit n for member n. */
extern const sqe_field_list sqe_stored_phase_fields;
extern const sqe_field_list sqe_stored_system_fields;

static inline uint64_t sqe_all_members(sqe_field_list fields)
{
    return sqe_bits_below((uint32_t)fields.count);
}

/* Returns the set of members that a whole record must have: all but a system's `events_from`, which
 * is usually 0. */
static inline uint64_t sqe_required_members(sqe_field_list fields)
{
    return sqe_all_members(fields) >> (fields.items == sqe_stored_system_fields.items);
}

/* schedule_views.c. sqe_sql_view_read reads the rest of one record, and leaves the view pending. */
void sqe_sql_views_write_changes(sqe_writer *writer, const sqe_version *base,
                                 const sqe_version *now);
sqecs_status sqe_sql_view_read(sqe_reader *reader, sqecs_world *world);

#endif
