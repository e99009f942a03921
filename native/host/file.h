/* Reading part of a file that the caller has open. */
#ifndef PQB_FILE_H
#define PQB_FILE_H

#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it read, which is 0 at the end of the file and after an error. It leaves
 * the file's position as it was. `file` is a descriptor or, on Windows, a HANDLE, of which only 32
 * bits are significant. */
size_t pqb_read_at(uint8_t *out, size_t most, int file, uint64_t offset);

#endif
