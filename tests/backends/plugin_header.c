/* Compiling this shows that the plugin header is still C. */
#include "backends/plugin.h"

const size_t flopcheck_table_bytes = sizeof(FlopcheckPlugin);
