#ifndef TESTS_CALLEE_H
#define TESTS_CALLEE_H

#ifdef __cplusplus
extern "C" {
#endif

int lib_outer(int (*function)(int), int value);
int lib_inner(int (*function)(int), int value);
int lib_jump(int (*function)(int), int value);
int lib_leaf(int value);
int lib_even(int value);
int lib_odd(int value);

#ifdef __cplusplus
}
#endif

#endif
