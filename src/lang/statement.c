/* Parses statements. Declarations leave only assignments behind: every variable belongs to its whole function. */
#include "parser.h"

struct lang_switch {
    lang_symbol *value; /* Case ranges change it to their first value. */
    lang_list steps;
};

static lang_node *parse_statement(lang_parser *c);

static lang_node *block_of(lang_parser *c, lang_node *statements) {
    return ambi_c_node(c, NODE_BLOCK, NULL, statements, NULL);
}

/* C++ spells a statement expression as a lambda, which nothing can jump out of. So where one is a whole statement, or
 * all that a statement assigns to a variable, it becomes a block. */
lang_node *ambi_c_expression_statement(lang_parser *c, lang_node *expression) {
    expression = ambi_c_discard(ambi_c_value(c, expression));
    bool assigns =
        expression->kind == NODE_ASSIGN && (expression->flags & FLAG_JUMPS) && !(expression->a->flags & FLAG_EFFECTS);
    lang_node *inner = assigns ? expression->b : expression;
    while (inner->kind == NODE_CONVERT && (is_void(inner->type) || inner == expression->b)) inner = inner->a;
    if (inner->kind != NODE_STATEMENTS || !(inner->flags & FLAG_JUMPS)) return expression;

    lang_list statements = {0};
    append(&statements, block_of(c, inner->a));
    if (inner->b)
        append(&statements,
               ambi_c_expression_statement(c, assigns ? ambi_c_assign(c, expression->a, inner->b) : inner->b));
    return block_of(c, statements.first);
}

static lang_symbol *label_named(lang_parser *c, const lang_token *name) {
    lang_symbol *label = ambi_c_get(&c->labels, c->function, (uintptr_t)name->name);
    if (label) return label;
    label = ambi_c_symbol(c, SYMBOL_LABEL, name, NULL);
    label->number = c->label_count++;
    ambi_c_put(c->pool, &c->labels, c->function, (uintptr_t)name->name, label);
    return label;
}

static lang_node *parse_case(lang_parser *c) {
    struct lang_switch *selection = c->selection;
    if (!selection) ambi_c_refuse(c, "a case is outside any switch");
    if (c->previous->kind == KEY_DEFAULT) return ambi_c_node(c, NODE_CASE, NULL, NULL, NULL);
    lang_symbol *value = selection->value;
    lang_node *low = ambi_c_convert(c, ambi_c_integer_constant(c), value->type);
    if (take(c, TOKEN_ELLIPSIS)) {
        lang_node *high = ambi_c_convert(c, ambi_c_integer_constant(c), value->type);
        if (ambi_c_is_true(ambi_c_binary(c, '>', low, high))) return block_of(c, NULL);
        lang_node *inside =
            ambi_c_binary(c, TOKEN_AND, ambi_c_binary(c, TOKEN_GREATER_EQUAL, ambi_c_read(c, value), low),
                          ambi_c_binary(c, TOKEN_LESS_EQUAL, ambi_c_read(c, value), high));
        append(&selection->steps,
               ambi_c_assign(c, ambi_c_variable(c, value), ambi_c_choice(c, inside, low, ambi_c_read(c, value))));
    }
    return ambi_c_node(c, NODE_CASE, NULL, low, NULL);
}

/* A label is a statement of its own, so that a run of them does not nest. */
static void parse_labels(lang_parser *c, lang_list *statements) {
    for (;;) {
        lang_node *label = NULL;
        if (take(c, KEY_CASE) || take(c, KEY_DEFAULT)) {
            label = parse_case(c);
        } else if (is_at(c, TOKEN_NAME) && c->token[1].kind == ':') {
            lang_symbol *symbol = label_named(c, advance(c));
            if (symbol->is_defined)
                ambi_c_refuse(c, "the label '%s' is defined twice; rename one", symbol_name(symbol));
            symbol->is_defined = true;
            label = ambi_c_node(c, NODE_LABEL, NULL, NULL, NULL);
            label->symbol = symbol;
        } else {
            return;
        }
        ambi_c_expect(c, ':');
        append(statements, label);
    }
}

static bool is_at_declaration(lang_parser *c) {
    const lang_token *token = c->token;
    while (token->kind == KEY_EXTENSION) token++;
    token = after_attributes(token);
    return token->kind == KEY_STATIC_ASSERT || ambi_c_starts_type(c, token);
}

static bool is_at_expression(const lang_parser *c) {
    int kind = c->token->kind;
    return kind < KEY_IF && kind != '{' && kind != ';' && kind != TOKEN_UNROLL && !starts_attribute(c->token);
}

/* Parses a block. With `value`, a last statement that is an expression is left there. */
static lang_node *parse_block(lang_parser *c, lang_list statements, lang_node **value) {
    ambi_c_expect(c, '{');
    c->scope++;
    for (parse_labels(c, &statements); !take(c, '}'); parse_labels(c, &statements)) {
        if (is_at(c, KEY_LABEL)) ambi_c_refuse(c, "local labels (__label__) are not supported; use ordinary ones");
        if (is_at_declaration(c)) {
            ambi_c_declaration(c, &statements);
            take_lengths(c, &statements);
        } else if (value && is_at_expression(c)) {
            lang_node *expression = ambi_c_value(c, ambi_c_expression(c));
            ambi_c_expect(c, ';');
            if (is_at(c, '}'))
                *value = expression;
            else
                append(&statements, ambi_c_expression_statement(c, expression));
        } else {
            append(&statements, parse_statement(c));
        }
    }
    ambi_c_leave_scope(c);
    return statements.first;
}

lang_node *ambi_c_function_body(lang_parser *c) {
    lang_list prologue = {0};
    take_lengths(c, &prologue);
    return block_of(c, parse_block(c, prologue, NULL));
}

lang_node *ambi_c_statement_expression(lang_parser *c) {
    lang_list lengths = c->lengths;
    c->lengths = (lang_list){0};
    lang_node *value = NULL, *statements = parse_block(c, (lang_list){0}, &value);
    c->lengths = lengths;
    lang_node *node = ambi_c_node(c, NODE_STATEMENTS, value ? value->type : NULL, statements, value);
    node->scope = c->scope;
    return node;
}

static lang_node *parse_substatement(lang_parser *c) {
    lang_list statements = {0};
    ambi_c_descend(c);
    parse_labels(c, &statements);
    append(&statements, parse_statement(c));
    c->depth--;
    return statements.first == statements.last ? statements.first : block_of(c, statements.first);
}

static lang_node *parse_condition(lang_parser *c) {
    ambi_c_expect(c, '(');
    lang_node *condition = ambi_c_condition(c, ambi_c_expression(c));
    ambi_c_expect(c, ')');
    return condition;
}

/* A chain of else-ifs is one node. A branch that can never run is dropped, so it may use what a GPU lacks. */
static lang_node *parse_if(lang_parser *c) {
    lang_list arms = {0};
    lang_node *otherwise = NULL;
    bool is_decided = false;
    do {
        lang_node *condition = parse_condition(c), *body = parse_substatement(c);
        bool is_constant = condition->kind == NODE_CONSTANT;
        bool is_dead = is_decided || (is_constant && !ambi_c_is_true(condition));
        if (!is_dead || (body->flags & FLAG_LABELS)) append(&arms, ambi_c_node(c, NODE_ARM, NULL, condition, body));
        is_decided |= is_constant && !is_dead;
        if (!take(c, KEY_ELSE)) break;
        if (!is_at(c, KEY_IF)) otherwise = parse_substatement(c);
    } while (!otherwise && take(c, KEY_IF));
    if (otherwise && is_decided && !(otherwise->flags & FLAG_LABELS)) otherwise = NULL;
    return arms.first ? ambi_c_node(c, NODE_IF, NULL, arms.first, otherwise) : block_of(c, otherwise);
}

static lang_node *parse_switch(lang_parser *c) {
    struct lang_switch selection = {0}, *outer = c->selection;
    lang_node *value = ambi_c_unary(c, '+', parse_condition(c));
    if (!is_integer(value->type)) ambi_c_refuse(c, "a switch needs an integer");
    selection.value = ambi_c_spill(c, &selection.steps, ambi_c_convert(c, value, value->type));
    c->selection = &selection;
    lang_node *body = parse_substatement(c);
    c->selection = outer;
    for (lang_node *step = selection.steps.first; step; step = step->next) ambi_c_discard(step);
    append(&selection.steps, ambi_c_node(c, NODE_SWITCH, NULL, ambi_c_read(c, selection.value), body));
    return block_of(c, selection.steps.first);
}

static lang_node *loop_node(lang_parser *c, lang_node *condition, lang_node *body, lang_node *step, int unroll) {
    lang_node *loop = ambi_c_node3(c, NODE_LOOP, NULL, condition, body, step);
    loop->unroll = unroll;
    return loop;
}

static lang_node *parse_while(lang_parser *c, int unroll) {
    lang_node *condition = parse_condition(c);
    return loop_node(c, condition, parse_substatement(c), NULL, unroll);
}

static lang_node *parse_do(lang_parser *c, int unroll) {
    lang_node *body = parse_substatement(c);
    ambi_c_expect(c, KEY_WHILE);
    lang_node *loop = loop_node(c, parse_condition(c), body, NULL, unroll);
    loop->flags |= FLAG_POSTFIX;
    ambi_c_expect(c, ';');
    return loop;
}

static lang_node *parse_for(lang_parser *c, int unroll) {
    lang_list statements = {0};
    ambi_c_expect(c, '(');
    if (is_at_declaration(c)) {
        ambi_c_declaration(c, &statements);
    } else if (!take(c, ';')) {
        append(&statements, ambi_c_expression_statement(c, ambi_c_expression(c)));
        ambi_c_expect(c, ';');
    }
    lang_node *condition = is_at(c, ';') ? NULL : ambi_c_condition(c, ambi_c_expression(c));
    ambi_c_expect(c, ';');
    lang_node *step = is_at(c, ')') ? NULL : ambi_c_discard(ambi_c_value(c, ambi_c_expression(c)));
    ambi_c_expect(c, ')');

    const lang_symbol *counter =
        step && step->kind == NODE_UPDATE && step->a->kind == NODE_VARIABLE ? step->a->symbol : NULL;
    uint32_t writes = counter ? counter->writes : 0;
    lang_node *loop = loop_node(c, condition, parse_substatement(c), step, unroll);
    if (counter && counter->writes == writes) ambi_c_count_trips(loop, statements.last);
    append(&statements, loop);
    return block_of(c, statements.first);
}

/* Each of these is a scope of its own, even for a type that its condition defines. */
static lang_node *parse_control(lang_parser *c, int unroll) {
    int kind = advance(c)->kind;
    c->scope++;
    lang_node *statement = kind == KEY_IF       ? parse_if(c)
                           : kind == KEY_SWITCH ? parse_switch(c)
                           : kind == KEY_FOR    ? parse_for(c, unroll)
                           : kind == KEY_WHILE  ? parse_while(c, unroll)
                                                : parse_do(c, unroll);
    ambi_c_leave_scope(c);
    return statement;
}

static lang_node *parse_return(lang_parser *c) {
    if (!c->function->type) ambi_c_refuse(c, "a return is outside any function");
    const lang_type *type = c->function->type->target;
    return ambi_c_node(c, NODE_RETURN, type, is_at(c, ';') ? NULL : ambi_c_convert(c, ambi_c_expression(c), type),
                       NULL);
}

static lang_node *parse_goto(lang_parser *c) {
    if (is_at(c, '*')) ambi_c_refuse(c, "a computed goto is not supported; use a switch");
    lang_node *jump = ambi_c_node(c, NODE_GOTO, NULL, NULL, NULL);
    jump->symbol = label_named(c, ambi_c_expect_name(c));
    if (jump->symbol->is_defined) jump->flags |= FLAG_BACKWARD;
    return jump;
}

/* One that ends in a semicolon. */
static lang_node *parse_simple_statement(lang_parser *c) {
    if (is_at(c, ';')) return block_of(c, NULL);
    if (take(c, KEY_RETURN)) return parse_return(c);
    if (take(c, KEY_GOTO)) return parse_goto(c);
    if (take(c, KEY_BREAK)) return ambi_c_node(c, NODE_BREAK, NULL, NULL, NULL);
    if (take(c, KEY_CONTINUE)) return ambi_c_node(c, NODE_CONTINUE, NULL, NULL, NULL);
    return ambi_c_expression_statement(c, ambi_c_expression(c));
}

static lang_node *parse_statement(lang_parser *c) {
    lang_attributes ignored = {0};
    int unroll = -1;
    while (is_at(c, TOKEN_UNROLL)) unroll = advance(c)->unroll;
    ambi_c_attributes(c, &ignored);
    if (is_at(c, '{')) return block_of(c, parse_block(c, (lang_list){0}, NULL));
    if (is_at(c, KEY_IF) || is_at(c, KEY_SWITCH) || is_at(c, KEY_FOR) || is_at(c, KEY_WHILE) || is_at(c, KEY_DO))
        return parse_control(c, unroll);
    lang_node *statement = parse_simple_statement(c);
    ambi_c_expect(c, ';');
    return statement;
}
