/* What the parts of the printer share. The C++ that they write has no qualifiers, typedefs, enums or scopes; it casts
 * wherever C converts, and a function pointer in it is a number. */
#ifndef AMBI_LANG_PRINTER_H
#define AMBI_LANG_PRINTER_H

#include "tree.h"

typedef struct lang_text {
    char *bytes; /* From malloc. */
    size_t length, capacity;
} lang_text;

typedef struct lang_printer {
    const lang_kernel *kernel;
    lang_pool pool;
    lang_text *out;
    lang_text head, code; /* The records that the code needs are known only once it is printed. */
    lang_map numbers;     /* Of the records that have been named. */
    uint32_t record_count, label_count;
    int indent;
} lang_printer;

/* Besides %s, %u (uint32_t), %d (int64_t) and %x (uint64_t), the format has %t for a type, %n for a symbol, %m for a
 * member and %q for a quoted string. */
void ambi_c_print(lang_printer *p, const char *format, ...);
void ambi_c_print_line(lang_printer *p);
void ambi_c_print_type(lang_printer *p, const lang_type *type);
void ambi_c_print_expression(lang_printer *p, const lang_node *node);
void ambi_c_print_constant(lang_printer *p, const lang_node *node);
void ambi_c_print_statement(lang_printer *p, const lang_node *node);
void ambi_c_print_records(lang_printer *p);
void ambi_c_print_table(lang_printer *p, const lang_symbol *symbol);

/* 0 is the null pointer. The body, which is function 0, has no address. */
static inline uint32_t function_address(const lang_symbol *function) { return function->number; }

#endif
