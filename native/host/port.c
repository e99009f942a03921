/* Chooses the instructions that a job runs on, and gives the core its port functions. */
#include "host.h"
#include "slh_dsa.h"

#ifdef __x86_64__
#include <cpuid.h>

enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 }; /* bits of XCR0 */

/* A bit for each path whose instructions the processor has, and whose registers the system saves.
 * __builtin_cpu_supports would say no to everything when Zig is the compiler. */
static unsigned ask_processor(void)
{
    unsigned a, b, c, d, saved, paths = 1u << PQB_PORTABLE;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) || !(c & bit_AVX))
        return paths;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & YMM_STATE) != YMM_STATE || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        !(b & bit_AVX2))
        return paths;
#ifdef __APPLE__
    saved |= ZMM_STATE; /* macOS turns it on when a thread first needs it */
#endif
    bool has_avx512 = (saved & ZMM_STATE) == ZMM_STATE && (b & bit_AVX512F) && (b & bit_AVX512BW);
    paths |= 1u << PQB_AVX2;
    paths |= b & bit_SHA ? 1u << PQB_SHA_NI : 0;
    return paths | (has_avx512 ? 1u << PQB_AVX512 : 0);
}

/* The answer is kept, since in a virtual machine CPUID can take longer than a verification. */
static bool can_run(enum pqb_path_id id)
{
    static unsigned known;
    unsigned paths = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!paths)
        __atomic_store_n(&known, paths = ask_processor(), __ATOMIC_RELAXED);
    return paths >> id & 1;
}
#endif

static const pqb_path *find_path(unsigned id)
{
    switch ((enum pqb_path_id)id) {
    case PQB_SCALAR:
    case PQB_PORTABLE: return &pqb_portable;
#ifdef __x86_64__
    case PQB_AVX2: return can_run(PQB_AVX2) ? &pqb_avx2 : NULL;
    case PQB_SHA_NI: return can_run(PQB_SHA_NI) ? &pqb_sha_ni : NULL;
    case PQB_AVX512: return can_run(PQB_AVX512) ? &pqb_avx512 : NULL;
#else
    case PQB_AVX2:
    case PQB_SHA_NI:
    case PQB_AVX512:
#endif
    case PQB_PATH_COUNT: break;
    }
    return NULL;
}

int pqb_path_available(unsigned path)
{
    return find_path(path) != NULL;
}

pqb_status pqb_start(pqb_ctx *ctx, pqb_job *job)
{
    pqb_zero(ctx, sizeof *ctx);
    ctx->port.job = job;
    ctx->port.counts = job->counts;
    ctx->port.path = find_path(job->path);
    ctx->port.sha_ni = job->path >= PQB_SHA_NI && find_path(PQB_SHA_NI);
    if (!pqb_params_valid(&job->params))
        return PQB_BAD_PARAMS;
    return ctx->port.path ? PQB_OK : PQB_BAD_ARGUMENT;
}

void pqb_port_sha256(pqb_ctx *ctx, uint32_t state[8], const uint8_t *blocks, size_t count)
{
#ifdef __x86_64__
    if (ctx->port.sha_ni) {
        pqb_sha_ni_blocks(state, blocks, count);
        return;
    }
#endif
    (void)ctx;
    for (; count--; blocks += 64)
        pqb_sha256_block(state, blocks);
}

/* The scalar path verifies with the very code that a ROM holds. */
void pqb_port_chains(pqb_ctx *ctx, uint8_t values[][PQB_MAX_N], const pqb_place *at,
                     unsigned first, unsigned count, const uint16_t *digits)
{
    if (ctx->port.job->path == PQB_SCALAR)
        for (unsigned i = 0; i < count; i++)
            pqb_chain(ctx, values[i], at, first + i, digits[i]);
    else
        ctx->port.path->chains(ctx, values, at, count, digits, true);
}

void pqb_port_climb(pqb_ctx *ctx, uint8_t *node, const pqb_place *at, uint32_t index,
                    const uint8_t *path)
{
    pqb_climb(ctx, node, at, index, path);
}

bool pqb_port_fors(pqb_ctx *ctx, uint8_t *pk, const pqb_place *at, const uint8_t *md,
                   const uint8_t *sig_fors)
{
    const pqb_params *params = PQB_PARAMS(ctx);
    size_t tree_bytes = (size_t)params->n * (params->a + 1u);
    unsigned lanes = 1u << ctx->port.path->lg_lanes;
    pqb_slh_tweak t;

    if (ctx->port.job->path == PQB_SCALAR)
        return false;
    pqb_slh_t_init(ctx, &t, at, PQB_FORS_ROOTS, params->k);
    for (unsigned first = 0; first < params->k; first += lanes) {
        unsigned count = params->k - first < lanes ? params->k - first : lanes;
        uint8_t roots[PQB_MOST_LANES][PQB_MAX_N];
        uint32_t leaves[PQB_MOST_LANES];
        for (unsigned i = 0; i < count; i++)
            leaves[i] = pqb_slh_tree_index(ctx, md, first + i);
        ctx->port.path->fors_roots(ctx, roots, at, count, leaves, sig_fors + first * tree_bytes);
        for (unsigned i = 0; i < count; i++)
            pqb_slh_tweak_update(ctx, &t, roots[i]);
    }
    pqb_slh_t_final(ctx, pk);
    return true;
}

void pqb_port_node(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, unsigned height, uint32_t index)
{
    pqb_node(ctx, out, left, right, at, height, index);
}

void pqb_port_walk(pqb_ctx *ctx, uint8_t *value, const pqb_place *at, const pqb_graph_address *chain,
                   unsigned from, unsigned end)
{
    pqb_slh_walk(ctx, value, at, chain, from, end);
}

void pqb_port_join(pqb_ctx *ctx, uint8_t *out, const uint8_t *left, const uint8_t *right,
                   const pqb_place *at, const pqb_graph_address *parent)
{
    pqb_slh_join(ctx, out, left, right, at, parent);
}

void pqb_port_ground(pqb_ctx *ctx, uint8_t *digest, size_t length, bool of_message)
{
    pqb_job *job = ctx->port.job;
    if (job->imposed && length <= job->imposed_bytes - ctx->port.imposed) {
        memcpy(digest, job->imposed + ctx->port.imposed, length);
        ctx->port.imposed += length;
    }
    if (of_message)
        memcpy(job->md, digest, length);
}

void pqb_port_secret(pqb_ctx *ctx, uint8_t *out, const pqb_place *at, uint32_t leaf)
{
    uint8_t value[1][PQB_MAX_N];
    ctx->port.path->secrets(ctx, value, at, leaf, 1);
    pqb_copy(out, value[0], PQB_PARAMS(ctx)->n);
}

void pqb_port_subtree(pqb_ctx *ctx, uint8_t *node, uint8_t *path, const pqb_place *at,
                      unsigned height, uint32_t index, uint32_t leaf)
{
    pqb_tree(ctx, node, at, height, index, &(pqb_harvest){path, leaf, NULL});
}

bool pqb_port_match(pqb_ctx *ctx, const uint8_t *computed, const uint8_t *expected, size_t length)
{
    return !ctx->port.job->imposed && memcmp(computed, expected, length) == 0;
}
