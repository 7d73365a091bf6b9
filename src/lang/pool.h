/* Memory that is freed all at once, a hash map in it, and the way out of a refused text. */
#ifndef AMBI_LANG_POOL_H
#define AMBI_LANG_POOL_H

#include "lang.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#define LANG_COUNT(array) (sizeof(array) / sizeof *(array))
#define LANG_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))
#define LANG_NEW(pool, T) ((T *)ambi_c_allocate(pool, sizeof(T)))

/* Nothing that allocates from a pool checks for failure: that, like a refusal, jumps to `escape`. */
typedef struct lang_pool {
    struct lang_chunk *chunks;
    char *next;
    size_t room, total;
    jmp_buf *escape;
    lang_refusal *refusal;
} lang_pool;

/* Zeroed, and aligned to 8. */
void *ambi_c_allocate(lang_pool *pool, size_t bytes);
char *ambi_c_copy_text(lang_pool *pool, const char *text, size_t length);
void ambi_c_release(lang_pool *pool);

/* Runs `work`. Returns false, with the pool's refusal filled in, if it was refused. Calls may nest. */
bool ambi_c_attempt(lang_pool *pool, void (*work)(void *), void *argument);
_Noreturn void ambi_c_fail(lang_pool *pool, const char *file, int line, const char *format, ...) LANG_PRINTF(4, 5);
_Noreturn void ambi_c_fail_list(lang_pool *pool, const char *file, int line, const char *format, va_list values)
    LANG_PRINTF(4, 0);
void ambi_c_note_out_of_memory(lang_refusal *refusal);
_Noreturn void ambi_c_out_of_memory(lang_pool *pool);

typedef struct lang_link {
    void *item;
    struct lang_link *next;
} lang_link;

/* Puts the item at the front of the list. */
void ambi_c_link(lang_pool *pool, lang_link **list, void *item);

/* From a pointer and a number to a pointer. All zero is an empty map. */
typedef struct lang_map {
    struct lang_entry *entries;
    size_t capacity, count;
} lang_map;

void *ambi_c_get(const lang_map *map, const void *key, uintptr_t detail);
void ambi_c_put(lang_pool *pool, lang_map *map, const void *key, uintptr_t detail, void *value);

#endif
