/* The plug-in interface: all that a backend sees of ambi. docs/backends.md is the guide.
 *
 * The core checks every argument, then calls a slot. Slots are called from any thread, several at once, and never with
 * zero bytes or an empty range. A slot that fails returns the result of services->fail, and writes no output. A slot
 * that returns no status never calls `fail`.
 *
 * Structs only grow, at their ends, and whoever makes one states its size: the plug-in in its table, and the core in
 * ambi_services. A struct that is an array's element or another's member never changes; its parent grows instead. */
#ifndef AMBI_BACKEND_H
#define AMBI_BACKEND_H

#include <ambi/plugin/services.h>
#include <ambi/plugin/table.h>

AMBI_BEGIN_DECLARATIONS_

enum { AMBI_BACKEND_ABI = 1 };

/* A plug-in exports this one function. It is called once, should be quick, and returns a table that lasts for good. */
typedef const ambi_backend *ambi_backend_entry_function(const ambi_services *services);

#ifndef AMBI_BACKEND_ENTRY /* A backend that is built into the library gets a name of its own. */
#define AMBI_BACKEND_ENTRY ambi_backend_entry
AMBI_API
#endif
ambi_backend_entry_function AMBI_BACKEND_ENTRY;

AMBI_END_DECLARATIONS_

#endif
