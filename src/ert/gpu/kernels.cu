/* The measured loops of a GPU, for CUDA and HIP. Every pass leaves its mark in the result. */
#include "launch.h"

#if defined(__HIP__)
#include "dialect_amd.h"
#elif defined(__CUDACC__)
#include "dialect_nvidia.h"
#endif

#define EACH(i, count) _Pragma("unroll") for (unsigned i = 0; i < (count); i++)

/* The packs that a thread has in flight. Their elements are its independent chains. */
#define GROUP 4
/* A loop's own three instructions take issue slots from the arithmetic. */
#define UNROLLED_STEPS 16
#define HALF_PERIOD (TIM_GPU_FIRST_REALS - 1)

typedef unsigned long long address;

template <typename To, typename From> DEVICE To bits_as(From from)
{
    static_assert(sizeof(To) == sizeof(From), "only the type changes");
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <typename Item> struct pack_of {
    static const unsigned count = TIM_GPU_PACK / sizeof(Item);
    Item items[count];
};

DEVICE unsigned own_thread(const tim_gpu_launch &launch)
{
    return launch.first_thread + BLOCK_INDEX * launch.block_size + THREAD_INDEX;
}

DEVICE address pack_at(const tim_gpu_launch &launch, unsigned index)
{
    return launch.data + (address) index * TIM_GPU_PACK;
}

DEVICE unsigned &own_sum(const tim_gpu_launch &launch)
{
    return ((unsigned *) launch.sums)[own_thread(launch)];
}

/* One pass over a thread's packs, of which the first is at `at`. */
template <typename Loop> DEVICE void make_pass(const tim_gpu_launch &launch, address at, Loop &loop)
{
    address stride = (address) launch.threads * TIM_GPU_PACK;
    unsigned left = launch.rounds;
#pragma unroll 1
    for (; left >= GROUP; left -= GROUP, at += GROUP * stride)
        loop.template take<GROUP>(at, stride);
#pragma unroll 1
    for (; left; left--, at += stride)
        loop.template take<1>(at, stride);
}

/* A half counts only to 2048. So it counts in its smallest steps, where its bits are the count and
 * a GPU is as fast as elsewhere, and goes from HALF_PERIOD to 1. */
DEVICE halves wrap(halves value)
{
    unsigned bits = bits_as<unsigned>(value);
    return bits_as<halves>((bits & 0x03ff03ff) + (bits >> 10 & 0x00010001));
}

template <typename Reals> DEVICE Reals wrap(Reals value)
{
    return value;
}

/* clang-format off */
#define EACH_CHAIN(function, ...)      \
    EACH(i, Packs)                     \
        EACH(j, pack_of<Reals>::count) \
            chains[i].items[j] = function(chains[i].items[j], ##__VA_ARGS__)
/* clang-format on */

template <typename Reals> struct computing {
    unsigned steps;
    Reals factor, term;

    template <unsigned Packs> DEVICE void take(address at, address stride)
    {
        pack_of<Reals> chains[Packs];
        EACH(i, Packs)
            chains[i] = bits_as<pack_of<Reals>>(load(at + i * stride));
        if (!steps)
            EACH_CHAIN(add, term);
        unsigned left = steps;
#pragma unroll 1
        for (; left >= UNROLLED_STEPS; left -= UNROLLED_STEPS)
            EACH(step, UNROLLED_STEPS)
                EACH_CHAIN(multiply_add, factor, term);
#pragma unroll 1
        for (; left; left--)
            EACH_CHAIN(multiply_add, factor, term);
        EACH_CHAIN(wrap);
        EACH(i, Packs)
            store(at + i * stride, bits_as<pack>(chains[i]));
    }
};

template <typename Reals>
DEVICE void compute(const tim_gpu_launch &launch, Reals factor, Reals term)
{
    computing<Reals> loop = { launch.steps, factor, term };
    address first = pack_at(launch, own_thread(launch));
#pragma unroll 1
    for (unsigned pass = 0; pass < launch.passes; pass++, first += launch.zero)
        make_pass(launch, first, loop);
}

KERNEL tim_fp16(tim_gpu_launch launch)
{
    compute(launch, bits_as<halves>(launch.one * 0x3c003c00),
            bits_as<halves>(launch.one * 0x00010001));
}

KERNEL tim_fp32(tim_gpu_launch launch)
{
    compute(launch, floats() + (float) launch.one, floats() + (float) (launch.one + launch.zero));
}

KERNEL tim_fp64(tim_gpu_launch launch)
{
    compute(launch, (double) launch.one, (double) (launch.one + launch.zero));
}

DEVICE unsigned add_up(pack value)
{
    return value.words[0] + value.words[1] + value.words[2] + value.words[3];
}

KERNEL tim_load_l1(tim_gpu_launch launch)
{
    unsigned sum = own_sum(launch);
    address first = pack_at(launch, own_thread(launch) % TIM_GPU_L1_LANES);
#pragma unroll 1
    for (unsigned pass = 0; pass < launch.passes; pass++, first += launch.zero) {
        pack values[TIM_GPU_L1_ROUNDS];
        EACH(i, TIM_GPU_L1_ROUNDS)
            values[i] = load(first + i * TIM_GPU_L1_LANES * TIM_GPU_PACK);
        EACH(i, TIM_GPU_L1_ROUNDS)
            sum += add_up(values[i]);
    }
    own_sum(launch) = sum;
}

struct loading {
    unsigned sum;

    template <unsigned Packs> DEVICE void take(address at, address stride)
    {
        pack values[Packs];
        EACH(i, Packs)
            values[i] = load_past_l1(at + i * stride);
        EACH(i, Packs)
            sum += add_up(values[i]);
    }
};

KERNEL tim_load(tim_gpu_launch launch)
{
    loading loop = { own_sum(launch) };
    address first = pack_at(launch, own_thread(launch));
#pragma unroll 1
    for (unsigned pass = 0; pass < launch.passes; pass++, first += launch.zero)
        make_pass(launch, first, loop);
    own_sum(launch) = loop.sum;
}

/* The fields are the arrays' distances from the first. */
template <bool HasTerms> struct storing {
    address target, source, terms;

    template <unsigned Packs> DEVICE void take(address at, address stride)
    {
        pack values[Packs], added[Packs];
        EACH(i, Packs) {
            values[i] = load_past_l1(at + source + i * stride);
            if (HasTerms)
                added[i] = load_past_l1(at + terms + i * stride);
        }
        EACH(i, Packs) {
            EACH(j, 4)
                values[i].words[j] += HasTerms ? added[i].words[j] : 1;
            store(at + target + i * stride, values[i]);
        }
    }
};

/* The first two arrays swap in the odd passes. */
template <bool HasTerms> DEVICE void move(const tim_gpu_launch &launch)
{
    address array = (address) launch.threads * launch.rounds * TIM_GPU_PACK;
    address first = pack_at(launch, own_thread(launch));
#pragma unroll 1
    for (unsigned pass = 0; pass < launch.passes; pass++) {
        address target = (launch.earlier_passes + pass) % 2 ? array : 0;
        storing<HasTerms> loop = { target, array - target, 2 * array };
        make_pass(launch, first, loop);
    }
}

KERNEL tim_copy(tim_gpu_launch launch)
{
    move<false>(launch);
}

KERNEL tim_triad(tim_gpu_launch launch)
{
    move<true>(launch);
}

/* What a pack holds at first, and for the reals also after each has gained so much. */
DEVICE pack expected_pack(unsigned kernel, unsigned index, unsigned gain)
{
    pack_of<unsigned> words;
    pack_of<float> singles;
    pack_of<double> doubles;
    unsigned real = index % (TIM_GPU_FIRST_REALS - 4) + gain;
    EACH(i, 4) {
        unsigned high = 1 + (real + i) % HALF_PERIOD, low = 1 + (real + i + 4) % HALF_PERIOD;
        words.items[i] =
            kernel == TIM_GPU_fp16 ? high << 16 | low : (4 * index + i + 1) * 0x9e3779b1;
        singles.items[i] = (float) (real + i);
    }
    EACH(i, 2)
        doubles.items[i] = real + i;
    return kernel == TIM_GPU_fp32   ? bits_as<pack>(singles)
           : kernel == TIM_GPU_fp64 ? bits_as<pack>(doubles)
                                    : bits_as<pack>(words);
}

DEVICE unsigned lanes_of(const tim_gpu_launch &launch)
{
    return launch.kernel == TIM_GPU_load_l1 ? TIM_GPU_L1_LANES : launch.threads;
}

KERNEL tim_fill(tim_gpu_launch launch)
{
    unsigned packs = launch.arrays * launch.rounds * lanes_of(launch);
#pragma unroll 1
    for (unsigned index = own_thread(launch); index < packs; index += launch.threads)
        store(pack_at(launch, index), expected_pack(launch.kernel, index, 0));
    own_sum(launch) = 0;
    if (own_thread(launch) == 0)
        *(unsigned *) launch.tally = 0;
}

KERNEL tim_check(tim_gpu_launch launch)
{
    unsigned kernel = launch.kernel, passes = launch.earlier_passes, lanes = lanes_of(launch);
    unsigned array = launch.rounds * lanes, gain = passes * (launch.steps ? launch.steps : 1);
    bool only_loads = kernel == TIM_GPU_load_l1 || kernel == TIM_GPU_load;
    /* What was stored last has gained a term in each pass, whichever array it began in. */
    unsigned source = launch.arrays > 1 ? array : 0, last = passes % 2 ? 0 : source;
    unsigned sum = 0, wrong = 0;
#pragma unroll 1
    for (unsigned index = own_thread(launch) % lanes; index < array; index += lanes) {
        pack expected = expected_pack(kernel, source + index, gain);
        if (only_loads) {
            sum += passes * add_up(expected);
            continue;
        }
        pack found = load(pack_at(launch, last + index));
        pack terms = expected_pack(TIM_GPU_triad, 2 * array + index, 0);
        EACH(i, 4) {
            unsigned term = kernel == TIM_GPU_triad ? terms.words[i] : kernel == TIM_GPU_copy;
            wrong |= found.words[i] ^ (expected.words[i] + passes * term);
        }
    }
    if (!wrong && sum == own_sum(launch))
        count_one((unsigned *) launch.tally);
}
