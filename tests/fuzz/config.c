/* A config file in any format, and the placeholders in the paths that it sets. */
#include <errno.h>

#include "fuzz.h"
#include "settings/config.h"
#include "settings/paths.h"
#include "settings/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = size && *data == '{' ? "in.json" : size && *data == '<' ? "in.xml" : "in";
    write_input(name, data, size);
    int result = tim_config_add_file(name);
    REQUIRE(result == 0 || result == -EINVAL);
    char path[PATH_MAX];
    REQUIRE(tim_output_folder(path) < 0 || path[0]);
    REQUIRE(tim_output_prefix(path) < 0 || strlen(path) < sizeof path);
    for (int setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        REQUIRE(tim_setting_text(setting));
        tim_setting_assign(setting, TIM_FROM_ADDED_FILE, NULL);
    }
    return 0;
}
