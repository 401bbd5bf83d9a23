/* The directory: the row of ecs_store that assigns each section a number and lists its fields. */
#include "base/hash.h"
#include "host/host_store.h"

sqe_table *sqe_stored_table(const sqe_section *section, sqe_role role)
{
    const sqe_component *component = section->component;
    bool spatial = component && component->kind == SQECS_KIND_SPATIAL;
    return !spatial && sqe_role_is_saved(component, role) ? section->tables[role] : NULL;
}

static uint64_t stored_roles(const sqe_section *section)
{
    uint64_t roles = 0;
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        roles |= sqe_stored_table(section, role) ? sqe_bit(role) : 0;
    return roles;
}

static sqe_stored_section entry_for(const sqe_section *section, uint32_t number)
{
    return (sqe_stored_section){number, section->component ? section->component->serial : 0,
                                sqe_hash_name(0, section->name)};
}

sqe_stored_section sqe_directory_entry(const sqe_store_directory *directory,
                                       const sqe_section *section)
{
    size_t place = section->place;
    uint64_t serial = section->component ? section->component->serial : 0;
    bool listed = place < directory->count && directory->items[place].serial == serial;
    return listed && section->name ? directory->items[place] : (sqe_stored_section){0};
}

bool sqe_directory_is_outdated(sqecs_world *world, const sqe_store_directory *directory)
{
    for (size_t place = 0; place < directory->count; place++) {
        sqe_section section = sqe_section_at(world, place);
        sqe_stored_section entry = sqe_directory_entry(directory, &section);
        if (directory->items[place].number &&
            (!entry.number || entry.name_hash != sqe_hash_name(0, section.name)))
            return true;
    }
    return false;
}

static sqecs_status blank_directory(sqecs_world *world, sqe_store_directory *directory)
{
    size_t count = sqe_section_count(world);
    directory->count = 0;
    if (!SQE_RESERVE(&world->memory, directory, count))
        return SQECS_NOMEM;
    memset(directory->items, 0, count * sizeof *directory->items);
    directory->count = count;
    return SQECS_OK;
}

/* A new section never gets a number that `old` uses, so it cannot inherit another's stored
 * pages. */
sqecs_status sqe_directory_make(sqecs_world *world, const sqe_store_directory *old,
                                sqe_store_directory *directory)
{
    bool taken[SQE_STORE_NUMBERS] = {true};
    for (size_t place = 0; place < old->count; place++)
        taken[old->items[place].number] = true;
    SQE_TRY(blank_directory(world, directory));
    for (size_t place = 0, unused = 0; place < directory->count; place++) {
        sqe_section section = sqe_section_at(world, place);
        if (!stored_roles(&section))
            continue;
        uint32_t number = sqe_directory_entry(old, &section).number;
        while (taken[unused])
            unused++;
        directory->items[place] = entry_for(&section, number ? number : (uint32_t)unused++);
    }
    return SQECS_OK;
}

void sqe_directory_write(sqe_writer *writer, sqecs_world *world,
                         const sqe_store_directory *directory)
{
    for (size_t place = 0; place < directory->count; place++) {
        if (!directory->items[place].number)
            continue;
        sqe_section section = sqe_section_at(world, place);
        sqe_write_varint(writer, directory->items[place].number);
        sqe_write_name(writer, section.name);
        sqe_write_varint(writer, stored_roles(&section));
        for (sqe_role role = 0; role < SQE_ROLES; role++)
            if (sqe_stored_table(&section, role))
                sqe_write_fields(writer, sqe_fields_of(section.tables[role]->layout));
    }
    sqe_write_varint(writer, 0);
}

static sqecs_status read_stored_table(sqe_reader *reader, sqecs_world *world,
                                      const sqe_section *section, uint32_t number, sqe_role role,
                                      sqe_stored_tables *tables)
{
    sqe_stored_table_info info = {.first_id = sqe_store_page_id(number, role, 0),
                                  .name = section->name,
                                  .table = section->tables[role]};
    if (!SQE_PUSH(&world->memory, tables, info))
        return SQECS_NOMEM;
    sqecs_status status = sqe_read_fields(reader, &world->memory, info.table->layout,
                                          &tables->items[tables->count - 1].fields);
    return status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "%s", section->name);
}

static sqecs_status read_stored_section(sqe_reader *reader, sqecs_world *world, uint32_t number,
                                        sqe_store_directory *directory, sqe_stored_tables *tables)
{
    const char *name = sqe_read_name(reader);
    uint64_t roles = sqe_read_varint(reader, sqe_bits_below(SQE_ROLES));
    reader->failed |= roles == 0;
    SQE_TRY(sqe_reader_status(reader, &world->error));
    sqe_section section;
    for (uint64_t left = roles; left; left &= left - 1) {
        sqe_role role = (sqe_role)sqe_lowest_bit(left);
        SQE_TRY(sqe_section_require(world, name, role, &section));
        SQE_TRY(read_stored_table(reader, world, &section, number, role, tables));
        sqe_stored_section *entry = &directory->items[section.place];
        reader->failed |=
            (entry->number && entry->number != number) || roles != stored_roles(&section);
        *entry = entry_for(&section, number);
    }
    return sqe_reader_status(reader, &world->error);
}

sqecs_status sqe_directory_read(sqe_reader *reader, sqecs_world *world,
                                sqe_store_directory *directory, sqe_stored_tables *tables)
{
    bool taken[SQE_STORE_NUMBERS] = {0};
    SQE_TRY(blank_directory(world, directory));
    for (uint64_t number; (number = sqe_read_varint(reader, SQE_STORE_NUMBERS - 1));) {
        reader->failed |= taken[number];
        taken[number] = true;
        SQE_TRY(read_stored_section(reader, world, (uint32_t)number, directory, tables));
    }
    return sqe_reader_finish(reader, &world->error);
}
