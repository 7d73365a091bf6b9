/* Lasting copies of file names. */
#ifndef AMBI_CORE_NAMES_H
#define AMBI_CORE_NAMES_H

/* Equal to `text`, and kept for the process. Null for null, or for lack of memory. It takes no lock. */
const char *ambi_lasting_name(const char *text);

#endif
