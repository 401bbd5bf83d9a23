/* The table-valued functions that have operators, and the checks on their arguments. */
#include "native/bind/binder.h"

#include "base/text.h"
#include "spatial/spatial.h"
#include "world/catalog.h"
#include "world/entity.h"

typedef struct compiled_function {
    const char *name;
    sqe_table_function_call function;
    size_t min_args, max_args;
    const char *columns[3];
} compiled_function;

static const compiled_function compiled_functions[] = {
    {"ecs_within", {SQE_OP_SEARCH, .search = SQE_SEARCH_WITHIN}, 4, 5, {"entity", "distance"}},
    {"ecs_nearest", {SQE_OP_SEARCH, .search = SQE_SEARCH_NEAREST}, 4, 5, {"entity", "distance"}},
    {"ecs_touching", {SQE_OP_SEARCH, .search = SQE_SEARCH_TOUCHING}, 4, 5, {"entity", "distance"}},
    {"ecs_in_box", {SQE_OP_SEARCH, .search = SQE_SEARCH_BOX}, 5, 7, {"entity"}},
    {"ecs_raycast", {SQE_OP_SEARCH, .search = SQE_SEARCH_RAY}, 6, 8, {"entity", "distance"}},
    {"ecs_overlaps", {.op = SQE_OP_OVERLAPS}, 1, 2, {"a", "b", "distance"}},
    {"ecs_added", {SQE_OP_CHANGES, .change = SQECS_ADDED}, 1, 1, {"entity"}},
    {"ecs_changed", {SQE_OP_CHANGES, .change = SQECS_CHANGED}, 1, 1, {"entity"}},
    {"ecs_removed", {SQE_OP_CHANGES, .change = SQECS_REMOVED}, 1, 1, {"entity"}},
    {"ecs_ancestors", {.op = SQE_OP_ANCESTORS}, 1, 1, {"entity", "parent", "depth"}},
    {"ecs_tree", {.op = SQE_OP_TREE}, 0, 1, {"entity", "parent", "depth"}},
    {"generate_series", {.op = SQE_OP_RANGES}, 2, 3, {"value"}},
    {"ecs_unpack", {.op = SQE_OP_ARRAY_ROWS}, 2, 2, {"ordinal"}},
};

static const compiled_function *compiled_function_named(const char *name)
{
    for (size_t i = 0; i < SQE_COUNT_OF(compiled_functions); i++)
        if (sqe_name_equals(name, compiled_functions[i].name))
            return &compiled_functions[i];
    return NULL;
}

bool sqe_native_reads_builtin_table(const char *name)
{
    return compiled_function_named(name) || sqe_name_equals(name, "ecs_entities");
}

/* Returns the value of a literal or of a bound value, and NULL for any other expression. */
static const sqe_value *constant_argument(const sqe_compiler *compiler, const sqe_expr *argument)
{
    if (argument->kind == SQE_EXPR_PARAMETER)
        return sqe_bound_value_named(compiler->host->values, argument->name);
    return argument->kind == SQE_EXPR_LITERAL ? &argument->value : NULL;
}

/* Returns the component that an argument names. Declines and returns NULL if the function would
 * reject it. */
static sqe_component *named_argument(sqe_compiler *compiler, const sqe_relation *relation,
                                     size_t position)
{
    const sqe_value *argument = constant_argument(compiler, relation->args.items[position]);
    if (!argument || argument->type != SQE_VALUE_TEXT) {
        SQE_DECLINE(compiler, "%s is compiled only with a table's name in single quotes",
                    relation->name);
        return NULL;
    }
    const char *name =
        sqe_compiler_format(compiler, "%.*s", (int)argument->size, (const char *)argument->bytes);
    sqe_component *component = sqe_catalog_find(compiler->world, name);
    if (!component)
        SQE_DECLINE(compiler, "%s will fail: there is no table %s; ecs_components lists them",
                    relation->name, name);
    else if (relation->function.op != SQE_OP_CHANGES && component->kind != SQECS_KIND_SPATIAL)
        SQE_DECLINE(compiler, "%s will fail: %s is of the kind %s, not a spatial index",
                    relation->name, name, sqe_kind_name(component->kind));
    else if (relation->function.op == SQE_OP_CHANGES && !component->tracked)
        SQE_DECLINE(compiler,
                    "%s will fail: %s is not tracked; declare a component with tracked=true",
                    relation->name, name);
    return compiler->stopped ? NULL : component;
}

static sqecs_status check_axes(const sqe_relation *relation, sqe_error *error)
{
    const sqe_table_function_call *function = &relation->function;
    if (function->other)
        return sqe_spatial_require_same_space(error, function->component, function->other);
    if (function->op != SQE_OP_SEARCH)
        return SQECS_OK;
    return sqe_search_check_coordinates(error, function->component, function->search,
                                        relation->args.count -
                                            sqe_search_first_coordinate(function->search));
}

static void read_names(sqe_compiler *compiler, sqe_relation *relation)
{
    sqe_table_function_call *function = &relation->function;
    size_t count = relation->args.count;
    function->component = named_argument(compiler, relation, 0);
    if (function->op == SQE_OP_OVERLAPS && count > 1)
        function->other = named_argument(compiler, relation, 1);
    function->arguments = function->op == SQE_OP_SEARCH ? count - 1 : 0;
    sqe_error error = {.serial = 0};
    if (function->component && check_axes(relation, &error) != SQECS_OK)
        SQE_DECLINE(compiler, "%s will fail: %s", relation->name, error.message);
}

static void keep_array(sqe_compiler *compiler, sqe_relation *relation, sqe_value blob,
                       const sqe_array_layout *layout)
{
    bool is_aligned = (uintptr_t)blob.bytes % sizeof(uint64_t) == 0;
    sqe_unpacked_array array = {
        .rows = is_aligned ? blob.bytes : sqe_compiler_keep_copy(compiler, blob.bytes, blob.size),
        .count = blob.size / layout->size,
        .row_size = layout->size,
        .fields = {SQE_KEEP_ITEMS(compiler, &layout->fields), layout->fields.count}};
    relation->function.array = sqe_compiler_keep_copy(compiler, &array, sizeof array);
    relation->function.arguments = 0;
}

static void read_array(sqe_compiler *compiler, sqe_relation *relation)
{
    const sqe_value *blob = constant_argument(compiler, relation->args.items[0]);
    const sqe_value *types = constant_argument(compiler, relation->args.items[1]);
    if (!blob || !types) {
        SQE_DECLINE(compiler, "ecs_unpack is compiled only for a value that ecs_exec or ecs_pack "
                              "binds, as in ecs_unpack(?1, 'ENTITY, FLOAT32')");
        return;
    }
    sqe_memory *memory = &compiler->world->memory;
    sqe_array_layout layout = {0};
    sqecs_status status = sqe_array_layout_for_unpacking(memory, *blob, *types, &layout);
    if (status == SQECS_OK)
        keep_array(compiler, relation, *blob, &layout);
    else if (status == SQECS_NOMEM)
        sqe_compiler_check(compiler, status);
    else
        SQE_DECLINE(compiler, "ecs_unpack will fail: %s", memory->error->message);
    sqe_free(memory, layout.fields.items);
}

static void add_function_columns(sqe_compiler *compiler, sqe_relation *relation,
                                 const compiled_function *compiled)
{
    static const char *const series_arguments[] = {"start", "stop", "step"};
    bool is_series = compiled->function.op == SQE_OP_RANGES;
    for (size_t i = 0; i < SQE_COUNT_OF(compiled->columns) && compiled->columns[i]; i++)
        sqe_relation_add_column(compiler, relation, compiled->columns[i],
                                is_series ? SQE_AFFINITY_BLOB
                                : strcmp(compiled->columns[i], "distance") == 0
                                    ? SQE_AFFINITY_REAL
                                    : SQE_AFFINITY_INTEGER);
    for (int i = 1; compiled->function.op == SQE_OP_ARRAY_ROWS && i <= SQE_MAX_UNPACKED_COLUMNS;
         i++)
        sqe_relation_add_column(compiler, relation, sqe_compiler_format(compiler, "column%d", i),
                                SQE_AFFINITY_BLOB);
    for (size_t i = 0; is_series && i < SQE_COUNT_OF(series_arguments); i++) {
        sqe_attribute hidden = {SQE_ATTRIBUTE_UNCOMPILED, series_arguments[i], .hidden = true};
        SQE_APPEND(compiler, &relation->columns, hidden);
    }
}

/* For a negative step, generate_series in the SQLite 3.40 shell differs from this extension's. */
static bool has_negative_step(const sqe_relation *relation)
{
    const sqe_expr *step = relation->args.count == 3 ? relation->args.items[2] : NULL;
    return step && step->kind == SQE_EXPR_CALL && step->args.count == 1 && step->name[0] == '-';
}

bool sqe_relation_open_function(sqe_binder *binder, sqe_relation *relation, bool is_host_defined)
{
    sqe_compiler *compiler = binder->compiler;
    const compiled_function *compiled = compiled_function_named(relation->name);
    if (!compiled || relation->is_target ||
        (is_host_defined &&
         (compiled->function.op != SQE_OP_RANGES || has_negative_step(relation))))
        return false;
    sqe_op op = compiled->function.op;
    relation->kind = SQE_RELATION_FUNCTION;
    relation->function = compiled->function;
    relation->function.is_host_defined = is_host_defined;
    relation->function.arguments = relation->args.count;
    if (relation->args.count < compiled->min_args || relation->args.count > compiled->max_args)
        SQE_DECLINE(compiler, "%s is compiled with %zu or more arguments in its brackets",
                    relation->name, compiled->min_args);
    else if (op == SQE_OP_SEARCH || op == SQE_OP_OVERLAPS || op == SQE_OP_CHANGES)
        read_names(compiler, relation);
    else if (op == SQE_OP_ARRAY_ROWS)
        read_array(compiler, relation);
    if (op == SQE_OP_TREE) {
        relation->function.component = compiler->world->entities->parents;
        relation->function.index = compiler->world->entities->parents->indexes;
    }
    add_function_columns(compiler, relation, compiled);
    return true;
}
