/* Parsing ORDER BY, and the definitions of windows. */
#include "native/parse/parser.h"

#include <math.h>

void sqe_parse_order(sqe_parser *parser, sqe_orderings *order)
{
    if (!sqe_parser_accept(parser, "ORDER"))
        return;
    sqe_parser_expect(parser, "BY");
    do {
        sqe_ordering term = {.expr = sqe_parse_expr(parser)};
        term.descending = sqe_parser_accept(parser, "DESC");
        sqe_parser_accept(parser, "ASC");
        if (sqe_parser_accept(parser, "NULLS")) {
            bool last = sqe_parser_accept(parser, "LAST");
            sqe_parser_accept(parser, "FIRST");
            term.nulls_opposite = last != term.descending;
        }
        SQE_APPEND(parser->compiler, order, term);
    } while (sqe_parser_accept(parser, ","));
}

static double parse_frame_distance(sqe_parser *parser, sqe_frame_unit unit)
{
    if (sqe_parser_accept(parser, "UNBOUNDED"))
        return INFINITY;
    const sqe_expr *distance = sqe_parse_expr(parser);
    sqe_value value = distance->kind == SQE_EXPR_LITERAL ? distance->value : sqe_null();
    double number = value.type == SQE_VALUE_INTEGER ? (double)value.integer
                    : value.type == SQE_VALUE_REAL && unit == SQE_FRAME_RANGE ? value.real
                                                                              : -1;
    if (number < 0 || number > UINT32_MAX)
        SQE_DECLINE(
            parser->compiler,
            "a window's frame is compiled only with plain numbers before PRECEDING and FOLLOWING");
    return number;
}

/* Returns the bound's distance from the current row, which is negative for PRECEDING. */
static double parse_frame_bound(sqe_parser *parser, sqe_frame_unit unit)
{
    if (sqe_parser_accept(parser, "CURRENT")) {
        sqe_parser_expect(parser, "ROW");
        return 0;
    }
    double distance = parse_frame_distance(parser, unit);
    if (sqe_parser_accept(parser, "PRECEDING"))
        return -distance;
    sqe_parser_expect(parser, "FOLLOWING");
    return distance;
}

static bool parse_frame(sqe_parser *parser, sqe_frame *frame)
{
    if (sqe_parser_accept(parser, "ROWS"))
        frame->unit = SQE_FRAME_ROWS;
    else if (sqe_parser_accept(parser, "GROUPS"))
        frame->unit = SQE_FRAME_GROUPS;
    else if (!sqe_parser_accept(parser, "RANGE"))
        return false;
    bool has_end = sqe_parser_accept(parser, "BETWEEN");
    frame->start = parse_frame_bound(parser, frame->unit);
    if (has_end) {
        sqe_parser_expect(parser, "AND");
        frame->end = parse_frame_bound(parser, frame->unit);
    }
    return true;
}

static bool sees_base_window(const sqe_parser *parser)
{
    static const char *const starts[] = {")", "PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS"};
    for (size_t i = 0; i < SQE_COUNT_OF(starts); i++)
        if (sqe_parser_sees(parser, starts[i]))
            return false;
    return true;
}

sqe_window *sqe_parse_window(sqe_parser *parser)
{
    sqe_window *window = sqe_compiler_scratch(parser->compiler, sizeof *window);
    if (!window)
        return &parser->dummy_window;
    window->frame = (sqe_frame){SQE_FRAME_RANGE, -INFINITY, 0};
    bool is_defined = sqe_parser_accept(parser, "(");
    if (!is_defined || sees_base_window(parser))
        window->base = sqe_parse_name(parser);
    if (!is_defined)
        return window;
    if (sqe_parser_accept(parser, "PARTITION")) {
        sqe_parser_expect(parser, "BY");
        sqe_parse_exprs(parser, &window->partition);
    }
    sqe_parse_order(parser, &window->order);
    window->has_frame = parse_frame(parser, &window->frame);
    sqe_parser_expect(parser, ")");
    return window;
}
