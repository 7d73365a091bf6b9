/* The syntax of device selectors. It does not depend on the locale. */
#include "selector.h"

#include <string.h>

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *parse_name(const char *text, char *name) {
    size_t length = 0;
    for (;; text++) {
        text = skip_spaces(text);
        char c = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        if (!(c >= 'a' && c <= 'z') && !is_digit(c) && c != '_') break;
        if (length + 1 == BACKEND_NAME_BYTES) return NULL;
        name[length++] = c;
    }
    name[length] = '\0';
    return length ? text : NULL;
}

static const char *parse_item(const char *text, selector_item *item) {
    text = parse_name(text, item->name);
    item->ordinal = -1;
    if (!text || *text != ':') return text;

    text = skip_spaces(text + 1);
    if (!is_digit(*text) || strcmp(item->name, "auto") == 0) return NULL;
    for (item->ordinal = 0; is_digit(*text); text++) {
        if (item->ordinal > 99999999) return NULL;
        item->ordinal = 10 * item->ordinal + (*text - '0');
    }
    return skip_spaces(text);
}

bool ambi_selector_parse(const char *text, selector *parsed) {
    if (!*skip_spaces(text)) text = "auto";
    for (parsed->count = 0; parsed->count < SELECTOR_ITEMS; text++) {
        text = parse_item(text, &parsed->items[parsed->count++]);
        if (!text || *text != ',') return text && !*text;
    }
    return false;
}
