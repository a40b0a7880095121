/* Writes and reads a picture in two formats, with the codecs of the package libstb-dev. */
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_LINEAR
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#define SIDE 64

int main(void)
{
    static unsigned char pixels[SIDE * SIDE * 3];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (unsigned char) (i * i / 97);
    stbi_write_png("picture.png", SIDE, SIDE, 3, pixels, 0);
    stbi_write_jpg("picture.jpg", SIDE, SIDE, 3, pixels, 80);
    for (int i = 0; i < 2; i++) {
        int width, height, channels;
        unsigned char *read =
            stbi_load(i ? "picture.png" : "picture.jpg", &width, &height, &channels, 3);
        printf("%d %d %d\n", width, height, read[1000]);
        stbi_image_free(read);
    }
    return 0;
}
