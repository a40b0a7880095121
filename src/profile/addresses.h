/* The labels of a profile that stand for places in the code, and the names that they are given. */
#ifndef TIM_PROFILE_ADDRESSES_H
#define TIM_PROFILE_ADDRESSES_H

#include "profile/scan.h"

struct tim_code_file {
    const struct tim_module_record *record; /* checked */
    uint64_t identity;                      /* equal in all processes that loaded the same file */
    bool is_c_library;
    const char *problem; /* why a search for names failed, to follow the path; or NULL */
    const struct tim_source_frame *stand_in; /* for all of its addresses that have no name */
};

struct tim_source_frame {
    const struct tim_label *function;
    const struct tim_label *file; /* NULL if unknown */
    uint32_t line;
};

struct tim_address {
    struct tim_code_file *file; /* NULL for generated code */
    uint64_t offset;
    uint32_t flags; /* enum tim_address_flag */
    /* The function and then those inlined into it; at least one. */
    uint32_t frame_count;
    const struct tim_source_frame *frames;
    bool lacks_name; /* the frame is its file's stand-in */
    bool is_stored;  /* its names came from the profile */
};

/* By label id; NULL for a label that is only text. */
struct tim_address *tim_process_address(const struct tim_process *process, uint32_t label);
/* Ids are below this, which is 0 if the process has no addresses. */
uint32_t tim_process_address_limit(const struct tim_process *process);

/* A label of the profile, with its number. NULL without memory. */
struct tim_label *tim_profile_label(struct tim_profile *profile, const char *text);

/* For tim_image_read, once the labels are in. Returns as that does. */
int tim_addresses_read(struct tim_profile *profile, struct tim_image *image,
                       const struct tim_scan *start, const char **damage);

/* Replaces the process's file with one that also has the names given since it was read, if there
 * are any. Nothing else may be writing it. Returns 0 or a negative errno value, which is -ESTALE if
 * the path no longer leads to that file and -EPERM if the file is not ours alone to replace. */
int tim_addresses_store(const struct tim_process *process);

#endif
