#include "base/md5.h"

/* The whole part of 2^32 |sin(step + 1)|. */
static const uint32_t sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void mix_block(struct tim_md5 *md5)
{
    static const uint8_t rotations[4][4] = {
        { 7, 12, 17, 22 }, { 5, 9, 14, 20 }, { 4, 11, 16, 23 }, { 6, 10, 15, 21 }
    };

    uint32_t a = md5->state[0];
    uint32_t b = md5->state[1];
    uint32_t c = md5->state[2];
    uint32_t d = md5->state[3];
    for (unsigned step = 0; step < 64; step++) {
        const uint32_t mixes[] = { (b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d,
                                   c ^ (b | ~d) };
        const unsigned words[] = { step, 5 * step + 1, 3 * step + 5, 7 * step };
        unsigned round = step / 16;
        uint32_t sum = a + mixes[round] + sines[step] + md5->block[words[round] % 16];
        unsigned rotation = rotations[round][step % 4];
        a = d;
        d = c;
        c = b;
        b += sum << rotation | sum >> (32 - rotation);
    }
    md5->state[0] += a;
    md5->state[1] += b;
    md5->state[2] += c;
    md5->state[3] += d;
}

/* Words are little-endian: each byte enters at the top and moves down. */
static void add_byte(struct tim_md5 *md5, uint8_t byte)
{
    uint32_t *word = &md5->block[md5->size / 4 % 16];
    *word = *word >> 8 | (uint32_t) byte << 24;
    if (++md5->size % 64 == 0)
        mix_block(md5);
}

void tim_md5_start(struct tim_md5 *md5)
{
    *md5 = (struct tim_md5){ .state = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 } };
}

void tim_md5_add(struct tim_md5 *md5, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        add_byte(md5, (uint8_t) bytes[i]);
}

void tim_md5_finish(struct tim_md5 *md5, char text[TIM_MD5_TEXT_SIZE])
{
    uint64_t bits = md5->size * 8;
    add_byte(md5, 0x80);
    while (md5->size % 64 != 56)
        add_byte(md5, 0);
    for (int shift = 0; shift < 64; shift += 8)
        add_byte(md5, (uint8_t) (bits >> shift));
    for (unsigned digit = 0; digit < 32; digit++)
        text[digit] = "0123456789abcdef"[md5->state[digit / 8] >> (digit % 8 ^ 1) * 4 & 15];
    text[32] = '\0';
}
