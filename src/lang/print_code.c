/* Prints expressions and statements. */
#include "printer.h"

/* A longer chain of else-ifs is printed flat, as a C++ compiler recurses on each else. */
enum { LONGEST_CHAIN = 32 };

static void print_wrapped(lang_printer *p, const char *before, const lang_node *node, const char *after) {
    ambi_c_print(p, "%s", before);
    ambi_c_print_expression(p, node);
    ambi_c_print(p, "%s", after);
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

static bool is_truth_value(const lang_node *node) {
    if (node->kind == NODE_UNARY) return node->operation == '!';
    return node->kind == NODE_LOGICAL || (node->kind == NODE_BINARY && is_comparison(node->operation));
}

static void print_operator(lang_printer *p, const lang_node *node);

/* C++ gives a comparison the type bool, which is all that a condition needs. */
static void print_condition(lang_printer *p, const lang_node *node) {
    if (is_truth_value(node))
        print_operator(p, node);
    else
        ambi_c_print_expression(p, node);
}

static void print_operator(lang_printer *p, const lang_node *node) {
    void (*print_operand)(lang_printer *, const lang_node *) =
        node->kind == NODE_LOGICAL || node->operation == '!' ? print_condition : ambi_c_print_expression;
    if (node->operation == KEY_REAL || node->operation == KEY_IMAG) {
        print_wrapped(p, "", node->a, node->operation == KEY_REAL ? ".re" : ".im");
        return;
    }
    ambi_c_print(p, "(%s", node->b ? "" : spelling(node->operation));
    print_operand(p, node->a);
    if (node->b) {
        ambi_c_print(p, " %s ", spelling(node->operation));
        print_operand(p, node->b);
    }
    ambi_c_print(p, ")");
}

static void print_dereference(lang_printer *p, const lang_node *pointer) {
    if (pointer->kind == NODE_OFFSET && pointer->operation == '+') {
        print_wrapped(p, "", pointer->a, "[");
        print_wrapped(p, "", pointer->b, "]");
    } else {
        print_wrapped(p, "(*", pointer, ")");
    }
}

static void print_member(lang_printer *p, const lang_node *node) {
    const lang_member *member = node->member;
    if (member->number) {
        ambi_c_print_expression(p, node->a);
        ambi_c_print(p, ".%m", member);
        return;
    }
    ambi_c_print(p, "(*(%t *)((char *)&", member->width ? ambi_c_basic(TYPE_UCHAR) : member->type);
    ambi_c_print_expression(p, node->a);
    ambi_c_print(p, " + %d))", member->offset);
}

static void print_address(lang_printer *p, const lang_node *node) {
    const lang_type *type = node->a->type;
    if (is_array(type) && type->size > 0 && node->type->target == type->target)
        print_wrapped(p, "(&", node->a, "[0])");
    else
        print_wrapped(p, "(&", node->a, ")");
}

/* Opens a load or store that C++ has no operator for. Returns false for any other. */
static bool print_special_access(lang_printer *p, const lang_node *lvalue, const char *verb) {
    if (is_bit_field(lvalue))
        ambi_c_print(p, "ambi_%s_bits<%t, %u, %u>(&", verb, lvalue->type, (uint32_t)lvalue->member->shift,
                     (uint32_t)lvalue->member->width);
    else if (lvalue->flags & FLAG_MISALIGNED)
        ambi_c_print(p, "ambi_%s<%t>(&", verb, lvalue->type);
    else if ((lvalue->type->qualifiers & QUALIFIER_VOLATILE) && (is_real(lvalue->type) || is_pointer(lvalue->type)))
        ambi_c_print(p, "ambi_%s_volatile(&", verb);
    else
        return false;
    ambi_c_print_expression(p, lvalue);
    return true;
}

static void print_load(lang_printer *p, const lang_node *node) {
    if (print_special_access(p, node->a, "load"))
        ambi_c_print(p, ")");
    else
        ambi_c_print_expression(p, node->a);
}

static void print_store(lang_printer *p, const lang_node *node) {
    if (node->kind == NODE_ASSIGN && print_special_access(p, node->a, "store")) {
        print_wrapped(p, ", ", node->b, ")");
    } else if (node->flags & FLAG_POSTFIX) {
        print_wrapped(p, "(", node->a, node->operation == '+' ? "++)" : "--)");
    } else {
        /* The cast makes a value of what is an lvalue in C++. */
        if (!(node->flags & FLAG_DISCARDED)) ambi_c_print(p, "((%t)", node->type);
        print_wrapped(p, "(", node->a, " ");
        ambi_c_print(p, "%s= ", node->kind == NODE_UPDATE ? spelling(node->operation) : "");
        print_wrapped(p, "", node->b, node->flags & FLAG_DISCARDED ? ")" : "))");
    }
}

static void print_conversion(lang_printer *p, const lang_node *node) {
    const lang_type *from = node->a->type, *to = node->type;
    if (is_complex(to)) {
        ambi_c_print(p, "ambi_to_pair<%t>(", real_type(to));
    } else {
        bool changes_width = is_pointer(from) != is_pointer(to) && !is_void(to) && to->kind != TYPE_BOOL;
        ambi_c_print(p, "((%t)%s", to, changes_width ? "(long)" : "");
    }
    print_wrapped(p, "", node->a, ")");
}

static void print_list(lang_printer *p, const lang_node *node) {
    for (; node; node = node->next) print_wrapped(p, "", node, node->next ? ", " : "");
}

static void print_call(lang_printer *p, const lang_node *node) {
    if (node->symbol) {
        ambi_c_print(p, "%n(", node->symbol);
        print_list(p, node->b);
        ambi_c_print(p, ")");
        return;
    }
    const lang_type *type = node->a->type->target;
    uint32_t number = 0;
    for (const lang_link *link = p->kernel->signatures; !ambi_c_same_shape(link->item, type); link = link->next)
        number++;
    ambi_c_print(p, "((%t)ambi_call%u(", node->type, number);
    print_wrapped(p, "", node->a, node->b ? ", " : "");
    print_list(p, node->b);
    ambi_c_print(p, "))");
}

static void print_statements(lang_printer *p, const lang_node *node) {
    p->indent++;
    for (; node; node = node->next) ambi_c_print_statement(p, node);
    p->indent--;
}

static void print_lambda(lang_printer *p, const lang_node *node) {
    ambi_c_print(p, "([&]() -> %t {", node->type);
    print_statements(p, node->a);
    if (node->b) print_wrapped(p, " return ", node->b, ";");
    ambi_c_print(p, " }())");
}

/* Each piece is a statement of a lambda, as a C++ compiler recurses on each comma. */
static void print_sequence(lang_printer *p, const lang_node *node) {
    int count = 0;
    for (const lang_node *item = node->a; item && count <= LONGEST_CHAIN; item = item->next) count++;
    if (count <= LONGEST_CHAIN) {
        ambi_c_print(p, "(");
        print_list(p, node->a);
        ambi_c_print(p, ")");
        return;
    }
    ambi_c_print(p, "([&] {");
    for (node = node->a; node->next; node = node->next) ambi_c_print_statement(p, node);
    print_wrapped(p, " }(), ", node, ")");
}

void ambi_c_print_expression(lang_printer *p, const lang_node *node) {
    switch (node->kind) {
    case NODE_VARIABLE:
        if (node->symbol->kind == SYMBOL_STATIC)
            ambi_c_print(p, "(*(%t *)&%n)", node->type, node->symbol);
        else
            ambi_c_print(p, "%n", node->symbol);
        break;
    case NODE_DEREFERENCE: print_dereference(p, node->a); break;
    case NODE_MEMBER: print_member(p, node); break;
    case NODE_CONSTANT: ambi_c_print_constant(p, node); break;
    case NODE_TEXT: ambi_c_print(p, "%q", node->text); break;
    case NODE_FUNCTION: ambi_c_print(p, "ambi_function(%u)", function_address(node->symbol)); break;
    case NODE_LOAD: print_load(p, node); break;
    case NODE_ADDRESS: print_address(p, node); break;
    case NODE_CONVERT: print_conversion(p, node); break;
    case NODE_ASSIGN:
    case NODE_UPDATE: print_store(p, node); break;
    case NODE_ZERO:
        print_wrapped(p, "ambi_memset(&", node->a, "");
        ambi_c_print(p, ", 0, %d)", ambi_c_size(node->a->type));
        break;
    case NODE_SEQUENCE: print_sequence(p, node); break;
    case NODE_CALL: print_call(p, node); break;
    case NODE_STATEMENTS: print_lambda(p, node); break;
    case NODE_CHOICE:
        ambi_c_print(p, "(");
        print_condition(p, node->a);
        print_wrapped(p, " ? ", node->b, " : ");
        print_wrapped(p, "", node->c, ")");
        break;
    default:
        if (is_truth_value(node)) ambi_c_print(p, "int");
        print_operator(p, node);
    }
}

static void print_braced(lang_printer *p, const lang_node *node) {
    ambi_c_print(p, " {");
    print_statements(p, node);
    ambi_c_print_line(p);
    ambi_c_print(p, "}");
}

static void print_if(lang_printer *p, const lang_node *node) {
    uint32_t count = 0, label = p->label_count++;
    for (const lang_node *arm = node->a; arm; arm = arm->next) count++;
    bool is_flat = count > LONGEST_CHAIN;
    for (const lang_node *arm = node->a; arm; arm = arm->next) {
        ambi_c_print(p, "if (");
        print_condition(p, arm->a);
        ambi_c_print(p, is_flat ? ") {" : ")");
        print_braced(p, arm->b);
        if (is_flat) ambi_c_print(p, " goto end%u; }\n", label);
        if (!is_flat && (arm->next || node->b)) ambi_c_print(p, arm->next ? " else " : " else");
    }
    if (node->b) print_braced(p, node->b);
    if (is_flat) ambi_c_print(p, " end%u:;", label);
}

static void print_loop(lang_printer *p, const lang_node *node) {
    if (node->unroll >= 0)
        ambi_c_print(p, node->unroll ? "AMBI_PRAGMA(unroll %u) " : "AMBI_PRAGMA(unroll) ", (uint32_t)node->unroll);
    if (node->flags & FLAG_POSTFIX) {
        ambi_c_print(p, "do");
        print_braced(p, node->b);
        ambi_c_print(p, " while (");
        print_condition(p, node->a);
        ambi_c_print(p, ");");
        return;
    }
    ambi_c_print(p, "for (; ");
    if (node->a) print_condition(p, node->a);
    ambi_c_print(p, "; ");
    print_list(p, node->c);
    ambi_c_print(p, ")");
    print_braced(p, node->b);
}

void ambi_c_print_statement(lang_printer *p, const lang_node *node) {
    if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
        for (node = node->a; node; node = node->next) ambi_c_print_statement(p, node);
        return;
    }
    if (node->kind < NODE_BLOCK && !(node->flags & FLAG_EFFECTS)) return;
    ambi_c_print_line(p);
    switch (node->kind) {
    case NODE_IF: print_if(p, node); break;
    case NODE_LOOP: print_loop(p, node); break;
    case NODE_SWITCH:
        print_wrapped(p, "switch (", node->a, ")");
        print_braced(p, node->b);
        break;
    case NODE_CASE:
        ambi_c_print(p, node->a ? "case " : "default");
        print_list(p, node->a);
        ambi_c_print(p, ":;");
        break;
    case NODE_LABEL: ambi_c_print(p, "%n:;", node->symbol); break;
    case NODE_GOTO: ambi_c_print(p, "goto %n;", node->symbol); break;
    case NODE_BREAK: ambi_c_print(p, "break;"); break;
    case NODE_CONTINUE: ambi_c_print(p, "continue;"); break;
    case NODE_RETURN:
        ambi_c_print(p, node->a || is_void(node->type) ? "return " : "return {}");
        print_list(p, node->a);
        ambi_c_print(p, ";");
        break;
    default: print_wrapped(p, "", node, ";");
    }
}
