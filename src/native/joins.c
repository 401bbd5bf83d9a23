/* Finding the key by which each source is joined, and whether SQLite's order of rows is known. */
#include "native/lower.h"

#include "world/index.h"

static bool needs_key(const sqe_relation *source)
{
    if (source->kind == SQE_SOURCE_GROUPS)
        return source->select->group != NULL;
    return source->kind != SQE_SOURCE_SINGLETON && source->kind != SQE_SOURCE_NEAREST &&
           source->kind != SQE_SOURCE_VALUES;
}

static bool is_key_of(const sqe_expr *expr, const sqe_relation *source)
{
    return expr->kind == SQE_EXPR_COLUMN && expr->source == source &&
           expr->column->kind == SQE_ATTRIBUTE_KEY;
}

/* Looks for a term "key = expression" that uses none of the sources `pending`. */
static bool find_link(sqe_relation *source, const sqe_exprs *terms, sqe_sources pending,
                      const sqe_expr *ignored)
{
    for (size_t i = 0; i < terms->count; i++) {
        sqe_expr *term = terms->items[i];
        for (size_t side = 0; term->kind == SQE_EXPR_EQUAL && term != ignored && side < 2; side++) {
            sqe_expr *other = term->args.items[!side];
            if (is_key_of(term->args.items[side], source) && !(other->uses & pending)) {
                source->link = term;
                source->key_expr = other;
                return true;
            }
        }
    }
    return false;
}

static bool can_join(sqe_relation *source, const sqe_select *select, sqe_sources pending,
                     const sqe_expr *ignored)
{
    bool is_left = source->join == SQE_JOIN_LEFT;
    if (source->needs & pending)
        return false;
    return !needs_key(source) ||
           find_link(source, is_left ? &source->terms : &select->terms, pending, ignored);
}

sqe_relation *sqe_join_order(sqe_compiler *compiler, sqe_select *select, sqe_relation *root,
                             const sqe_expr *ignored)
{
    sqe_sources pending = select->own & ~(root ? root->bit : 0);
    select->order.count = 0;
    for (size_t i = 0; i < select->sources.count; i++)
        select->sources.items[i]->link = select->sources.items[i]->key_expr = NULL;
    sqe_relation *stranded = NULL;
    for (sqe_sources before = 0; pending != before;) {
        before = pending;
        stranded = NULL;
        for (size_t i = 0; i < select->sources.count; i++) {
            sqe_relation *source = select->sources.items[i];
            if (!(pending & source->bit))
                continue;
            if (can_join(source, select, pending, ignored)) {
                pending &= ~source->bit;
                SQE_APPEND(compiler, &select->order, source);
            } else if (!stranded) {
                stranded = source;
            }
        }
    }
    return stranded;
}

bool sqe_join_find_root(sqe_compiler *compiler, sqe_select *select, const sqe_expr *ignored,
                        sqe_relation **root)
{
    for (size_t i = 0; i < select->sources.count; i++) {
        *root = select->sources.items[i];
        bool scannable = needs_key(*root) && (*root)->kind != SQE_SOURCE_GROUPS;
        if (scannable && (*root)->join != SQE_JOIN_LEFT &&
            !sqe_join_order(compiler, select, *root, ignored))
            return true;
    }
    *root = NULL;
    if (!sqe_join_order(compiler, select, NULL, ignored))
        return true;
    /* Groups are the last resort, as their keys have to be sorted. */
    for (size_t i = 0; i < select->sources.count; i++) {
        *root = select->sources.items[i];
        if ((*root)->kind == SQE_SOURCE_GROUPS && (*root)->join != SQE_JOIN_LEFT &&
            !sqe_join_order(compiler, select, *root, ignored))
            return true;
    }
    *root = NULL;
    return false;
}

/* ---- The order of rows ---- */

static bool is_searchable(const sqe_expr *expr)
{
    if (expr->kind != SQE_EXPR_COLUMN)
        return false;
    const sqe_attribute *column = expr->column;
    return column->kind == SQE_ATTRIBUTE_KEY ||
           (column->component && sqe_index_of_field(column->component, column->field));
}

/* Whether SQLite could find the rows of a condition through keys and indexes. One arm of an OR may
 * be a filtered scan, as that is cheaper than a plain one. */
static bool guides_a_search(sqe_compiler *compiler, const sqe_expr *expr)
{
    if (!sqe_compiler_enter(compiler))
        return true;
    bool is_connective = expr->kind == SQE_EXPR_AND || expr->kind == SQE_EXPR_OR;
    bool compares =
        expr->kind == SQE_EXPR_EQUAL || expr->kind == SQE_EXPR_IS || expr->kind == SQE_EXPR_IN;
    size_t guiding = 0;
    for (size_t i = 0; i < expr->args.count; i++) {
        const sqe_expr *arg = expr->args.items[i];
        guiding += is_connective || expr->kind == SQE_EXPR_CALL ? guides_a_search(compiler, arg)
                                                                : compares && is_searchable(arg);
    }
    sqe_compiler_leave(compiler);
    return guiding > 0 && (expr->kind != SQE_EXPR_OR || guiding + 1 >= expr->args.count);
}

/* SQLite may search for each arm of an OR in turn. It takes a list of values for one column whole.
 */
static bool may_split_scan(sqe_compiler *compiler, const sqe_expr *term)
{
    if (term->kind != SQE_EXPR_OR)
        return false;
    bool is_list = true;
    for (size_t i = 0; is_list && i < term->args.count; i++) {
        const sqe_expr *arm = term->args.items[i];
        is_list = arm->kind == SQE_EXPR_EQUAL &&
                  arm->args.items[0] == term->args.items[0]->args.items[0] &&
                  !arm->args.items[1]->uses;
    }
    return !is_list && guides_a_search(compiler, term);
}

/* The sources whose missing rows the terms might reject. */
static sqe_sources demanded_by(const sqe_exprs *terms)
{
    sqe_sources demanded = 0;
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i]->kind != SQE_EXPR_IS)
            demanded |= terms->items[i]->uses;
    return demanded;
}

/* SQLite takes the LEFT JOIN of such a source for an inner one, which it may move. */
static sqe_sources demanded_sources(const sqe_select *select)
{
    sqe_sources demanded = demanded_by(&select->terms);
    for (size_t i = select->sources.count; i-- > 0;)
        if (select->sources.items[i]->bit & demanded)
            demanded |= demanded_by(&select->sources.items[i]->terms);
    return demanded;
}

bool sqe_join_is_ordered(sqe_compiler *compiler, const sqe_select *select)
{
    sqe_sources demanded = demanded_sources(select);
    bool is_first = true;
    for (size_t i = 0; i < select->sources.count; i++) {
        const sqe_relation *source = select->sources.items[i];
        bool has_one_row =
            !source->aligned && (!needs_key(source) || !sqe_node_at(compiler, source->key).varies);
        if (has_one_row)
            continue;
        /* Any source that SQLite may take for its outermost loop must scan as the root does. */
        bool may_lead = is_first || source->join == SQE_JOIN_INNER ||
                        (source->join == SQE_JOIN_LEFT && (source->bit & demanded));
        bool scans_alike = source->kind == SQE_SOURCE_GROUPS ? !source->link : source->aligned;
        if (may_lead && !scans_alike)
            return false;
        is_first = false;
    }
    for (size_t i = 0; i < select->terms.count; i++)
        if (may_split_scan(compiler, select->terms.items[i]))
            return false;
    return true;
}

bool sqe_join_fans_out_in_order(const sqe_select *select, const sqe_relation *values)
{
    /* An equality might make SQLite sort the values into an index. */
    for (size_t i = 0; i < select->terms.count; i++) {
        const sqe_expr *term = select->terms.items[i];
        const sqe_expr *test = term->kind == SQE_EXPR_NOT ? term->args.items[0] : term;
        if ((term->uses & values->bit) && test->kind != SQE_EXPR_LESS &&
            test->kind != SQE_EXPR_AND && (test->kind != SQE_EXPR_EQUAL || test == term))
            return false;
    }
    bool scans = false;
    bool scans_first = false;
    for (size_t i = 0; i < select->sources.count; i++) {
        const sqe_relation *source = select->sources.items[i];
        scans |= source->aligned || (needs_key(source) && !source->link);
        scans_first |= source == values && scans;
    }
    return !scans || (scans_first && values->join == SQE_JOIN_CROSS);
}
