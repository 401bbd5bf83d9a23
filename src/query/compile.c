/* Compiling a query: checking its terms, and listing its columns and the tables that it joins. */
#include "query/checking.h"
#include "query/query.h"
#include "query/written_ids.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/settings.h"

static bool access_writes(sqecs_access access)
{
    return access == SQECS_WRITE || access == SQECS_OPTIONAL_WRITE;
}

static sqecs_status check_access(sqecs_world *world, const sqe_component *component,
                                 sqecs_access access)
{
    if (access < SQECS_READ || access > SQECS_PARENT)
        return SQE_REFUSE(world, SQECS_INVALID, "the access to %s is unknown", component->name);
    if (component->kind == SQECS_KIND_SPATIAL && access != SQECS_READ)
        return SQE_REFUSE(world, SQECS_INVALID, "%s is an index, which a term can only read",
                          component->name);
    if (sqe_component_is_freestanding(component) && access != SQECS_READ)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is a %s, which a term can only read: list it as SQECS_READ, and "
                          "write it with the sqecs_%s_ calls",
                          component->name, sqe_kind_name(component->kind),
                          sqe_kind_name(component->kind));
    if (component->builtin)
        return SQE_REFUSE(world, SQECS_INVALID, "%s is an index, which cannot be a term",
                          component->name);
    if (!sqe_component_is_keyed(component) && access != SQECS_READ && access != SQECS_WRITE)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s belongs to no entity, so it can only be read or written",
                          component->name);
    return SQECS_OK;
}

static sqecs_status add_query_column(sqecs_world *world, sqe_query *query, sqe_component *component,
                                     sqecs_access access)
{
    sqe_column column = {.component = component,
                         .term = query->term_count,
                         .row_size = component->layout.size,
                         .written = access_writes(access) && component->layout.size > 0,
                         .optional = access != SQECS_READ && access != SQECS_WRITE,
                         .of_parent = access == SQECS_PARENT,
                         .singleton = component->kind == SQECS_KIND_SINGLETON};
    column.indexed = column.written && component->index_count;
    for (uint32_t i = 0; i < query->column_count; i++) {
        const sqe_column *other = &query->columns[i];
        if (other->component == component && (other->written || column.written) &&
            !other->of_parent && !column.of_parent)
            return SQE_REFUSE(world, SQECS_INVALID, "%s is written, so it can be listed only once",
                              component->name);
    }
    query->singletons |= (sqe_column_set)column.singleton << query->column_count;
    if (column.written && component->has_references) {
        query->referring |= (sqe_column_set)1 << query->column_count;
        query->id_scratch += sqe_id_scratch_for(component);
    }
    query->fixed_scratch += column.of_parent ? SQE_PAGE_SLOTS * sizeof(void *) : 0;
    query->columns[query->column_count++] = column;
    query->writes |= column.written;
    query->is_plain &= !column.optional && !column.indexed && !(column.singleton && column.written);
    query->has_optional |= column.optional;
    query->parents_first |= column.of_parent;
    query->observed |= column.written && component->observers.count > 0;
    return SQECS_OK;
}

static void add_required_table(sqe_query *query, const sqe_component *component,
                               sqecs_access access)
{
    uint32_t i = query->required_count++;
    query->required[i] = &component->rows;
    query->required_terms[i] =
        (uint8_t)(access == SQECS_REQUIRE ? SQECS_MAX_TERMS : query->term_count);
    query->written_required |= (uint32_t)(access == SQECS_WRITE && component->layout.size) << i;
}

static sqecs_status add_query_term(sqecs_world *world, sqe_query *query, sqecs_term term)
{
    sqe_component *component = NULL;
    SQE_TRY(sqe_catalog_require(world, term.component, &component));
    SQE_TRY(check_access(world, component, term.access));
    query->components[query->term_count] = component;
    if (component->kind == SQECS_KIND_SPATIAL) {
        query->indexes |= (sqe_term_set)1 << query->term_count;
        return SQECS_OK;
    }
    if (term.access == SQECS_EXCLUDE)
        query->excluded[query->excluded_count++] = &component->rows;
    else if (term.access <= SQECS_REQUIRE && sqe_component_is_keyed(component))
        add_required_table(query, component, term.access);
    if (term.access == SQECS_EXCLUDE || term.access == SQECS_REQUIRE ||
        component->kind == SQECS_KIND_EVENT || sqe_component_is_freestanding(component))
        return SQECS_OK;
    return add_query_column(world, query, component, term.access);
}

sqecs_status sqe_query_compile(sqecs_world *world, const sqecs_query_desc *desc, sqe_query *query)
{
    /* Clearing the arrays too would take a large share of a short query's time. */
    memset(query, 0, offsetof(sqe_query, components));
    query->callback = desc->callback;
    query->context = desc->context;
    query->parallel = desc->parallel;
    query->is_plain = true;
    for (; query->term_count < SQECS_MAX_TERMS && desc->terms[query->term_count].component;
         query->term_count++) {
        sqecs_status status = add_query_term(world, query, desc->terms[query->term_count]);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "term %u", query->term_count);
    }
    /* A handle of 0 from a failed lookup would otherwise silently drop the remaining terms. */
    uint64_t stray = 0;
    for (uint32_t i = query->term_count; i < SQECS_MAX_TERMS; i++)
        stray |= desc->terms[i].component | ((uint32_t)desc->terms[i].access ^ SQECS_READ);
    if (stray)
        return SQE_REFUSE(world, SQECS_INVALID, "term %u: the component handle is 0",
                          query->term_count);
    for (uint32_t c = 0; query->parallel && query->required_count && c < query->column_count; c++)
        if (query->columns[c].singleton && query->columns[c].written)
            return SQE_REFUSE(
                world, SQECS_INVALID,
                "a parallel callback cannot write %s, whose one row every thread would share",
                query->columns[c].component->name);
    query->fixed_scratch += query->id_scratch;
    if (world->settings->checking)
        sqe_query_check_reads(query);
    if (!desc->include_disabled)
        query->excluded[query->excluded_count++] = &world->entities->disabled->rows;
    return SQECS_OK;
}
