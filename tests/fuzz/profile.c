/* A .tim file, or a JSON or XML file of 3.3, through the command: reading, merging, every format.
 */
#include <getopt.h>
#include <jansson.h>

#include "cli/subcommand.h"
#include "fuzz.h"
#include "profile/format.h"

extern const struct tim_subcommand tim_subcommand_report, tim_subcommand_diff;

/* IN stands for the input. */
static const char *const commands[] = {
    "report IN -o out",
    "report IN -o out --component all --by thread --color always",
    "report IN -o out --flat --sort p99",
    "report IN -o out --callers --min-percent 1",
    "report IN -o out --lines",
    "report IN -o out --scaling",
    "report IN -o out --under step --by rank",
    "report IN -o out --from 0.01 --to 0.2",
    "report IN -o out --format markdown --match e --depth 2",
    "report IN -o out --format csv --component all",
    "report IN -o out --format folded",
    "report IN -o out --format html",
    "report IN -o out --format pprof",
    "report IN -o out --format perfetto",
    "report IN -o out --format xml",
    "report IN -o out --format cdash",
    "report IN -o out --format files --write-files=files",
    "report IN -o out.json --format json",
    "report IN -o out.json --format json --by process",
    "report IN other.tim -o out.json --format json",
    "report IN -o out.json --format chrome",
    "report IN -o out.json --format hatchet",
    "diff other.tim IN -o out --all",
    "diff IN other.tim -o out --format svg",
    "diff IN IN -o out.json --format json",
};

static void check_json(void)
{
    json_error_t error;
    json_t *document = json_load_file("out.json", JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    REQUIRE(document || json_error_code(&error) == json_error_stack_overflow);
    json_decref(document);
}

static void run_command(const char *command, char *input)
{
    char line[100], *words[16] = { 0 }, *rest = line;
    int count = 0;
    snprintf(line, sizeof line, "%s", command);
    for (char *word; (word = strsep(&rest, " "));)
        words[count++] = strcmp(word, "IN") == 0 ? input : word;
    const struct tim_subcommand *subcommand =
        *command == 'r' ? &tim_subcommand_report : &tim_subcommand_diff;
    remove("out");
    remove("out.json");
    optind = 0;
    int status = subcommand->run(count, words);
    REQUIRE(status >= 0 && status <= 3);
    if (status != TIM_EXIT_TROUBLE && strstr(command, "out.json"))
        check_json();
}

/* A checksum would refuse nearly every mutation. A merged file has one for each rank. */
static void drop_checksums(uint8_t *data, size_t size)
{
    for (size_t at = 0; at + sizeof(struct tim_file_header) <= size; at += 8)
        if (memcmp(data + at, TIM_MAGIC, 8) == 0)
            memset(data + at + offsetof(struct tim_file_header, checksum), 0, sizeof(uint64_t));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *input = size && *data == '{' ? "in.json" : size && *data == '<' ? "in.xml" : "in.tim";
    uint8_t *copy = malloc(size + 1);
    REQUIRE(copy);
    drop_checksums(memcpy(copy, data, size), size);
    write_input(input, copy, size);
    free(copy);
    size_t count = sizeof commands / sizeof *commands;
#ifdef WITH_LIBFUZZER
    run_command(commands[tim_hash_text((const char *) data, size) % count], input);
#else
    for (size_t i = 0; i < count; i++)
        run_command(commands[i], input);
#endif
    return 0;
}
