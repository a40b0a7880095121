/* MD5 (RFC 1321), which 3.3's path placeholders are defined by. Short texts only: it is slow. */
#ifndef TIM_BASE_MD5_H
#define TIM_BASE_MD5_H

#include <stddef.h>
#include <stdint.h>

#define TIM_MD5_TEXT_SIZE 33

struct tim_md5 {
    uint32_t state[4];
    uint32_t block[16];
    uint64_t size;
};

void tim_md5_start(struct tim_md5 *md5);
void tim_md5_add(struct tim_md5 *md5, const char *bytes, size_t size);
/* The digest in lower-case hexadecimal, terminated. */
void tim_md5_finish(struct tim_md5 *md5, char text[TIM_MD5_TEXT_SIZE]);

#endif
