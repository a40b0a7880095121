/* A library with every kind of symbol. */
#ifndef TESTS_PROVIDER_H
#define TESTS_PROVIDER_H

typedef int (*operation)(int);

int lib_next(int value);
int lib_in_tables(int value);
int lib_indirect(int value);
int lib_versioned(int value);
int lib_calls_next(int times);
operation lib_address_of_next(void);
int lib_recognizes(operation function);

extern int lib_variable;
extern __thread int lib_thread_variable;
extern operation lib_table[2];
extern const operation lib_constant_table[2];

#endif
