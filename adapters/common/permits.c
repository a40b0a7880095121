#include "permits.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include <timemory/timemory.h>

#define SEPARATORS ",; \t\r\n"

static bool is_listed(const char *list, const char *name)
{
    char pattern[64];
    while (*(list += strspn(list, SEPARATORS))) {
        int length = (int) strcspn(list, SEPARATORS);
        snprintf(pattern, sizeof pattern, "%.*s", length, list);
        if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
            return true;
        list += length;
    }
    return false;
}

bool tim_is_permitted(const char *name, const char *permit_setting, const char *reject_setting)
{
    const char *permitted = timemory_setting_get(permit_setting);
    return (!permitted[strspn(permitted, SEPARATORS)] || is_listed(permitted, name)) &&
           !is_listed(timemory_setting_get(reject_setting), name);
}
