/* `timemory ert`, also called timemory-ert: measures the roofs of this machine. */
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "build_options.h"
#include "cli/ert_options.h"
#include "cli/output.h"
#include "cli/subcommand.h"
#include "settings/paths.h"
#include "settings/settings.h"

static bool has_sizes_in_order(const struct tim_ert_choice *choice, const char *hint)
{
    const struct tim_ert_request *request = &choice->request;
    if (!choice->is_on || !request->most_bytes || request->least_bytes <= request->most_bytes)
        return true;
    tim_inform("the smallest working set is above the largest%s", hint);
    return false;
}

/* Settles `is_on` of both. Only a GPU that is wanted for certain, and alone, has to be there. */
static bool choose_devices(struct tim_ert_command *command)
{
    struct tim_ert_choice *cpu = &command->cpu, *gpu = &command->gpu;
    bool is_gpu_demanded = gpu->is_on || (cpu->is_named && !cpu->is_on);
    if (!cpu->is_named)
        cpu->is_on = cpu->has_option || (command->threads.count && !gpu->is_on);
    if (!gpu->is_named)
        gpu->is_on = gpu->has_option || !cpu->is_on;
    gpu->is_on &= command->gpus > 0;
    if (!has_sizes_in_order(gpu, " for the GPU"))
        return false;
    if (gpu->is_on) {
        unsigned found = tim_ert_count_gpus(is_gpu_demanded || gpu->has_option);
        if (found && found < command->gpus) {
            tim_inform("measuring %u instead of %.0f GPUs: there are no more", found,
                       command->gpus);
            command->gpus = found;
        }
        gpu->is_on = found;
    }
    cpu->is_on |= !gpu->is_on && !is_gpu_demanded;
    if (!cpu->is_on && !gpu->is_on) {
        tim_inform("there is nothing to measure without --cpu");
        return false;
    }
    return has_sizes_in_order(cpu, "; --cpu-min-size is in bytes, and --cpu-max-size in KB");
}

/* The options override the settings, and the general ones were taken for the processors. */
static void complete_gpu_request(struct tim_ert_command *command)
{
    struct tim_ert_request *request = &command->gpu.request;
    request->seconds = command->cpu.request.seconds;
    request->sweeps = command->cpu.request.sweeps;
    if (command->gpu_threads.count)
        request->gpu.threads = command->gpu_threads;
    else if (command->threads.count && !command->cpu.is_on)
        request->gpu.threads = command->threads;
    if (command->streams.count)
        request->gpu.streams = command->streams;
    if (command->block_sizes.count)
        request->gpu.block_sizes = command->block_sizes;
}

/* Counts that come to the same are measured once. */
static struct tim_ert_counts choose_thread_counts(const struct tim_ert_command *command)
{
    struct tim_ert_counts asked =
        command->cpu_threads.count ? command->cpu_threads : command->threads;
    if (!asked.count)
        asked = command->cpu.request.threads
                    ? (struct tim_ert_counts){ { command->cpu.request.threads }, 1 }
                    : (struct tim_ert_counts){ { 1, 0 }, 2 };
    struct tim_ert_counts chosen = { 0 };
    for (size_t i = 0; i < asked.count; i++) {
        unsigned threads = tim_ert_cpu_threads(asked.items[i]);
        if (threads < asked.items[i])
            tim_inform("measuring %u instead of %u threads: no more can run at once here", threads,
                       asked.items[i]);
        size_t same = 0;
        while (same < chosen.count && chosen.items[same] != threads)
            same++;
        if (same == chosen.count)
            chosen.items[chosen.count++] = threads;
    }
    return chosen;
}

static bool find_output(const char *name, char path[PATH_MAX])
{
    char folder[PATH_MAX] = TIM_ERT_PROGRAM "-output";
    const char *dot = strrchr(name, '.');
    const char *suffix = dot && strcmp(dot, ".json") == 0 ? "" : ".json";
    int length = PATH_MAX;
    if (strchr(name, '/') || strcmp(name, "-") == 0)
        length = snprintf(path, PATH_MAX, "%s", name);
    else if (!*tim_setting_text(TIM_SETTING_OUTPUT_PATH) ||
             tim_setting_origin(TIM_SETTING_OUTPUT_PATH) == TIM_FROM_DEFAULT ||
             tim_output_folder(folder) == 0)
        length = snprintf(path, PATH_MAX, "%s/%s%s", folder, name, suffix);
    if (length >= PATH_MAX)
        tim_inform("the path of the output is too long");
    return length < PATH_MAX;
}

static bool print_summary(const struct tim_ert_peaks *peaks)
{
    struct tim_output output;
    if (!tim_output_open(&output, NULL))
        return false;
    tim_ert_write_summary(&output.emitter, peaks);
    tim_emit_char(&output.emitter, '\n');
    return tim_output_close(&output, 0);
}

static bool write_results(const char *path, const struct tim_ert_result *results, size_t count)
{
    struct tim_output output;
    if (!tim_output_open(&output, path))
        return false;
    tim_ert_write_json(&output.emitter, results, count);
    return tim_output_close(&output, 0);
}

struct results {
    struct tim_ert_result items[2 * TIM_ERT_MOST_COUNTS];
    size_t count;
    bool has_summary;
};

static bool add_result(struct results *results, const struct tim_ert_request *request,
                       int iterations)
{
    struct tim_ert_result *result = &results->items[results->count];
    for (int i = 0; i < iterations; i++) {
        if (!tim_ert_measure(request, result)) {
            tim_ert_result_free(result);
            return false;
        }
    }
    results->count++;
    return !results->has_summary || print_summary(&result->peaks);
}

/* What was measured before a failure is written all the same. */
static bool measure(struct tim_ert_command *command, const char *path)
{
    struct results results = { .has_summary = strcmp(path, "-") != 0 };
    struct tim_ert_request *cpu = &command->cpu.request, *gpu = &command->gpu.request;
    struct tim_ert_counts counts = { 0 };
    if (command->cpu.is_on)
        counts = choose_thread_counts(command);
    bool is_done = true;
    for (size_t i = 0; is_done && i < counts.count; i++) {
        cpu->threads = counts.items[i];
        is_done = add_result(&results, cpu, (int) command->iterations);
    }
    complete_gpu_request(command);
    for (; is_done && command->gpu.is_on && gpu->gpu.index < command->gpus; gpu->gpu.index++)
        is_done = add_result(&results, gpu, (int) command->iterations);
    bool is_written = results.count && write_results(path, results.items, results.count);
    if (is_written && results.has_summary)
        tim_inform("wrote %s", path);
    for (size_t i = 0; i < results.count; i++)
        tim_ert_result_free(&results.items[i]);
    return is_done && is_written;
}

static int run(int argc, char **argv)
{
    struct tim_ert_command command;
    int status = tim_ert_read_options(&command, argc, argv);
    if (status >= 0)
        return status;
    if (!choose_devices(&command))
        return TIM_EXIT_TROUBLE;
    char path[PATH_MAX];
    return find_output(command.output, path) && measure(&command, path) ? 0 : TIM_EXIT_TROUBLE;
}

const struct tim_subcommand tim_subcommand_ert = {
    .name = "ert",
    .program = TIM_ERT_PROGRAM,
    .summary = "Measure this machine's peak FLOP rates and bandwidths",
    .absence = TIM_BUILD_ERT_REASON,
    .run = run,
};
