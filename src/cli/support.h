/* What both commands build on: memory, lists of words, files and child processes. Failures here end the command. */
#ifndef AMBI_CLI_SUPPORT_H
#define AMBI_CLI_SUPPORT_H

#include <stdbool.h>
#include <stdio.h>

/* Each command defines it. */
extern const char command_name[];

void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Hands memory from malloc to the command, which holds it until it exits. Null is a lack of memory. */
void *keep(void *memory) __attribute__((returns_nonnull));

/* What the rest of this file returns is kept in that way. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t count, size_t size); /* Zeroed. */

/* An array with room for one more element than its `count`, and a zeroed one after that. It may have moved. */
void *grow(void *array, size_t count, size_t size);

/* Text that is written with stdio. It must not move while it is open. */
typedef struct draft {
    FILE *out;
    char *text;
    size_t length;
} draft;

FILE *draft_open(draft *self);
char *draft_close(draft *self);

typedef struct words {
    const char **at; /* Null follows the last. */
    size_t count;
} words;

void add_word(words *list, const char *word);
void add_words(words *list, words more);
bool has_word(words list, const char *word);

/* Cuts at white space. Quotes and backslashes work as in a compiler's response file, and nothing is expanded. */
words split_words(const char *text);

bool starts_with(const char *text, const char *start);

/* Whether `word` is in `list`, which has a space after each. */
bool is_among(const char *word, const char *list);

/* Null, with errno set, if it cannot be read. */
char *read_file(const char *path);

/* A file in memory, which no folder lists and so nothing can leave behind. Children can open it by its path. */
int scratch_file(void);
char *scratch_path(int file);
void copy_file(int from, int to);

/* Runs a command without a shell, and returns its exit status as a shell would. `output` and `errors` are files for it
 * to write to, or -1 for this command's own. */
int run_command(words command, int output, int errors);
_Noreturn void become_command(words command);

#endif
