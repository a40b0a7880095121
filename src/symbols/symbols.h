/* Names for the addresses in a profile, from the files that its processes had loaded. This folder
 * is not part of libtimemory, so it may use malloc and other libraries. */
#ifndef TIM_SYMBOLS_SYMBOLS_H
#define TIM_SYMBOLS_SYMBOLS_H

#include "profile/addresses.h"

/* Names every address that lacks a name, reading each file once for all processes. Where it cannot,
 * the address's file gets a `problem`. Writes nothing. */
void tim_symbols_resolve(struct tim_profile *profile);

#endif
