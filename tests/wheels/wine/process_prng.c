/* Rust's standard library imports ProcessPrng from bcryptprimitives.dll, which Wine 8 lacks. This
 * uses no C runtime, since Zig takes most of a minute to build one. */
#include <stddef.h>

unsigned char SystemFunction036(void *out, unsigned length); /* advapi32's RtlGenRandom */

__declspec(dllexport) int ProcessPrng(void *out, size_t length)
{
    return SystemFunction036(out, (unsigned)length);
}

int DllMainCRTStartup(void)
{
    return 1;
}
