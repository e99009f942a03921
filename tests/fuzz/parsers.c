/* Gives every verifier arbitrary parameters, keys and signatures.
 *
 * With -fsanitize=fuzzer this is a libFuzzer target. With -DSEEDED_RUNS=N it runs alone, on N
 * inputs from a fixed seed. Buffers are allocated to the byte, so that a sanitizer sees any overrun.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pqboot.h"

typedef struct {
    const uint8_t *bytes;
    size_t left;
} input;

static unsigned long finished[PQB_ML_DSA + 1];

static uint8_t next(input *in)
{
    return in->left ? (in->left--, *in->bytes++) : 0;
}

static size_t next_wide(input *in)
{
    size_t high = next(in);
    return high << 8 | next(in);
}

/* Mostly small and valid, so that the verifier runs; now and then any byte at all. */
static uint8_t parameter(input *in, unsigned least, unsigned choices)
{
    uint8_t byte = next(in);
    return byte < 248 ? (uint8_t)(least + byte % choices) : next(in);
}

static void choose(pqb_params *p, input *in)
{
    p->scheme = parameter(in, 0, 4);
    p->hash = next(in) & 1 ? PQB_SHAKE256 * (next(in) & 1) : parameter(in, 0, PQB_HASH_COUNT);
    p->n = (uint8_t)(8 * (next(in) % 16 ? parameter(in, 2, 3) : 8));
    p->hss = parameter(in, 0, 2);
    p->d = parameter(in, 1, 2);
    p->h = (uint8_t)(p->d * parameter(in, 1, 30));
    p->a = parameter(in, 1, 30);
    p->k = parameter(in, 1, 8);
    p->lg_w = parameter(in, 1, 5);
    p->version = parameter(in, 0, 3);
    p->robust = parameter(in, 0, 2);
    if (p->scheme == PQB_SLH_DSA && next(in) & 1) { /* compact, with conditions that often hold */
        p->version = PQB_ROUND_3_1, p->robust = 0;
        p->few_time = parameter(in, 0, 5);
        p->one_time = parameter(in, 0, 2);
        p->zero_bits = parameter(in, 0, 2);
        p->wots_zero_bits = parameter(in, 0, 1);
        p->auth_nodes = (uint16_t)(p->k * p->a - parameter(in, 0, 8));
        p->steps = (uint32_t)(p->lg_w ? 8 * p->n / p->lg_w * ((1 << p->lg_w % 9) - 1) / 2 : 0);
    }
    p->cold = (uint16_t)next_wide(in);
    p->oid = next(in) % 4;
    for (unsigned level = 0; level < PQB_MAX_LEVELS; level++) {
        p->level[level].h = parameter(in, 1, 30);
        p->level[level].lg_w = level ? parameter(in, 1, 4) : parameter(in, 1, 8);
        p->level[level].lms_type = p->level[level].ots_type = level + 1;
    }
    if (p->few_time == PQB_FEW_TIME_INDEX) {
        p->len = parameter(in, 0, 40);
        p->wide_chains = parameter(in, 0, 8);
    } else if (p->few_time == PQB_FEW_TIME_BGS) { /* with e = 1, each chain of any length is a word */
        p->graph = (pqb_graph){parameter(in, 1, 3), parameter(in, 0, 3), parameter(in, 0, 3),
                               parameter(in, 1, 2), parameter(in, 2, 3), parameter(in, 1, 1),
                               {1, 2, 3, parameter(in, 0, 4)}, parameter(in, 2, 3)};
    }
}

static uint8_t *resized(const uint8_t *bytes, size_t have, size_t want)
{
    uint8_t *copy = malloc(want);
    for (size_t i = 0; i < want; i++)
        copy[i] = have ? bytes[i % have] : 0;
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static pqb_job job;
    input in = {data, size};
    size_t bytes[2], seed_bytes;
    uint8_t *buffers[2];

    memset(&job, 0, sizeof job);
    choose(&job.params, &in);
    job.path = next(&in) % PQB_PATH_COUNT;
    if (pqb_sizes(&bytes[0], &bytes[1], &seed_bytes, &job.params) != PQB_OK)
        return 0;
    for (unsigned i = 0; i < 2; i++)
        buffers[i] = resized(data, size, bytes[i]);
    if (pqb_make_well_formed(buffers[0], bytes[0], buffers[1], bytes[1], &job.params) != PQB_OK)
        abort();

    /* Typed fields cluster at the two ends, so edits count from either. */
    for (unsigned edits = next(&in) % 4 ? next(&in) % 4 : next(&in); edits--;) {
        unsigned how = next(&in), which = how & 7 ? 1 : 0;
        size_t at = (how & 8 ? next(&in) : next_wide(&in)) % bytes[which];
        buffers[which][how & 16 ? bytes[which] - 1 - at : at] = next(&in);
    }
    for (unsigned i = 0; i < 2; i++)
        if (next(&in) == 1) {
            size_t length = next(&in) & 1 ? next_wide(&in) : bytes[i] + (next(&in) & 1 ? 65536 : 1);
            uint8_t *other = resized(buffers[i], bytes[i], length);
            free(buffers[i]);
            buffers[i] = other, bytes[i] = length;
        }

    pqb_message message = {.bytes = in.bytes, .length = in.left};
    if (pqb_verify(&job, buffers[0], bytes[0], buffers[1], bytes[1], &message, 0) == PQB_OK)
        abort(); /* a forgery */
    for (unsigned id = 0; id < PQB_HASH_COUNT; id++)
        finished[job.params.scheme] += job.counts[PQB_MESSAGE][id].calls > 0;
    free(buffers[0]);
    free(buffers[1]);
    return 0;
}

#ifdef SEEDED_RUNS
int main(void)
{
    uint64_t state = 1;
    for (unsigned run = 0; run < SEEDED_RUNS; run++) {
        uint8_t data[400];
        for (size_t i = 0; i < sizeof data; i++) {
            state = state * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX */
            data[i] = (uint8_t)(state >> 56);
        }
        LLVMFuzzerTestOneInput(data, 64 + run % (sizeof data - 64));
    }
    printf("fuzz: past the parser %lu, %lu, %lu and %lu times for SLH-DSA, LMS, XMSS and ML-DSA\n",
           finished[0], finished[1], finished[2], finished[3]);
    return !(finished[0] && finished[1] && finished[2] && finished[3]);
}
#endif
