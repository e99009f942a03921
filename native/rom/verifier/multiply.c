/* For RISC-V without the M extension, where a compiler calls these two in place of an instruction.
 * They are weak, so that those of your own library take their place. */
#include <stdint.h>

uint32_t __mulsi3(uint32_t a, uint32_t b);
uint64_t __muldi3(uint64_t a, uint64_t b);

__attribute__((weak)) uint32_t __mulsi3(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (; b; a <<= 1, b >>= 1) {
        if (b & 1) {
            product += a;
        }
    }
    return product;
}

__attribute__((weak)) uint64_t __muldi3(uint64_t a, uint64_t b)
{
    uint64_t product = 0;
    for (; b; a <<= 1, b >>= 1) {
        if (b & 1) {
            product += a;
        }
    }
    return product;
}
