/* What every part of the parser uses: refusals, limits and the making of nodes. */
#include "parser.h"

#include <stdio.h>

/* All the text in a macro's argument has one line number, so a refusal also names the shared function. */
_Noreturn static void refuse_list(lang_parser *c, const lang_token *token, const char *format, va_list values) {
    for (const lang_symbol *symbol = c->kernel->functions; symbol; symbol = symbol->next) {
        const lang_origin *origin = symbol->function ? symbol->function->origin : NULL;
        const lang_declaration *declaration = origin ? origin->declaration : NULL;
        if (!declaration || (uintptr_t)token < (uintptr_t)declaration->first ||
            (uintptr_t)token >= (uintptr_t)declaration->end)
            continue;
        char message[LANG_MESSAGE_BYTES];
        (void)vsnprintf(message, sizeof message, format, values);
        ambi_c_fail(c->pool, token->source->file, token->line, "%s (in the function '%s')", message,
                    symbol_name(symbol));
    }
    ambi_c_fail_list(c->pool, token->source->file, token->line, format, values);
}

void ambi_c_refuse(lang_parser *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    refuse_list(c, c->previous, format, values);
}

void ambi_c_refuse_at(lang_parser *c, const lang_token *token, const char *format, ...) {
    va_list values;
    va_start(values, format);
    refuse_list(c, token, format, values);
}

void ambi_c_unexpected(lang_parser *c, const char *wanted) {
    const lang_token *token = c->token;
    int length = token->length < 80 ? token->length : 80;
    switch (token->kind) {
    case TOKEN_END: ambi_c_refuse_at(c, token, "expected %s, but the text ends", wanted);
    case TOKEN_PRAGMA:
        ambi_c_refuse_at(c, token,
                         "'%.*s' cannot apply on a GPU: OpenMP, OpenACC and floating-point pragmas are not supported "
                         "in a kernel; remove it",
                         length, token->start);
    case KEY_ASM: ambi_c_refuse_at(c, token, "inline assembly (asm) cannot run on a GPU; write it in C");
    case KEY_ATOMIC:
        ambi_c_refuse_at(c, token, "_Atomic is not supported; use a plain type with ambi_atomic_add and its kin");
    default: ambi_c_refuse_at(c, token, "expected %s, not '%.*s'; kernels are C11", wanted, length, token->start);
    }
}

void ambi_c_refuse_type(lang_parser *c, const lang_token *token, const lang_type *type, const char *holder) {
    const char *advice = type->kind == TYPE_FOREIGN ? "use float, double or integers of up to 64 bits"
                                                    : "use double, and constants without an L";
    if (holder) ambi_c_refuse_at(c, token, "'%s' uses %s, which a GPU does not have; %s", holder, type->name, advice);
    ambi_c_refuse_at(c, token, "a GPU does not have %s; %s", type->name, advice);
}

void ambi_c_expect(lang_parser *c, int kind) {
    if (take(c, kind)) return;
    const char quoted[] = {'\'', (char)kind, '\'', 0};
    ambi_c_unexpected(c, kind == TOKEN_END ? "no more" : kind == KEY_WHILE ? "'while'" : quoted);
}

const lang_token *ambi_c_expect_name(lang_parser *c) {
    if (!is_at(c, TOKEN_NAME)) ambi_c_unexpected(c, "a name");
    return advance(c);
}

_Noreturn static void refuse_depth(lang_parser *c) {
    ambi_c_refuse(c, "the code is nested deeper than %d; split it into statements or functions", LANG_MAX_DEPTH);
}

void ambi_c_descend(lang_parser *c) {
    if (++c->depth > LANG_MAX_DEPTH) refuse_depth(c);
}

void ambi_c_spend(lang_parser *c, int64_t work) {
    if (work > c->budget) ambi_c_refuse(c, "the kernel is too intricate to check; split it into smaller ones");
    c->budget -= work;
}

lang_node *ambi_c_node3(lang_parser *c, lang_node_kind kind, const lang_type *type, lang_node *a, lang_node *b,
                        lang_node *third) {
    lang_node *node = LANG_NEW(c->pool, lang_node);
    node->kind = (uint8_t)kind;
    node->token = c->previous;
    node->type = type ? type : ambi_c_basic(TYPE_VOID);
    node->a = a;
    node->b = b;
    node->c = third;
    LANG_EACH_OPERAND(operand, node) {
        if (operand->height > node->height) node->height = operand->height;
        node->flags |= operand->flags & (FLAG_EFFECTS | FLAG_JUMPS | FLAG_LABELS);
    }
    if (++node->height > LANG_MAX_HEIGHT) refuse_depth(c);
    if (kind == NODE_ASSIGN || kind == NODE_UPDATE || kind == NODE_ZERO) node->flags |= FLAG_EFFECTS;
    if (kind == NODE_CASE || kind == NODE_LABEL) node->flags |= FLAG_LABELS;
    if (kind >= NODE_GOTO) node->flags |= FLAG_JUMPS | FLAG_EFFECTS;
    return node;
}

lang_node *ambi_c_node(lang_parser *c, lang_node_kind kind, const lang_type *type, lang_node *a, lang_node *b) {
    return ambi_c_node3(c, kind, type, a, b, NULL);
}

lang_node *ambi_c_sequence(lang_parser *c, lang_list *list, lang_node *value) {
    if (!list->first) return value;
    for (lang_node *item = list->first; item; item = item->next) ambi_c_discard(item);
    append(list, value);
    return ambi_c_node(c, NODE_SEQUENCE, value->type, list->first, NULL);
}

/* The operand whose value is the node's. */
static lang_node *yielding_operand(lang_node *node) {
    switch (node->kind) {
    case NODE_CONVERT: return node->a;
    case NODE_LOGICAL:
    case NODE_STATEMENTS: return node->b;
    case NODE_CHOICE: ambi_c_discard(node->b); return node->c;
    case NODE_SEQUENCE: return last_of(node->a);
    default: return NULL;
    }
}

lang_node *ambi_c_discard(lang_node *node) {
    for (lang_node *at = node; at && !(at->flags & FLAG_DISCARDED); at = yielding_operand(at))
        at->flags |= FLAG_DISCARDED;
    return node;
}
