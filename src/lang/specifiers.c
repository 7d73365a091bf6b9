/* Parses declaration specifiers, qualifiers and attributes. */
#include "parser.h"

#include <string.h>

enum { DEFAULT_ALIGNMENT = 16, MAX_ALIGNMENT = 4096 };

static const char harmless_attributes[] =
    "unused maybe_unused used const pure always_inline noinline noclone noipa gnu_inline artificial flatten hot cold "
    "leaf nothrow nonnull returns_nonnull noreturn _Noreturn warn_unused_result nodiscard deprecated fallthrough "
    "may_alias visibility access malloc format target target_clones simd optimize optnone no_sanitize section "
    "no_sanitize_address no_sanitize_thread no_sanitize_undefined no_instrument_function assume_aligned nonstring "
    "unsequenced reproducible nodebug designated_init flag_enum warning error uninitialized noescape assume ";

static void raise_alignment(lang_parser *c, lang_attributes *attributes, uint64_t alignment) {
    if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)))
        ambi_c_refuse(c, "an alignment must be a power of two up to %d", MAX_ALIGNMENT);
    if (alignment > attributes->alignment) attributes->alignment = (uint32_t)alignment;
}

static void parse_alignment(lang_parser *c, lang_attributes *attributes) {
    ambi_c_expect(c, '(');
    if (ambi_c_starts_type(c, c->token))
        raise_alignment(c, attributes, ambi_c_alignment(ambi_c_type_name(c)));
    else
        raise_alignment(c, attributes, ambi_c_integer_constant(c)->bits);
    ambi_c_expect(c, ')');
}

static void parse_attribute(lang_parser *c, lang_attributes *attributes) {
    if (c->token->kind == TOKEN_NAME && c->token[1].kind == ':' && c->token[2].kind == ':') c->token += 3;
    if (!is_at(c, TOKEN_NAME) && c->token->kind < KEY_VOID) ambi_c_unexpected(c, "an attribute");
    const lang_name *name = advance(c)->name;
    size_t margin = name->length > 4 && strncmp(name->text, "__", 2) == 0 ? 2 : 0, length = name->length - 2 * margin;
    const char *word = name->text + margin;
    if (ambi_c_is_among(word, length, "aligned ")) {
        if (is_at(c, '('))
            parse_alignment(c, attributes);
        else
            raise_alignment(c, attributes, DEFAULT_ALIGNMENT);
    } else if (ambi_c_is_among(word, length, "packed ")) {
        attributes->is_packed = true;
    } else if (!ambi_c_is_among(word, length, harmless_attributes)) {
        ambi_c_refuse(c, "the attribute '%s' is not supported in a kernel; write it in plain C", name->text);
    } else if (is_at(c, '(')) {
        c->token = token_after(c->token);
    }
}

void ambi_c_attributes(lang_parser *c, lang_attributes *attributes) {
    while (starts_attribute(c->token)) {
        bool is_gnu = take(c, KEY_ATTRIBUTE);
        int open = is_gnu ? '(' : '[', close = is_gnu ? ')' : ']';
        ambi_c_expect(c, open);
        ambi_c_expect(c, open);
        while (!take(c, close))
            if (!take(c, ',')) parse_attribute(c, attributes);
        ambi_c_expect(c, close);
    }
}

unsigned ambi_c_qualifiers(lang_parser *c, lang_attributes *attributes) {
    for (unsigned qualifiers = 0;;) {
        ambi_c_attributes(c, attributes);
        if (take(c, KEY_CONST))
            qualifiers |= QUALIFIER_CONST;
        else if (take(c, KEY_VOLATILE))
            qualifiers |= QUALIFIER_VOLATILE;
        else if (is_at(c, KEY_ATOMIC))
            ambi_c_unexpected(c, "a type");
        else if (!take(c, KEY_RESTRICT))
            return qualifiers;
    }
}

bool ambi_c_starts_type(lang_parser *c, const lang_token *token) {
    if (token->kind != TOKEN_NAME) return token->kind >= KEY_VOID && token->kind <= KEY_ATTRIBUTE;
    const lang_symbol *symbol = ambi_c_lookup(c, token->name);
    return symbol && symbol->kind == SYMBOL_TYPE;
}

/* How often each of the keywords from `void` to `__auto_type` was given, and any type given otherwise. */
typedef struct type_words {
    uint8_t counts[KEY_AUTO_TYPE - KEY_VOID + 1];
    const lang_type *named;
    bool has_any, has_auto;
} type_words;

static int count_of(const type_words *words, int keyword) { return words->counts[keyword - KEY_VOID]; }

static const lang_type *integer_type(lang_parser *c, const type_words *words) {
    bool is_unsigned = count_of(words, KEY_UNSIGNED);
    if (count_of(words, KEY_INT128)) return ambi_c_library(c, is_unsigned ? "__uint128_t" : "__int128_t")->type;
    if (count_of(words, KEY_CHAR) && !is_unsigned && !count_of(words, KEY_SIGNED)) return ambi_c_char(c);
    int longs = count_of(words, KEY_LONG);
    lang_type_kind kind = longs > 1 ? TYPE_LLONG : longs ? TYPE_LONG : TYPE_INT;
    if (count_of(words, KEY_SHORT)) kind = TYPE_SHORT;
    if (count_of(words, KEY_CHAR)) kind = TYPE_SCHAR;
    return ambi_c_basic(kind + is_unsigned);
}

static const lang_type *combined_type(lang_parser *c, const type_words *words) {
    const lang_type *type = words->named;
    if (count_of(words, KEY_VOID)) type = ambi_c_basic(TYPE_VOID);
    if (count_of(words, KEY_BOOL)) type = ambi_c_basic(TYPE_BOOL);
    if (count_of(words, KEY_FLOAT)) type = ambi_c_basic(TYPE_FLOAT);
    if (count_of(words, KEY_DOUBLE)) type = ambi_c_basic(count_of(words, KEY_LONG) ? TYPE_LDOUBLE : TYPE_DOUBLE);
    if (!count_of(words, KEY_COMPLEX)) return type ? type : integer_type(c, words);
    if (!type && !words->has_any) return ambi_c_basic(TYPE_CDOUBLE);
    if (type && type->kind == TYPE_FOREIGN) return type;
    if (!type || !is_floating(type)) ambi_c_refuse(c, "complex integers are not supported; use double complex");
    return complex_type(type);
}

static bool parse_type_word(lang_parser *c, type_words *words) {
    int kind = c->token->kind;
    if (kind >= KEY_VOID && kind <= KEY_AUTO_TYPE) {
        words->counts[advance(c)->kind - KEY_VOID]++;
    } else if (is_tag_keyword(c->token)) {
        words->named = ambi_c_tagged_type(c);
    } else if (take(c, KEY_TYPEOF) || take(c, KEY_TYPEOF_UNQUAL)) {
        words->named = ambi_c_type_operand(c);
        if (kind == KEY_TYPEOF_UNQUAL) words->named = ambi_c_unqualified(c, words->named);
    } else if (kind == TOKEN_NAME && !words->has_any && ambi_c_starts_type(c, c->token)) {
        words->named = ambi_c_lookup(c, advance(c)->name)->type;
    } else {
        return false;
    }
    words->has_any |= kind != KEY_COMPLEX;
    return true;
}

static bool parse_other_word(lang_parser *c, lang_declarator *declarator, type_words *words) {
    int kind = c->token->kind;
    if (kind >= KEY_TYPEDEF && kind <= KEY_CONSTEXPR)
        declarator->storage |= (unsigned)STORAGE_TYPEDEF << (kind - KEY_TYPEDEF);
    else if (kind != KEY_AUTO && kind != KEY_HINT && kind != KEY_EXTENSION && kind != KEY_ALIGNAS)
        return false;
    advance(c);
    words->has_auto |= kind == KEY_AUTO;
    if (kind == KEY_ALIGNAS) parse_alignment(c, &declarator->attributes);
    return true;
}

lang_declarator ambi_c_specifiers(lang_parser *c) {
    lang_declarator declarator = {0};
    type_words words = {0};
    unsigned qualifiers = 0;
    do {
        qualifiers |= ambi_c_qualifiers(c, &declarator.attributes);
    } while (parse_type_word(c, &words) || parse_other_word(c, &declarator, &words));

    if (declarator.storage & STORAGE_CONSTEXPR) qualifiers |= QUALIFIER_CONST;
    bool has_type = words.has_any || count_of(&words, KEY_COMPLEX);
    declarator.is_inferred = count_of(&words, KEY_AUTO_TYPE) ||
                             (!has_type && words.has_auto && is_at(c, TOKEN_NAME) && c->token[1].kind == '=');
    if (!has_type && !declarator.is_inferred) {
        if (is_at(c, TOKEN_NAME)) ambi_c_refuse_undefined(c, c->token);
        ambi_c_unexpected(c, "a type");
    }
    declarator.type = ambi_c_qualified(c, combined_type(c, &words), qualifiers);
    return declarator;
}
