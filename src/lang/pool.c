/* Memory that is freed all at once, a hash map in it, and the way out of a refused text. */
#include "pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK_BYTES = 16 << 10, LARGEST_CHUNK_BYTES = 1 << 20 };

struct lang_chunk {
    struct lang_chunk *next;
    char bytes[];
};

struct lang_entry {
    const void *key;
    uintptr_t detail;
    void *value;
};

static char *add_chunk(lang_pool *pool, size_t bytes) {
    struct lang_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk) ambi_c_out_of_memory(pool);
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    pool->total += bytes;
    return chunk->bytes;
}

void *ambi_c_allocate(lang_pool *pool, size_t bytes) {
#ifdef LANG_SEPARATE_BLOCKS /* So that a sanitizer sees where each ends. */
    return add_chunk(pool, bytes);
#endif
    bytes = bytes ? (bytes + 7) & ~(size_t)7 : 8;
    if (bytes > pool->room) {
        size_t size = FIRST_CHUNK_BYTES + pool->total / 2;
        if (size > LARGEST_CHUNK_BYTES) size = LARGEST_CHUNK_BYTES;
        if (bytes > size / 4) return add_chunk(pool, bytes);
        pool->next = add_chunk(pool, size);
        pool->room = size;
    }
    void *result = pool->next;
    pool->next += bytes;
    pool->room -= bytes;
    return result;
}

char *ambi_c_copy_text(lang_pool *pool, const char *text, size_t length) {
    return memcpy(ambi_c_allocate(pool, length + 1), text, length);
}

void ambi_c_release(lang_pool *pool) {
    while (pool->chunks) {
        struct lang_chunk *chunk = pool->chunks;
        pool->chunks = chunk->next;
        free(chunk);
    }
}

bool ambi_c_attempt(lang_pool *pool, void (*work)(void *), void *argument) {
    jmp_buf escape, *outer = pool->escape;
    pool->escape = &escape;
    if (setjmp(escape)) {
        pool->escape = outer;
        return false;
    }
    work(argument);
    pool->escape = outer;
    return true;
}

void ambi_c_fail_list(lang_pool *pool, const char *file, int line, const char *format, va_list values) {
    lang_refusal *refusal = pool->refusal;
    refusal->out_of_memory = false;
    refusal->line = line;
    (void)snprintf(refusal->file, sizeof refusal->file, "%s", file);
    (void)vsnprintf(refusal->message, sizeof refusal->message, format, values);
    for (char *at = refusal->message; *at; at++)
        if ((unsigned char)*at < ' ') *at = ' ';
    longjmp(*pool->escape, 1);
}

void ambi_c_fail(lang_pool *pool, const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    ambi_c_fail_list(pool, file, line, format, values);
}

void ambi_c_note_out_of_memory(lang_refusal *refusal) {
    *refusal = (lang_refusal){.out_of_memory = true, .message = "out of memory"};
}

void ambi_c_out_of_memory(lang_pool *pool) {
    ambi_c_note_out_of_memory(pool->refusal);
    longjmp(*pool->escape, 1);
}

void ambi_c_link(lang_pool *pool, lang_link **list, void *item) {
    lang_link *link = LANG_NEW(pool, lang_link);
    *link = (lang_link){item, *list};
    *list = link;
}

static struct lang_entry *find_entry(const lang_map *map, const void *key, uintptr_t detail) {
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    size_t at = (size_t)((((uintptr_t)key * golden >> 20) + detail) * golden >> 32);
    for (;; at++) {
        struct lang_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->key == key && entry->detail == detail)) return entry;
    }
}

void *ambi_c_get(const lang_map *map, const void *key, uintptr_t detail) {
    return map->capacity ? find_entry(map, key, detail)->value : NULL;
}

void ambi_c_put(lang_pool *pool, lang_map *map, const void *key, uintptr_t detail, void *value) {
    if (2 * map->count >= map->capacity) {
        lang_map larger = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};
        larger.entries = ambi_c_allocate(pool, larger.capacity * sizeof *larger.entries);
        for (size_t i = 0; i < map->capacity; i++) {
            const struct lang_entry *old = &map->entries[i];
            if (old->key) *find_entry(&larger, old->key, old->detail) = *old;
        }
        *map = larger;
    }
    struct lang_entry *entry = find_entry(map, key, detail);
    map->count += !entry->key;
    *entry = (struct lang_entry){key, detail, value};
}
