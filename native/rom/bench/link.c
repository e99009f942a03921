/* Finding Unicorn's functions, in the library that its Python package has loaded. */
#include "bench.h"
#include "unicorn_api.h"

#define DEFINE(result, name, ...) result (*name)(__VA_ARGS__);
PQB_UNICORN_FUNCTIONS(DEFINE)

#define FIND(result, name, ...)                                                                    \
    if (!(name = (result(*)(__VA_ARGS__))address_of(#name)))                                       \
        return 0;

int pqb_bench_link(uintptr_t (*address_of)(const char *name))
{
    PQB_UNICORN_FUNCTIONS(FIND)
    /* From the top, a version's bytes are its three numbers and that of a release candidate. */
    return uc_version(NULL, NULL) >> 8 == (UC_API_MAJOR << 16 | UC_API_MINOR << 8 | UC_API_PATCH);
}
