/* The name under which release 1.0.0 installed this header. */
#include <ambi/abi/descriptor.h>
