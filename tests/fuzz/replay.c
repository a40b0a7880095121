/* Gives a fuzz target the files that are named, without libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
        size_t size = (size_t) ftell(file);
        uint8_t *data = malloc(size);
        rewind(file);
        REQUIRE(data && fread(data, 1, size, file) == size && fclose(file) == 0);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    printf("replayed %d\n", argc - 1);
    return 0;
}
