/* The syntax of device selectors. */
#ifndef AMBI_CORE_SELECTOR_H
#define AMBI_CORE_SELECTOR_H

#include <stdbool.h>

#define SELECTOR_FORMS "auto, a backend such as cuda, a device such as cuda:1, a list of up to 16 of those with commas"

enum { SELECTOR_ITEMS = 16, BACKEND_NAME_BYTES = 32 };

typedef struct selector_item {
    char name[BACKEND_NAME_BYTES]; /* In lower case. */
    int ordinal;                   /* -1 for any. */
} selector_item;

typedef struct selector {
    int count;
    selector_item items[SELECTOR_ITEMS];
} selector;

/* Blank text is "auto". Returns whether the text is well formed; the backends need not exist. */
bool ambi_selector_parse(const char *text, selector *parsed);

#endif
