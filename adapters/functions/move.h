/* Moves the first instructions of a function out of the way of a jump. */
#ifndef TIM_FUNCTIONS_MOVE_H
#define TIM_FUNCTIONS_MOVE_H

#include "object.h"

#define TIM_MOVED_SIZE 44

struct tim_instruction;

bool tim_can_move(const struct tim_instruction *instruction);
/* Writes code that does what the `span` bytes of `code` would do at `origin`, and then goes on
 * behind them. False if a distance does not fit. */
bool tim_move(const uint8_t *code, size_t span, uintptr_t origin, uint8_t moved[TIM_MOVED_SIZE]);

#endif
