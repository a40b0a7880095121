/* The rows that a component adds below its own during a lap. */
#ifndef TIM_RECORD_SECONDARY_H
#define TIM_RECORD_SECONDARY_H

#include "record/instance.h"
#include "record/thread.h"

/* As timemory_instance_secondary. */
struct tim_instance *tim_secondary_row(struct tim_instance *parent, const char *text);
/* Gives each row a lap below `node`, and frees it. With a NULL node it only frees them. */
void tim_secondary_flush(struct tim_thread *self, struct tim_instance *parent,
                         struct tim_node *node);

#endif
