/* Finds the config files, and gives each to the reader of its format. */
#include "settings/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/pages.h"
#include "os/process.h"
#include "os/system.h"
#include "settings/config_reader.h"

#define LARGEST_FILE (1 << 20)
#define UTF8_MARK "\xef\xbb\xbf"

static bool name_has(const char *path, const char *extension)
{
    struct tim_word wanted = tim_word_of(extension);
    for (const char *at = tim_path_leaf(path); (at = strchr(at, '.')); at++)
        if (strlen(at) >= strlen(extension) &&
            tim_word_equals((struct tim_word){ at, wanted.length }, wanted))
            return true;
    return false;
}

static void read_contents(struct tim_config_reader *reader, char *contents, size_t size)
{
    if (size > LARGEST_FILE) {
        tim_config_error(reader, "a config file may have 1 MiB at most");
        return;
    }
    if (strlen(contents) < size) {
        tim_config_error(reader, "it has zero bytes, as UTF-16 does; save it as UTF-8 text");
        return;
    }
    if (strncmp(contents, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        contents += strlen(UTF8_MARK);
    if (name_has(reader->path, ".json"))
        tim_config_read_json(reader, contents);
    else if (name_has(reader->path, ".xml"))
        tim_config_read_xml(reader, contents);
    else
        tim_config_read_text(reader, contents);
}

static void read_file(struct tim_config_reader *reader, const char *path, bool may_be_absent)
{
    /* Opening a pipe would wait for a writer. */
    int fd = tim_file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0 && may_be_absent && (fd == -ENOENT || !tim_file_exists(path)))
        return;
    char *contents = fd < 0 ? NULL : tim_pages_allocate(LARGEST_FILE + 2);
    ssize_t size = fd < 0 ? fd : -ENOMEM;
    if (contents)
        size = tim_file_read_at(fd, contents, LARGEST_FILE + 1, 0);
    if (fd >= 0)
        tim_file_close(fd);

    reader->path = path;
    reader->line = 0;
    if (size >= 0 && contents) {
        read_contents(reader, contents, (size_t) size);
    } else {
        tim_config_error(reader, "cannot read this config file: %s",
                         size == -ESPIPE ? "it is a pipe" : tim_error_text((int) size));
        reader->result = (int) size;
    }
    reader->path = NULL;
    if (contents)
        tim_pages_free(contents, LARGEST_FILE + 2);
}

static bool is_default(const char *path, const char *home)
{
    if (strncmp(path, home, strlen(home)) != 0)
        return false;
    const char *list = tim_setting_describe(TIM_SETTING_CONFIG_FILE)->initial.text;
    for (struct tim_word usual; tim_item_next(&list, TIM_PATH_LIST_SEPARATORS, &usual);)
        if (tim_word_equals(tim_word_of(path + strlen(home)),
                            (struct tim_word){ usual.text + 1, usual.length - 1 }))
            return true;
    return false;
}

static void read_list(struct tim_config_reader *reader, const char *list)
{
    const char *home = getenv("HOME");
    bool has_home = home && home[0];
    home = has_home ? home : "~";
    for (struct tim_word item; tim_item_next(&list, TIM_PATH_LIST_SEPARATORS, &item);) {
        int tilde = strncmp(item.text, "~/", 2) == 0;
        char path[PATH_MAX + 1]; /* what is cut stays too long to open */
        snprintf(path, sizeof path, "%s%.*s", tilde ? home : "", item.length - tilde,
                 item.text + tilde);
        bool usual = is_default(path, home);
        if (has_home || !usual)
            read_file(reader, path, usual);
    }
}

static int finish(struct tim_config_reader *reader, bool export)
{
    for (size_t i = 0; export && i < reader->exports.count; i++) {
        const struct tim_label *variable = reader->exports.items[i];
        setenv(variable->text, (const char *) (uintptr_t) variable->note, 0);
    }
    TIM_ARRAY_FREE(reader->exports);
    tim_labels_free(&reader->values);
    tim_batch_free(&reader->batch);
    return reader->result;
}

void tim_config_follow_list(void)
{
    static const char *followed = "";

    const char *list = tim_setting_text(TIM_SETTING_CONFIG_FILE);
    if (tim_setting_flag(TIM_SETTING_SUPPRESS_CONFIG) || tim_is_set_id())
        list = "";
    if (strcmp(list, TIM_ACQUIRE(followed)) == 0)
        return;
    int saved_errno = errno;
    struct tim_config_reader reader = { 0 };
    tim_hooks_suppressed++;
    read_list(&reader, list);
    tim_lock();
    bool is_first = strcmp(list, followed) != 0;
    if (is_first)
        tim_batch_replace(&reader.batch, TIM_FROM_LISTED_FILE);
    TIM_PUBLISH(followed, list);
    tim_unlock();
    finish(&reader, is_first);
    tim_hooks_suppressed--;
    errno = saved_errno;
}

static int add(const char *text, bool is_list)
{
    if (tim_is_set_id()) {
        tim_warn("%.400s: a set-uid program reads no config files", text);
        return -EPERM;
    }
    if (!tim_settings_were_read()) /* the file may refer to any setting */
        tim_settings_read_environment();
    int saved_errno = errno;
    struct tim_config_reader reader = { 0 };
    tim_hooks_suppressed++;
    if (is_list)
        read_list(&reader, text);
    else
        read_file(&reader, text, false);
    tim_batch_store(&reader.batch, TIM_FROM_ADDED_FILE);
    int result = finish(&reader, true);
    tim_hooks_suppressed--;
    errno = saved_errno;
    return result;
}

int tim_config_add_file(const char *path)
{
    return add(path, false);
}

int tim_config_add_list(const char *list)
{
    return add(list, true);
}
