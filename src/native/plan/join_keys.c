/* Finding a relation's join keys among the terms, and whether they match at most one row. */
#include "native/plan/planner.h"

#include "world/index.h"
#include "world/primary_key.h"

int sqe_inner_side(const sqe_expr *term, sqe_sources inner, sqe_sources pending)
{
    for (int side = 0; term->kind == SQE_EXPR_EQUAL && !(term->traits & SQE_HAS_RANDOM) && side < 2;
         side++) {
        sqe_sources uses = term->args.items[side]->uses;
        if ((uses & inner) && !(uses & pending & ~inner) &&
            !(term->args.items[!side]->uses & pending))
            return side;
    }
    return -1;
}

const sqe_expr *sqe_term_for_column(const sqe_relation *relation, size_t position,
                                    const sqe_exprs *terms, sqe_sources pending)
{
    for (size_t i = 0; i < terms->count; i++) {
        int side = sqe_inner_side(terms->items[i], sqe_relation_bit(relation), pending);
        const sqe_expr *column = side < 0 ? NULL : terms->items[i]->args.items[side];
        if (column && column->kind == SQE_EXPR_COLUMN && column->position == position)
            return terms->items[i];
    }
    return NULL;
}

static bool is_table_of_entities(const sqe_relation *relation)
{
    return relation->kind == SQE_RELATION_KEYED || relation->kind == SQE_RELATION_ENTITIES;
}

/* A grid's index lacks the cells that were never written. That does no harm if their value is NULL,
 * which equals nothing. */
static bool can_search_column(const sqe_relation *relation, const sqe_attribute *column)
{
    const sqe_component *table = column->component;
    if (!column->field || !table || relation->kind == SQE_RELATION_SINGLETON ||
        relation->kind == SQE_RELATION_EVENTS ||
        (table->grid &&
         sqe_field_read(column->field, table->layout.defaults).type != SQE_VALUE_NULL))
        return false;
    return sqe_index_of_field(table, column->field) ||
           sqe_primary_key_position(table->key, column->field) == 0;
}

static const sqe_expr *best_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                         sqe_sources pending, bool takes_constants)
{
    const sqe_expr *best = NULL;
    for (size_t i = 0; relation->table && i < relation->columns.count; i++) {
        const sqe_attribute *column = &relation->columns.items[i];
        const sqe_expr *term = can_search_column(relation, column)
                                   ? sqe_term_for_column(relation, i, terms, pending)
                                   : NULL;
        if (term && (takes_constants || term->uses != sqe_relation_bit(relation)) &&
            (!best || column->field->type == SQECS_ENTITY))
            best = term;
    }
    return best;
}

const sqe_expr *sqe_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                 sqe_sources pending)
{
    return best_indexed_term(relation, terms, pending, false);
}

const sqe_expr *sqe_any_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                     sqe_sources pending)
{
    return best_indexed_term(relation, terms, pending, true);
}

const sqe_attribute *sqe_column_of_term(const sqe_relation *relation, const sqe_expr *term)
{
    const sqe_expr *column = term->args.items[term->args.items[0]->source != relation];
    return &relation->columns.items[column->position];
}

/* Returns whether `expr` is a result of the subquery that a term equates to a known value. */
static bool result_is_constrained(const sqe_relation *subquery, const sqe_expr *expr,
                                  const sqe_exprs *terms, sqe_sources pending)
{
    const sqe_exprs *results = &subquery->select->results;
    for (size_t i = 0; i < results->count; i++)
        if (sqe_expr_same(results->items[i], expr) &&
            sqe_term_for_column(subquery, i, terms, pending))
            return true;
    return false;
}

/* Returns whether a term equates to a known value an entity that is unique in the subquery. */
static bool unique_entity_is_constrained(const sqe_relation *subquery, const sqe_exprs *terms,
                                         sqe_sources pending)
{
    const sqe_select *select = subquery->select;
    for (size_t i = 0; i < select->results.count; i++) {
        const sqe_expr *result = select->results.items[i];
        if (result->kind == SQE_EXPR_COLUMN && is_table_of_entities(result->source) &&
            result->position == 0 && (result->uses & select->own) &&
            sqe_term_for_column(subquery, i, terms, pending) &&
            !sqe_after_single_matches(&select->sources, &select->terms,
                                      select->own & ~result->uses))
            return true;
    }
    return false;
}

static bool subquery_is_single_match(const sqe_relation *subquery, const sqe_exprs *terms,
                                     sqe_sources pending)
{
    const sqe_select *select = subquery->select;
    const sqe_expr *limit = select->limit;
    if ((sqe_select_is_aggregate(select) && !select->groups.count) ||
        (limit && limit->kind == SQE_EXPR_LITERAL &&
         sqe_value_equals(limit->value, sqe_integer(1))))
        return true;
    if (select->uses)
        return false;
    const sqe_exprs *keys = select->distinct ? &select->results : &select->groups;
    for (size_t i = 0; i < keys->count; i++)
        if (!result_is_constrained(subquery, keys->items[i], terms, pending))
            return false;
    return keys->count > 0 || unique_entity_is_constrained(subquery, terms, pending);
}

/* Returns whether the terms give all of a grid's axes, or a relation's whole key. */
static bool is_addressed(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources pending)
{
    const sqe_component *table = relation->component;
    uint32_t count = table->grid ? table->grid->dimensions : table->key ? table->key->count : 0;
    for (uint32_t i = 0; i < count; i++)
        if (!sqe_term_for_column(relation, table->grid ? i : sqe_key_field_number(table, i), terms,
                                 pending))
            return false;
    return count > 0;
}

bool sqe_is_single_match(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources pending)
{
    terms = sqe_terms_of(relation, terms);
    if (relation->needs & pending)
        return false;
    if (is_table_of_entities(relation))
        return sqe_term_for_column(relation, 0, terms, pending) != NULL;
    if (relation->kind == SQE_RELATION_TUPLES || relation->kind == SQE_RELATION_GRID)
        return is_addressed(relation, terms, pending);
    return relation->kind == SQE_RELATION_SINGLETON ||
           (relation->kind == SQE_RELATION_SUBQUERY &&
            subquery_is_single_match(relation, terms, pending));
}

sqe_sources sqe_after_single_matches(const sqe_relations *sources, const sqe_exprs *terms,
                                     sqe_sources pending)
{
    for (sqe_sources before = 0; pending != before;) {
        before = pending;
        for (size_t i = 0; i < sources->count; i++) {
            const sqe_relation *relation = sources->items[i];
            /* Recursing into every subquery here could take time exponential in their depth. */
            if ((pending & sqe_relation_bit(relation)) &&
                (relation->kind != SQE_RELATION_SUBQUERY ||
                 sqe_select_is_aggregate(relation->select)) &&
                sqe_is_single_match(relation, terms, pending))
                pending &= ~sqe_relation_bit(relation);
        }
    }
    return pending;
}
