/* Reading part of a file, on Windows and on POSIX systems. */
#define _POSIX_C_SOURCE 200809L
#define _FILE_OFFSET_BITS 64

#include "file.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Unlike pread, ReadFile moves the file's position even when it is given an offset. Python's
 * buffered reader remembers that position, and would go on to read the wrong bytes. */
size_t pqb_read_at(uint8_t *out, size_t most, int file, uint64_t offset)
{
    HANDLE handle = LongToHandle(file);
    OVERLAPPED from = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    LARGE_INTEGER position, no_distance = {.QuadPart = 0};
    DWORD got;

    if (!SetFilePointerEx(handle, no_distance, &position, FILE_CURRENT))
        return 0;
    if (!ReadFile(handle, out, (DWORD)most, &got, &from))
        got = 0;
    return SetFilePointerEx(handle, position, NULL, FILE_BEGIN) ? got : 0;
}
#else
#include <errno.h>
#include <unistd.h>

size_t pqb_read_at(uint8_t *out, size_t most, int file, uint64_t offset)
{
    ssize_t got;
    do
        got = pread(file, out, most, (off_t)offset);
    while (got < 0 && errno == EINTR);
    return got < 0 ? 0 : (size_t)got;
}
#endif
