/* A list of components, as a user types it. */
#include "components/registry.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = strndup((const char *) data, size);
    REQUIRE(list);
    struct tim_selection typed = tim_components_parse(list);
    for (int n = tim_selection_next(&typed, 0); n >= 0; n = tim_selection_next(&typed, n + 1))
        REQUIRE(n == TIM_UNKNOWN_COMPONENT || tim_component_at(n));

    /* The registry looks for a near name only for its first few unknown ones. */
    const char *rest = list;
    struct tim_suggestion suggestion = { .typed = { "", 0 } };
    tim_word_next(&rest, &suggestion.typed);
    for (struct tim_word word; tim_word_next(&rest, &word);)
        tim_suggestion_offer(&suggestion, word);

    for (char *letter = list; *letter; letter++)
        *letter = (char) (*letter == ',' ? ' ' : tim_upper(*letter));
    struct tim_selection respelt = tim_components_parse(list);
    REQUIRE(memcmp(&typed, &respelt, sizeof typed) == 0);
    free(list);
    return 0;
}
