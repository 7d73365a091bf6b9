/* Finding and checking the kernels of preprocessed files, and what those files offer to the kernels of others. */
#ifndef AMBI_CLI_SCAN_H
#define AMBI_CLI_SCAN_H

#include "support.h"

typedef struct scanned_kernel {
    const char *name;
    const char *base_file; /* __BASE_FILE__ at the kernel, with its quotes. */
    const char *refusal;   /* Lines as a compiler writes them, or null. */
    const char *body;      /* C with line markers. */
    unsigned cost, flags;  /* As in ambi_facts. */
} scanned_kernel;

typedef struct scanned_file {
    const char *path;
    const char *base_file; /* As a kernel's, but only under gcc. */
    const char *text;      /* C with line markers: what its kernels reach, and what other files' could. May be empty. */
    unsigned host;         /* The AMBI_HOST_ flags that the preprocessor and the command line tell. */
} scanned_file;

/* What one command's C files hold. */
typedef struct scan {
    scanned_kernel *kernels;
    scanned_file *files;
    size_t kernel_count, file_count;
    bool calls_unshared;   /* A kernel calls a function that its file defines outside AMBI_SHARED. */
    bool exports_unshared; /* Another file's kernel could call one, and it may have floating-point values. */
    bool exports_fma;
} scan;

/* Adds a file and its kernels. `text` was preprocessed under AMBI_SCANNING_. `host` has AMBI_HOST_ flags that only the
 * command line tells. Without `may_export`, the file offers nothing to others. */
void scan_file(const char *text, const char *path, unsigned host, bool may_export, scan *found);

#endif
