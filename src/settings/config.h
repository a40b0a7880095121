/* Config files. Not under tim_lock: reading one may warn and load a library. */
#ifndef TIM_SETTINGS_CONFIG_H
#define TIM_SETTINGS_CONFIG_H

/* Reads the files of CONFIG_FILE in place of those read before, if that list or SUPPRESS_CONFIG has
 * changed. */
void tim_config_follow_list(void);

/* Read further files, which override those. Return 0, or a negative errno value after a warning. */
int tim_config_add_file(const char *path);
int tim_config_add_list(const char *list);

#endif
