/* Recognises loops that run a constant number of times. */
#include "parser.h"

static bool small_constant(const ambi_lang_node *node, int64_t *value) {
    if (node->kind != NODE_CONSTANT || !is_integer(node->type)) return false;
    *value = (int64_t)node->bits;
    return *value > INT32_MIN && *value < INT32_MAX && (*value >= 0 || node->type->is_signed);
}

static bool fits(int64_t value, const ambi_lang_type *type) {
    if (!is_integer(type) || type->precision) return false;
    if (type->kind == TYPE_BOOL) return value == 0 || value == 1;
    if (type->size >= 8) return value >= 0 || type->is_signed;
    int64_t count = INT64_C(1) << 8 * type->size;
    return type->is_signed ? value >= -count / 2 && value < count / 2 : value >= 0 && value < count;
}

void ambi_lang_count_trips(ambi_lang_node *loop, const ambi_lang_node *start) {
    const ambi_lang_node *test = loop->condition, *update = loop->step;
    const ambi_lang_symbol *counter = update->target->variable;
    int64_t first = 0, limit = 0, step = 0;
    if (!start || start->kind != NODE_ASSIGN || start->target->kind != NODE_VARIABLE ||
        start->target->variable != counter)
        return;
    if (!test || test->kind != NODE_BINARY || loaded_variable(without_conversions(test->left)) != counter) return;
    if (!small_constant(start->value, &first) || !small_constant(test->right, &limit) ||
        !small_constant(update->value, &step))
        return;
    if ((update->operation != '+' && update->operation != '-') || step == 0 || (loop->body->flags & FLAG_LABELS))
        return;
    if (update->operation == '-') step = -step;

    int direction = step > 0 ? 1 : -1, operation = test->operation;
    if (operation == (step > 0 ? TOKEN_LESS_EQUAL : TOKEN_GREATER_EQUAL))
        limit += direction;
    else if (operation == TOKEN_NOT_EQUAL ? (limit - first) % step != 0 || (limit - first) / step < 0
                                          : operation != (step > 0 ? '<' : '>'))
        return;
    int64_t trips = (limit - first) * direction > 0 ? (limit - first + step - direction) / step : 0;
    int64_t last = first + trips * step;
    for (const ambi_lang_node *seen = test->left; seen; seen = seen->kind == NODE_CONVERT ? seen->operand : NULL)
        if (!fits(first, seen->type) || !fits(last, seen->type)) return;
    loop->counter = counter;
    loop->trips = (uint32_t)trips;
}
