/* The application that the bootloader starts. */
#include "semihosting.h"

__attribute__((section(".entry"))) void start(void)
{
    print("the application runs\n");
    stop();
}
