/* Arithmetic on a value's numbers, whichever type they have. */
#ifndef TIM_BASE_MERGE_RULE_H
#define TIM_BASE_MERGE_RULE_H

#include <string.h>
#include <timemory/unstable.h>

/* A flag for our own components, stored in profiles: the laps are events below the regions
 * (record/charge.h), and each row includes those of all rows below it. */
#define TIM_SUMS_UPWARDS (1U << 30)
/* In its place, for rows that were imported with their sums. */
#define TIM_WAS_SUMMED_UPWARDS (1U << 25)

/* Whether reports tell its values apart by name. */
static inline bool tim_lists_values(const struct timemory_component *component)
{
    return component->value_count > 1 || component->flags & TIMEMORY_CHOSEN_VALUES;
}

/* 3.3's tables line a name up with a space, as in " stop peak rss". This is without. */
static inline const char *tim_value_name(const struct timemory_value *value)
{
    return value->name + strspn(value->name, " ");
}

static inline uint32_t tim_type_of(const struct timemory_value *value)
{
    return value->rule == TIMEMORY_RULE_RATIO ? (uint32_t) TIMEMORY_TYPE_REAL : value->type;
}

/* Such a component's ratios are weighted means, whose two sums are real and nothing that was read.
 */
static inline bool tim_weighs_laps(const struct timemory_component *component)
{
    return component->flags & (TIM_SUMS_UPWARDS | TIM_WAS_SUMMED_UPWARDS);
}

/* Whether its totals are whole numbers. */
static inline bool tim_has_whole_total(const struct timemory_value *value)
{
    return tim_type_of(value) != TIMEMORY_TYPE_REAL && value->merge != TIMEMORY_MERGE_MEAN;
}

static inline double tim_number_to_real(uint32_t type, union timemory_number number)
{
    return type == TIMEMORY_TYPE_REAL       ? number.real
           : type == TIMEMORY_TYPE_UNSIGNED ? (double) (uint64_t) number.integer
                                            : (double) number.integer;
}

/* To the nearest number that the type has. */
static inline union timemory_number tim_number_from_real(uint32_t type, double real)
{
    if (type == TIMEMORY_TYPE_REAL)
        return (union timemory_number){ .real = real };
    if (type == TIMEMORY_TYPE_UNSIGNED)
        return (union timemory_number){ (int64_t) (real >= 0x1p64 ? UINT64_MAX
                                                   : real > 0     ? (uint64_t) (real + 0.5)
                                                                  : 0) };
    return (union timemory_number){ real >= 0x1p63   ? INT64_MAX
                                    : real > -0x1p63 ? (int64_t) (real + (real < 0 ? -0.5 : 0.5))
                                                     : INT64_MIN };
}

/* For every enum timemory_merge but the mean. */
static inline union timemory_number tim_merge_numbers(uint32_t type, uint32_t rule,
                                                      union timemory_number kept,
                                                      union timemory_number added)
{
    if (rule == TIMEMORY_MERGE_SUM && type == TIMEMORY_TYPE_REAL)
        return (union timemory_number){ .real = kept.real + added.real };
    if (rule == TIMEMORY_MERGE_SUM)
        return (union timemory_number){ (int64_t) ((uint64_t) kept.integer +
                                                   (uint64_t) added.integer) };
    bool larger = type == TIMEMORY_TYPE_REAL ? added.real > kept.real
                  : type == TIMEMORY_TYPE_UNSIGNED
                      ? (uint64_t) added.integer > (uint64_t) kept.integer
                      : added.integer > kept.integer;
    return rule == (larger ? TIMEMORY_MERGE_MIN : TIMEMORY_MERGE_MAX) ? kept : added;
}

#endif
