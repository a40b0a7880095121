/* The records of an image that holds the merged rows of many processes, in place of their nodes. */
#ifndef TIM_PROFILE_SUMMARY_FORMAT_H
#define TIM_PROFILE_SUMMARY_FORMAT_H

#include "profile/format.h"

#define TIM_OFF_REASON_BITS 8

struct tim_summary_record {
    uint32_t tag;
    uint32_t processes;
    int64_t overhead_ns;
    int64_t worst_thread_overhead_ns;
    int64_t busy_ns;
};

enum tim_summary_row_flag {
    TIM_SUMMARY_IS_REGION = 1 << 0,
    TIM_SUMMARY_HOLDS_FREES = 1 << 1,
};

/* One value of one row, over the ranks that measured it. */
struct tim_imbalance {
    uint32_t ranks;
    int32_t slowest_rank; /* the one with `max` */
    double min;
    double sum;
    double max;
};

/* See struct tim_column_total. The last two are only in the first column of a value. */
struct tim_summary_column {
    uint64_t laps;
    double sum;
    uint64_t exact_sum;
    double min;
    double max;
    double deviations;
    double children;
    double slowest;
    struct tim_imbalance imbalance;
};

struct tim_summary_bucket {
    uint32_t column;
    int32_t key;
    uint64_t laps;
};

/* The columns of its component follow, and then buckets to the record's end. */
struct tim_summary_row_record {
    uint32_t tag;
    uint32_t component;
    uint32_t parent; /* an earlier one of these records, counted from 1; 0 at the top */
    uint32_t label;
    uint32_t flags;
    uint32_t open;
    uint32_t threads;
    uint32_t unused;
    double open_ns;
    struct tim_summary_column columns[];
};

#endif
