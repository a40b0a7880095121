/* Pointing one object's imports to stubs. The caller holds tim_lock, inside dl_iterate_phdr. */
#ifndef TIM_INTERCEPT_PATCH_H
#define TIM_INTERCEPT_PATCH_H

#include "os/elf.h"

/* The global offset table. */
void tim_patch_imports(const struct tim_elf *object);
/* Function pointers in initialized data. After the imports of all objects, since a pointer is
 * replaced if an import of the same function was. */
void tim_patch_data(const struct tim_elf *object);
/* The program's copies of libraries' variables. They have no relocations of their own, so this
 * comes after the data of all objects, and replaces what was replaced there. */
void tim_patch_copies(const struct tim_elf *object);
/* What the program is to see as the address of a function that it has looked up by name. */
void *tim_patch_address(const char *symbol, void *function);

#endif
