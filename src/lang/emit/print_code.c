/* Prints expressions and statements. */
#include "printer.h"

/* A longer chain of else-ifs is printed flat, as a C++ compiler recurses on each else. */
enum { LONGEST_CHAIN = 32 };

static void print_wrapped(ambi_lang_printer *p, const char *before, const ambi_lang_node *node, const char *after) {
    ambi_lang_emit(p, "%s", before);
    ambi_lang_emit_expression(p, node);
    ambi_lang_emit(p, "%s", after);
}

static const char *spelling(int operation) {
    static const char *const spellings[] = {['+'] = "+",
                                            ['-'] = "-",
                                            ['*'] = "*",
                                            ['/'] = "/",
                                            ['%'] = "%",
                                            ['&'] = "&",
                                            ['|'] = "|",
                                            ['^'] = "^",
                                            ['<'] = "<",
                                            ['>'] = ">",
                                            ['!'] = "!",
                                            ['~'] = "~",
                                            [TOKEN_SHIFT_LEFT] = "<<",
                                            [TOKEN_SHIFT_RIGHT] = ">>",
                                            [TOKEN_LESS_EQUAL] = "<=",
                                            [TOKEN_GREATER_EQUAL] = ">=",
                                            [TOKEN_EQUAL] = "==",
                                            [TOKEN_NOT_EQUAL] = "!=",
                                            [TOKEN_AND] = "&&",
                                            [TOKEN_OR] = "||"};
    return spellings[operation];
}

static bool is_truth_value(const ambi_lang_node *node) {
    if (node->kind == NODE_UNARY) return node->operation == '!';
    return node->kind == NODE_LOGICAL || (node->kind == NODE_BINARY && is_comparison(node->operation));
}

static void print_operator(ambi_lang_printer *p, const ambi_lang_node *node);

/* C++ gives a comparison the type bool, which is all that a condition needs. */
static void print_condition(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (is_truth_value(node))
        print_operator(p, node);
    else
        ambi_lang_emit_expression(p, node);
}

static void print_operator(ambi_lang_printer *p, const ambi_lang_node *node) {
    void (*print_operand)(ambi_lang_printer *, const ambi_lang_node *) =
        node->kind == NODE_LOGICAL || node->operation == '!' ? print_condition : ambi_lang_emit_expression;
    if (node->operation == KEY_REAL || node->operation == KEY_IMAG) {
        print_wrapped(p, "", node->operand, node->operation == KEY_REAL ? ".re" : ".im");
        return;
    }
    ambi_lang_emit(p, "(%s", node->right ? "" : spelling(node->operation));
    print_operand(p, node->left);
    if (node->right) {
        ambi_lang_emit(p, " %s ", spelling(node->operation));
        print_operand(p, node->right);
    }
    ambi_lang_emit(p, ")");
}

static void print_dereference(ambi_lang_printer *p, const ambi_lang_node *pointer) {
    if (pointer->kind == NODE_OFFSET && pointer->operation == '+') {
        print_wrapped(p, "", pointer->pointer, "[");
        print_wrapped(p, "", pointer->index, "]");
    } else {
        print_wrapped(p, "(*", pointer, ")");
    }
}

static void print_member(ambi_lang_printer *p, const ambi_lang_node *node) {
    const ambi_lang_member *member = node->member;
    if (member->number) {
        ambi_lang_emit_expression(p, node->whole);
        ambi_lang_emit(p, ".%m", member);
        return;
    }
    ambi_lang_emit(p, "(*(%t *)((char *)&", member->width ? ambi_lang_basic_type(TYPE_UCHAR) : member->type);
    ambi_lang_emit_expression(p, node->whole);
    ambi_lang_emit(p, " + %d))", member->offset);
}

static void print_address(ambi_lang_printer *p, const ambi_lang_node *node) {
    const ambi_lang_type *type = node->lvalue->type;
    if (is_array(type) && type->size > 0 && node->type->target == type->target)
        print_wrapped(p, "(&", node->lvalue, "[0])");
    else
        print_wrapped(p, "(&", node->lvalue, ")");
}

/* Prints the start of a call for a load or store that C++ has no operator for. Returns false for any other. */
static bool print_special_access(ambi_lang_printer *p, const ambi_lang_node *lvalue, const char *verb) {
    if (is_bit_field(lvalue))
        ambi_lang_emit(p, "ambi_%s_bits<%t, %u, %u>(&", verb, lvalue->type, (uint32_t)lvalue->member->shift,
                       (uint32_t)lvalue->member->width);
    else if (lvalue->flags & FLAG_MISALIGNED)
        ambi_lang_emit(p, "ambi_%s<%t>(&", verb, lvalue->type);
    else if ((lvalue->type->qualifiers & QUALIFIER_VOLATILE) && (is_real(lvalue->type) || is_pointer(lvalue->type)))
        ambi_lang_emit(p, "ambi_%s_volatile(&", verb);
    else
        return false;
    ambi_lang_emit_expression(p, lvalue);
    return true;
}

static void print_load(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (node->flags & FLAG_READ_ONLY)
        print_wrapped(p, "ambi_load_readonly(&", node->lvalue, ")");
    else if (print_special_access(p, node->lvalue, "load"))
        ambi_lang_emit(p, ")");
    else
        ambi_lang_emit_expression(p, node->lvalue);
}

static bool is_narrow(const ambi_lang_type *type) {
    return is_integer(type) && type->kind != TYPE_BOOL && type->size < (int64_t)sizeof(int);
}

static bool is_promoted(const ambi_lang_type *type) { return is_integer(type) && type->size >= (int64_t)sizeof(int); }

/* Prints what follows the target. A narrow one is never subtracted from, which AMBI_PROMOTED could not keep wide. */
static void print_assigned(ambi_lang_printer *p, const ambi_lang_node *node) {
    const bool is_step = node->value->kind == NODE_CONSTANT && (node->operation == '+' || node->operation == '-');
    if (node->kind == NODE_ASSIGN) {
        print_wrapped(p, " = ", node->value, "");
    } else if (!is_narrow(node->type) || !is_promoted(node->value->type) || is_step) {
        ambi_lang_emit(p, " %s= ", spelling(node->operation));
        ambi_lang_emit_expression(p, node->value);
    } else if (node->operation == '-') {
        print_wrapped(p, " += AMBI_PROMOTED(-(unsigned)", node->value, ")");
    } else {
        ambi_lang_emit(p, " %s= ", spelling(node->operation));
        print_wrapped(p, "AMBI_PROMOTED(", node->value, ")");
    }
}

static void print_store(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (node->kind == NODE_ASSIGN && print_special_access(p, node->target, "store")) {
        print_wrapped(p, ", ", node->value, ")");
    } else if (node->flags & FLAG_POSTFIX) {
        print_wrapped(p, "(", node->target, node->operation == '+' ? "++)" : "--)");
    } else {
        /* An assignment is an lvalue in C++ but not in C, and the cast makes it a value. */
        if (!(node->flags & FLAG_DISCARDED)) ambi_lang_emit(p, "((%t)", node->type);
        print_wrapped(p, "(", node->target, "");
        print_assigned(p, node);
        ambi_lang_emit(p, node->flags & FLAG_DISCARDED ? ")" : "))");
    }
}

static void print_conversion(ambi_lang_printer *p, const ambi_lang_node *node) {
    const ambi_lang_type *from = node->operand->type, *to = node->type;
    if (is_complex(to)) {
        ambi_lang_emit(p, "ambi_to_pair<%t>(", real_type(to));
    } else if (is_narrow(from) && is_promoted(to)) {
        ambi_lang_emit(p, "AMBI_PROMOTED((%t)", to);
    } else if (is_promoted(from) && is_promoted(to) && to->size < from->size) {
        ambi_lang_emit(p, "AMBI_NARROWED((%t)", to);
    } else if (is_promoted(from) && is_narrow(to)) {
        ambi_lang_emit(p, "((%t)", to);
        print_wrapped(p, "AMBI_PROMOTED(", node->operand, "))");
        return;
    } else {
        bool changes_width = is_pointer(from) != is_pointer(to) && !is_void(to) && to->kind != TYPE_BOOL;
        ambi_lang_emit(p, "((%t)%s", to, changes_width ? "(long)" : "");
    }
    print_wrapped(p, "", node->operand, ")");
}

static void print_list(ambi_lang_printer *p, const ambi_lang_node *node) {
    for (; node; node = node->next) print_wrapped(p, "", node, node->next ? ", " : "");
}

static void print_call(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (node->function) {
        if (node->flags & FLAG_MERGED)
            ambi_lang_emit(p, "ambi_merged_%s(", node->function->builtin->stem);
        else
            ambi_lang_emit(p, "%n(", node->function);
        print_list(p, node->arguments);
        ambi_lang_emit(p, ")");
        return;
    }
    const ambi_lang_type *type = node->callee->type->target;
    uint32_t number = 0;
    for (const ambi_lang_link *link = p->kernel->signatures; !ambi_lang_same_shape(link->item, type); link = link->next)
        number++;
    ambi_lang_emit(p, "((%t)ambi_call%u(", node->type, number);
    print_wrapped(p, "", node->callee, node->arguments ? ", " : "");
    print_list(p, node->arguments);
    ambi_lang_emit(p, "))");
}

static void print_statements(ambi_lang_printer *p, const ambi_lang_node *node) {
    p->indent++;
    for (; node; node = node->next) ambi_lang_emit_statement(p, node);
    p->indent--;
}

static void print_lambda(ambi_lang_printer *p, const ambi_lang_node *node) {
    ambi_lang_emit(p, node->flags & FLAG_CLOSURE ? "(AMBI_CLOSURE {" : "([&]() -> %t {", node->type);
    print_statements(p, node->items);
    if (node->value) print_wrapped(p, " return ", node->value, ";");
    ambi_lang_emit(p, node->flags & FLAG_CLOSURE ? " })" : " }())");
}

/* Each piece is a statement of a lambda, as a C++ compiler recurses on each comma. */
static void print_sequence(ambi_lang_printer *p, const ambi_lang_node *node) {
    int count = 0;
    for (const ambi_lang_node *item = node->items; item && count <= LONGEST_CHAIN; item = item->next) count++;
    if (count <= LONGEST_CHAIN) {
        ambi_lang_emit(p, "(");
        print_list(p, node->items);
        ambi_lang_emit(p, ")");
        return;
    }
    ambi_lang_emit(p, "([&] {");
    for (node = node->items; node->next; node = node->next) ambi_lang_emit_statement(p, node);
    print_wrapped(p, " }(), ", node, ")");
}

void ambi_lang_emit_expression(ambi_lang_printer *p, const ambi_lang_node *node) {
    switch (node->kind) {
    case NODE_VARIABLE:
        if (node->variable->kind == SYMBOL_STATIC)
            ambi_lang_emit(p, "(*(%t *)&%n)", node->type, node->variable);
        else
            ambi_lang_emit(p, "%n", node->variable);
        break;
    case NODE_DEREFERENCE: print_dereference(p, node->pointer); break;
    case NODE_MEMBER: print_member(p, node); break;
    case NODE_CONSTANT: ambi_lang_emit_constant(p, node); break;
    case NODE_TEXT: ambi_lang_emit(p, "%q", node->text); break;
    case NODE_FUNCTION: ambi_lang_emit(p, "ambi_function(%u)", function_address(node->function)); break;
    case NODE_LOAD: print_load(p, node); break;
    case NODE_ADDRESS: print_address(p, node); break;
    case NODE_CONVERT: print_conversion(p, node); break;
    case NODE_ASSIGN:
    case NODE_UPDATE: print_store(p, node); break;
    case NODE_ZERO:
        print_wrapped(p, "ambi_memset(&", node->target, "");
        ambi_lang_emit(p, ", 0, %d)", ambi_lang_size(node->target->type));
        break;
    case NODE_SEQUENCE: print_sequence(p, node); break;
    case NODE_CALL: print_call(p, node); break;
    case NODE_STATEMENTS: print_lambda(p, node); break;
    case NODE_CHOICE:
        ambi_lang_emit(p, "(");
        print_condition(p, node->condition);
        print_wrapped(p, " ? ", node->then, " : ");
        print_wrapped(p, "", node->otherwise, ")");
        break;
    default:
        if (is_truth_value(node)) ambi_lang_emit(p, "int");
        print_operator(p, node);
    }
}

static void print_braced(ambi_lang_printer *p, const ambi_lang_node *node) {
    ambi_lang_emit(p, " {");
    print_statements(p, node);
    ambi_lang_emit_line(p);
    ambi_lang_emit(p, "}");
}

static void print_if(ambi_lang_printer *p, const ambi_lang_node *node) {
    uint32_t count = 0, label = p->label_count++;
    for (const ambi_lang_node *arm = node->arms; arm; arm = arm->next) count++;
    bool is_flat = count > LONGEST_CHAIN;
    for (const ambi_lang_node *arm = node->arms; arm; arm = arm->next) {
        ambi_lang_emit(p, "if (");
        print_condition(p, arm->condition);
        ambi_lang_emit(p, is_flat ? ") {" : ")");
        print_braced(p, arm->then);
        if (is_flat) ambi_lang_emit(p, " goto end%u; }\n", label);
        if (!is_flat && (arm->next || node->otherwise)) ambi_lang_emit(p, arm->next ? " else " : " else");
    }
    if (node->otherwise) print_braced(p, node->otherwise);
    if (is_flat) ambi_lang_emit(p, " end%u:;", label);
}

static void print_loop(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (node->unroll >= 0)
        ambi_lang_emit(p, node->unroll ? "AMBI_PRAGMA(unroll %u) " : "AMBI_PRAGMA(unroll) ", (uint32_t)node->unroll);
    if (node->flags & FLAG_TESTS_LAST) {
        ambi_lang_emit(p, "do");
        print_braced(p, node->body);
        ambi_lang_emit(p, " while (");
        print_condition(p, node->condition);
        ambi_lang_emit(p, ");");
        return;
    }
    ambi_lang_emit(p, "for (; ");
    if (node->condition) print_condition(p, node->condition);
    ambi_lang_emit(p, "; ");
    print_list(p, node->step);
    ambi_lang_emit(p, ")");
    print_braced(p, node->body);
}

void ambi_lang_emit_statement(ambi_lang_printer *p, const ambi_lang_node *node) {
    if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
        for (node = node->items; node; node = node->next) ambi_lang_emit_statement(p, node);
        return;
    }
    if (node->kind < NODE_BLOCK && !(node->flags & FLAG_EFFECTS)) return;
    ambi_lang_emit_line(p);
    switch (node->kind) {
    case NODE_IF: print_if(p, node); break;
    case NODE_LOOP: print_loop(p, node); break;
    case NODE_SWITCH:
        print_wrapped(p, "switch (", node->condition, ")");
        print_braced(p, node->body);
        break;
    case NODE_CASE:
        ambi_lang_emit(p, node->value ? "case " : "default");
        print_list(p, node->value);
        ambi_lang_emit(p, ":;");
        break;
    case NODE_LABEL: ambi_lang_emit(p, "%n:;", node->label); break;
    case NODE_GOTO: ambi_lang_emit(p, "goto %n;", node->label); break;
    case NODE_BREAK: ambi_lang_emit(p, "break;"); break;
    case NODE_CONTINUE: ambi_lang_emit(p, "continue;"); break;
    case NODE_RETURN:
        ambi_lang_emit(p, node->value || is_void(node->type) ? "return " : "return {}");
        print_list(p, node->value);
        ambi_lang_emit(p, ";");
        break;
    default: print_wrapped(p, "", node, ";");
    }
}
