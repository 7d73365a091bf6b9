/* The C front end: kernel text in; a verdict, facts and GPU source out. It does no I/O and keeps no global state. */
#ifndef AMBI_LANG_H
#define AMBI_LANG_H

#include <ambi/abi/descriptor.h>
#include <ambi/plugin/facts.h>
#include <ambi/plugin/inner_search.h>
#include <ambi/plugin/source.h>

#include <stdbool.h>
#include <stddef.h>

enum {
    AMBI_LANG_MAX_TEXT_BYTES = 4 << 20,
    AMBI_LANG_MAX_DEPTH = 256,
    AMBI_LANG_MESSAGE_BYTES = 1024,
    AMBI_LANG_FILE_BYTES = 1024
};

/* Why a call returned null. */
typedef struct ambi_lang_refusal {
    bool out_of_memory;
    char file[AMBI_LANG_FILE_BYTES];
    int line;
    char message[AMBI_LANG_MESSAGE_BYTES]; /* One line: what is refused, by name, and what to write instead. */
} ambi_lang_refusal;

/* The top-level declarations of some texts, found by name but not yet parsed. It never changes, so threads may share
 * it. The texts' strings must outlive it. */
typedef struct ambi_lang_unit ambi_lang_unit;

/* `texts` are in source order. Fails only for text past the limits or for lack of memory: what is wrong with a
 * declaration comes out when a kernel reaches it. */
ambi_lang_unit *ambi_lang_read(const ambi_text *texts, size_t count, ambi_lang_refusal *refusal);
void ambi_lang_unit_free(ambi_lang_unit *unit);

/* The names of the functions and objects that the unit defines with external linkage, or null past the last. */
const char *ambi_lang_exported(const ambi_lang_unit *unit, size_t index);

/* A unit, with the AMBI_HOST_ flags that its file was built with. */
typedef struct ambi_lang_file {
    const ambi_lang_unit *unit;
    uint32_t host;
    void *owner; /* The linker's own. */
} ambi_lang_file;

/* How a check finds what a file declares and does not define. */
typedef struct ambi_lang_linker {
    /* Gives the other files that export the name to `from`, but at most two, and returns how many; -1 for lack of
     * memory. They must outlive the kernel. */
    int (*find)(const ambi_lang_file *from, const char *name, ambi_lang_file found[2]);
    /* In place of `find`, while the other files are unknown: whether one might export the name. `is_system` says that
     * a system header declares it. */
    bool (*may_find)(const char *name, bool is_system);
} ambi_lang_linker;

/* A checked kernel with all that it reaches. The unit and the descriptor must outlive it. */
typedef struct ambi_lang_kernel ambi_lang_kernel;

/* Uses the descriptor's name, host flags, body, and its indices' and parameters' texts, kinds and counts. A parameter's
 * size and alignment must match the text's, unless they are 0. */
ambi_lang_kernel *ambi_lang_check(const ambi_lang_unit *unit, const ambi_kernel *kernel, ambi_lang_refusal *refusal);
/* The same for a kernel that may reach other files. One that needs `may_find` is only parsed: it cannot be printed, and
 * its only fact is the highest cost. */
ambi_lang_kernel *ambi_lang_check_linked(ambi_lang_file file, const ambi_kernel *kernel, const ambi_lang_linker *linker,
                                         ambi_lang_refusal *refusal);
void ambi_lang_kernel_free(ambi_lang_kernel *kernel);

/* Lives as long as the kernel. */
const ambi_facts *ambi_lang_facts(const ambi_lang_kernel *kernel);

/* An accumulator whose fold would be refused, had 1.0.0 not built the program; or null. */
const char *ambi_lang_excused(const ambi_lang_kernel *kernel);

typedef struct ambi_lang_place {
    const char *file;
    int line;
} ambi_lang_place;

/* A name that the kernel takes from another file. Its strings live as long as the kernel. */
typedef struct ambi_lang_import {
    const char *name;
    const ambi_lang_file *from, *to; /* The one that declares it, and the one that defines it. */
    ambi_lang_place use, definition;
    const struct ambi_lang_import *next;
} ambi_lang_import;

const ambi_lang_import *ambi_lang_imports(const ambi_lang_kernel *kernel);

/* Where the unit defines one of its exported names. The file's name lives as long as the unit. */
ambi_lang_place ambi_lang_place_of(const ambi_lang_unit *unit, const char *name);

/* Whether a declaration gives a kernel's indices and parameters the types that its definition does. Each descriptor
 * needs its host flags, its body's place, and its indices' and parameters' texts, of which both have as many. A type
 * that a unit's text does not have is not compared. */
bool ambi_lang_agree(const ambi_lang_unit *declaring, const ambi_kernel *declared, const ambi_lang_unit *defining,
                     const ambi_kernel *defined, ambi_lang_refusal *refusal);

/* The kernel as the C++ that ambi/plugin/source.h describes, to be freed by the caller; null for lack of memory. The
 * second also has the variant's body. Each pointer that it promotes must be AMBI_USE_PROMOTABLE. */
char *ambi_lang_print(const ambi_lang_kernel *kernel);
char *ambi_lang_print_variant(const ambi_lang_kernel *kernel, const ambi_variant *variant);
/* For a variant with a team, which can be printed only if this finds AMBI_TEAMS_SPREAD. False for lack of memory. */
bool ambi_lang_survey_teams(const ambi_lang_kernel *kernel, const ambi_variant *variant, ambi_teams *teams);

/* Whether a pointer argument can be pinned: made to lead every access to the place that it points to. */
typedef struct ambi_lang_pinning {
    const char *type; /* Of the number that each access has, as printed; it lasts for the process. Null if it cannot. */
    uint32_t size;    /* Of that. */
    uint32_t set;     /* Pointers that have the same are pinned together. */
} ambi_lang_pinning;

/* Sets to 0xff the bytes of `read` that stand for argument bytes which the kernel may read, and fills in a pinning for
 * each of the facts' pointers. Both start as zeros. False for lack of memory. */
bool ambi_lang_survey_arguments(const ambi_lang_kernel *kernel, unsigned char *read, ambi_lang_pinning *pinnings);
/* As ambi_lang_print_variant, for a kernel with no inner loops. The variant's body has those pointers pinned. With
 * `marks_loads` its other loads are read-only ones where those of AMBI_VARIANT_DISJOINT are. */
char *ambi_lang_print_part(const ambi_lang_kernel *kernel, const bool *pinned, bool marks_loads);

/* `arguments` are laid out as the descriptor says. For lack of memory it finds nothing. */
bool ambi_lang_find_inner_race(const ambi_lang_kernel *kernel, const void *arguments, ambi_inner_search *search);

/* A top-level declaration of the unit: where it lies in the texts, and where it came from. */
typedef struct ambi_lang_extent {
    const char *start;
    size_t length;
    const char *file;
    int line;
    int pack; /* As in ambi_text. */
} ambi_lang_extent;

/* The declarations that the kernel reaches, in source order. A unit of just these gives the same kernel. */
const ambi_lang_extent *ambi_lang_reached(const ambi_lang_kernel *kernel, size_t *count);

/* A unit that is cut down to what kernels reach may keep the reason why none can use `name`, in this form:
 *     int ambi_refused_name = "reason"; */
#define AMBI_LANG_REFUSED "ambi_refused_"

typedef struct ambi_lang_refused {
    const char *name, *reason;
    ambi_lang_place place;
    const struct ambi_lang_refused *next;
} ambi_lang_refused;

/* What a unit exports, as far as the kernels of other files could use it. */
typedef struct ambi_lang_survey {
    ambi_lang_kernel *all; /* It reaches all that they could, and holds the rest of this. It cannot be printed. */
    const ambi_lang_refused *refused; /* The functions that they could not. */
    bool has_floating, calls_fma;     /* In the functions that they could. */
} ambi_lang_survey;

/* `all` is null for lack of memory. The time is in proportion to the text. */
ambi_lang_survey ambi_lang_survey_exports(ambi_lang_file file, const ambi_lang_linker *linker);

#endif
