/* The environment in UTF-8. The C runtime's own copy is in a code page that lacks most letters. */
#include <wchar.h>

#include "os/pages.h"
#include "os/windows/win32.h"

#define LONGEST_ENTRY 32768

/* One allocation, which is never freed: callers keep pointers into it. */
struct snapshot {
    size_t length; /* of `wide`, with all terminators */
    const wchar_t *wide;
    char *entries[];
};

static struct snapshot *convert(const wchar_t *wide, size_t length, size_t count)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, (int) length, NULL, 0, NULL, NULL);
    struct snapshot *snapshot = tim_pages_allocate(sizeof *snapshot + (count + 1) * sizeof(char *) +
                                                   length * sizeof *wide + (size_t) size);
    if (!snapshot)
        return NULL;
    snapshot->length = length;
    snapshot->wide = wmemcpy((wchar_t *) &snapshot->entries[count + 1], wide, length);
    char *text = (char *) (snapshot->wide + length);
    WideCharToMultiByte(CP_UTF8, 0, wide, (int) length, text, size, NULL, NULL);
    for (size_t i = 0; i < count; i++, text += strlen(text) + 1) {
        snapshot->entries[i] = text;
        /* Names have no case here, and ours are looked up in capitals. */
        for (; *text && *text != '='; text++)
            if (*text >= 'a' && *text <= 'z')
                *text = (char) (*text - 'a' + 'A');
    }
    return snapshot;
}

char **tim_windows_environment(void)
{
    static struct snapshot *latest;

    TIM_KEEP_LAST_ERROR;
    struct snapshot *snapshot = TIM_ACQUIRE(latest);
    /* A thread that was ended may hold the system's lock on it. */
    wchar_t *wide = snapshot && tim_windows_is_exiting() ? NULL : GetEnvironmentStringsW();
    if (wide) {
        size_t length = 0, count = 0;
        for (; wide[length]; count++)
            length += wcslen(wide + length) + 1;
        if (!snapshot || snapshot->length != length || wmemcmp(snapshot->wide, wide, length) != 0)
            TIM_PUBLISH(latest, snapshot = convert(wide, length, count));
        FreeEnvironmentStringsW(wide);
    }
    return snapshot ? snapshot->entries : NULL;
}

static bool is_entry_for(const char *entry, const char *name)
{
    for (; *name; name++, entry++)
        if (*entry != (*name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name))
            return false;
    return *entry == '=';
}

char *getenv(const char *name)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (is_entry_for(*entry, name))
            return *entry + strlen(name) + 1;
    return NULL;
}

int setenv(const char *name, const char *value, int overwrite)
{
    TIM_KEEP_LAST_ERROR;
    if (!*name || strchr(name, '='))
        return -1;
    if (!overwrite && getenv(name))
        return 0;
    wchar_t *entry = tim_pages_allocate(LONGEST_ENTRY * sizeof *entry);
    int result = -1;
    if (entry && tim_windows_widen(entry, LONGEST_ENTRY - 2, name)) {
        size_t length = wcslen(entry);
        entry[length++] = L'=';
        /* This changes the system's copy too. */
        if (tim_windows_widen(entry + length, (int) (LONGEST_ENTRY - length), value))
            result = _wputenv(entry);
    }
    tim_pages_free(entry, LONGEST_ENTRY * sizeof *entry);
    return result;
}
