/* Where the headers and the library of this ambicc are. */
#ifndef AMBI_CLI_LAYOUT_H
#define AMBI_CLI_LAYOUT_H

typedef struct layout {
    const char *headers, *libraries; /* Absolute paths of folders. */
} layout;

layout find_layout(void);

#endif
