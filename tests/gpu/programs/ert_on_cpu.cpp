// The source of ERT's kernels, with a dialect that runs a thread at a time and counts what it does.
// ERT_FAULT=operation, store or load spoils one of these, and "load in copy" only in that kernel.
// See stand_ins/kernels_ert.c.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL static void
#define DEVICE inline
#define BLOCK_INDEX block_index
#define THREAD_INDEX thread_index

struct amounts {
    uint64_t operations, bytes, bytes_past_l1;
};

struct pack {
    unsigned words[4];
};

struct halves {
    uint16_t bits[2];
};

typedef float floats;

static unsigned block_index, thread_index;
static amounts done;
static char fault;

static bool strikes(char kind)
{
    bool does = fault == kind;
    fault = does ? 0 : fault;
    return does;
}

static pack load(unsigned long long address)
{
    done.bytes += sizeof(pack);
    return *(const pack *) address;
}

static pack load_past_l1(unsigned long long address)
{
    done.bytes_past_l1 += sizeof(pack);
    return load(strikes('l') ? address + sizeof(pack) : address);
}

static void store(unsigned long long address, pack value)
{
    done.bytes += sizeof(pack);
    done.bytes_past_l1 += sizeof(pack);
    if (!strikes('s'))
        *(pack *) address = value;
}

// IEEE's binary16, for finite numbers without a sign, in units of its smallest.
static uint64_t units_of(uint16_t bits)
{
    return bits < 2048 ? bits : (uint64_t) (1024 + bits % 1024) << (bits / 1024 - 1);
}

static uint16_t half_of(uint64_t units)
{
    if (units < 2048)
        return units;
    int shift = 53 - __builtin_clzll(units);
    return shift * 1024 + (int) nearbyint(ldexp((double) units, -shift));
}

static halves multiply_add(halves value, halves factor, halves term)
{
    done.operations += 4;
    for (int i = strikes('o'); i < 2; i++)
        value.bits[i] = half_of((units_of(value.bits[i]) * units_of(factor.bits[i]) >> 24) +
                                units_of(term.bits[i]));
    return value;
}

static halves add(halves value, halves term)
{
    done.operations += 2;
    for (int i = 0; i < 2; i++)
        value.bits[i] = half_of(units_of(value.bits[i]) + units_of(term.bits[i]));
    return value;
}

template <typename Real> static Real multiply_add(Real value, Real factor, Real term)
{
    done.operations += 2;
    return strikes('o') ? value : value * factor + term;
}

template <typename Real> static Real add(Real value, Real term)
{
    done.operations++;
    return value + term;
}

static void count_one(unsigned *tally)
{
    ++*tally;
}

#include "../../../src/ert/gpu/kernels.cu"

extern "C" amounts run_on_cpu(unsigned kernel, const tim_gpu_launch *launch, unsigned blocks)
{
#define FUNCTION(name) tim_##name,
    static void (*const functions[])(tim_gpu_launch) = { TIM_GPU_KERNELS(FUNCTION) };
#define NAME(name) #name,
    static const char *const names[] = { TIM_GPU_KERNELS(NAME) };

    const char *asked = getenv("ERT_FAULT"), *where = asked ? strrchr(asked, ' ') : nullptr;
    bool is_here = kernel == launch->kernel && (!where || strcmp(where + 1, names[kernel]) == 0);
    fault = asked && is_here && !launch->earlier_passes ? *asked : 0;
    done = amounts();
    for (block_index = 0; block_index < blocks; block_index++)
        for (thread_index = 0; thread_index < launch->block_size; thread_index++)
            functions[kernel](*launch);
    return done;
}
