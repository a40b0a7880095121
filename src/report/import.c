#include "report/import.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/file.h"
#include "profile/image_writer.h"
#include "profile/tree.h"
#include "report/import_row.h"

#define THE_SET 1
#define NO_ROWS "not a timemory profile, nor a flat or tree file of timemory 3.3"
#define DECORATION ">>> "

_Static_assert(sizeof((struct tim_profile *) 0)->problem == TIM_PROBLEM_SIZE, "it is shared");

struct importer {
    struct tim_profile *profile;
    struct tim_document document;
    struct tim_row_reader rows;
    struct tim_process process; /* what all of the file's have in common */
    bool has_workers;
    bool has_ranks;
    bool adds_up_threads;

    tim_bytes bytes;
    struct tim_image_writer image;
    size_t chunk; /* where the latest starts */
    uint32_t thread;
    uint32_t nodes;
    uint64_t elapsed_ns;
    TIM_ARRAY(uint32_t) path; /* the latest node at each depth */
};

static const void *member(const struct importer *importer, const void *node, const char *key)
{
    return tim_document_member(&importer->document, node, key);
}

static double number(const struct importer *importer, const void *node, const char *key)
{
    return tim_document_number(&importer->document, member(importer, node, key));
}

static void end_chunk(struct importer *importer)
{
    if (!importer->image.lacks_memory)
        *(struct tim_chunk *) (void *) (importer->bytes.items + importer->chunk) =
            (struct tim_chunk){ TIM_CHUNK_RECORDS, importer->thread,
                                importer->bytes.count - importer->chunk };
}

static void begin_chunk(struct importer *importer, uint32_t thread)
{
    importer->chunk = importer->bytes.count;
    importer->thread = thread;
    tim_image_append(&importer->image, sizeof(struct tim_chunk));
}

/* Returns the node's id, or 0 if the row is damaged or there is no memory. */
static uint32_t add_node(struct importer *importer, uint32_t parent, const char *label,
                         double thread, const void *row)
{
    uint32_t tree = thread > 0 ? (uint32_t) TIM_MIN(thread, TIM_OTHER_THREADS) : 0;
    if (tree != importer->thread) {
        end_chunk(importer);
        begin_chunk(importer, tree);
    }
    uint32_t id = ++importer->nodes;
    tim_image_append_label(&importer->image, id, label ? label : "");
    struct tim_node_head *head =
        tim_image_append_record(&importer->image, TIM_RECORD_NODE,
                                sizeof *head + importer->rows.cells * sizeof(struct tim_node_cell));
    struct tim_node_cell *cells = head ? (void *) (head + 1) : NULL;
    if (!head || !label || !tim_row_read(&importer->rows, row, cells))
        return 0;
    *head = (struct tim_node_head){ head->tag, id, parent, id, .set = THE_SET };
    importer->elapsed_ns += parent || tree ? 0 : cells->cell.sum.whole;
    return id;
}

/* Takes a prefix such as "|3|1>>>   |_solve" apart. Its last tag may be a thread. */
static const char *undecorate(struct importer *importer, const char *prefix, bool is_nested,
                              double *thread)
{
    const char *end = prefix ? strstr(prefix, DECORATION) : NULL;
    int tags = 0;
    for (const char *at = prefix; end && at < end; at++) {
        if (*at == '|' && ++tags > importer->has_ranks)
            *thread = at[1] >= '0' && at[1] <= '9' ? (double) strtoul(at + 1, NULL, 10)
                                                   : TIM_OTHER_THREADS;
    }
    importer->adds_up_threads |= importer->has_workers && tags <= importer->has_ranks;
    if (!end)
        return prefix;
    const char *label = end + strlen(DECORATION), *branch = label + strspn(label, " ");
    return is_nested && strncmp(branch, "|_", 2) == 0 ? branch + 2 : label;
}

static bool add_flat_rows(struct importer *importer, const void *graph)
{
    const struct tim_document *document = &importer->document;
    struct tim_cursor cursor = { .parent = graph };
    importer->path.count = 0;
    for (const void *row; (row = tim_document_next(document, &cursor));) {
        double depth = number(importer, row, "depth"), thread = 0;
        size_t above = depth > 0 ? (size_t) TIM_MIN(depth, (double) importer->path.count) : 0;
        const char *prefix = tim_document_text(document, member(importer, row, "prefix"));
        const char *label = undecorate(importer, prefix, depth > 0, &thread);
        uint32_t id =
            add_node(importer, above ? importer->path.items[above - 1] : 0, label, thread, row);
        importer->image.lacks_memory |= !TIM_ARRAY_RESERVE(importer->path, above + 1);
        if (!id || isnan(depth) || importer->image.lacks_memory)
            return false;
        importer->path.items[above] = id;
        importer->path.count = above + 1;
    }
    return graph != NULL;
}

static bool add_tree_rows(struct importer *importer, const void *list, uint32_t parent, int room)
{
    if (!list || room == 0)
        return false;
    const struct tim_document *document = &importer->document;
    struct tim_cursor cursor = { .parent = list };
    for (const void *element; (element = tim_document_next(document, &cursor));) {
        const void *node = member(importer, element, "node");
        uint32_t id = parent;
        if (number(importer, node, "hash") != 0 && number(importer, node, "is_dummy") != 1) {
            struct tim_cursor threads = { .parent = member(importer, node, "tid") };
            double thread = tim_document_number(document, tim_document_next(document, &threads));
            importer->adds_up_threads |= tim_document_next(document, &threads) != NULL;
            const char *label = tim_document_text(document, member(importer, node, "prefix"));
            if (!(id = add_node(importer, parent, label, thread,
                                member(importer, node, "inclusive"))))
                return false;
        }
        if (!add_tree_rows(importer, member(importer, element, "children"), id, room - 1))
            return false;
    }
    return true;
}

static void begin_image(struct importer *importer)
{
    importer->bytes.count = importer->nodes = 0;
    importer->elapsed_ns = 0;
    tim_image_append(&importer->image, sizeof(struct tim_file_header));
    begin_chunk(importer, 0);
    tim_image_append_process(&importer->image, &importer->process);
    tim_image_append_component(&importer->image, 0, &importer->rows.component);
    struct tim_set_record *set =
        tim_image_append_record(&importer->image, TIM_RECORD_SET, sizeof *set + sizeof(uint16_t));
    if (set)
        *set = (struct tim_set_record){ set->tag, THE_SET, 0, TIM_MAX_DEPTH, 1 };
}

static bool end_image(struct importer *importer, int32_t rank)
{
    struct tim_profile *profile = importer->profile;
    end_chunk(importer);
    size_t size = importer->bytes.count;
    char *image = importer->image.lacks_memory ? NULL : tim_arena_allocate(&profile->arena, size);
    if (!image)
        return tim_document_refuse(profile->problem, "%s", tim_error_text(-ENOMEM));
    *(struct tim_file_header *) memcpy(image, importer->bytes.items, size) =
        (struct tim_file_header){
            .header_size = sizeof(struct tim_file_header),
            .size = size,
            .flags = TIM_FILE_FINISHED,
            .rank = rank,
            .threads = importer->process.threads,
            .started_ns = importer->process.started_ns,
            .last_tick = importer->elapsed_ns,
            .ns_per_tick = 1,
            .build = importer->process.build,
        };
    if (tim_profile_add_spans(profile, &(struct tim_span){ image, size }, 1) < 0)
        return false;
    struct tim_process *added = &profile->processes.items[profile->processes.count - 1];
    added->is_imported = true;
    added->stands_for = importer->process.stands_for;
    return true;
}

/* The files of different components in one folder are of the same processes. */
static void join_earlier_files(struct importer *importer)
{
    struct tim_process *own = &importer->process;
    own->stands_for = 1;
    for (size_t i = 0; i < importer->profile->processes.count; i++) {
        const struct tim_process *other = &importer->profile->processes.items[i];
        if (other->is_imported && strcmp(other->run, own->run) == 0) {
            own->stands_for = other->build == own->build;
            own->started_ns = TIM_MAX(own->started_ns, other->started_ns + 1);
            return;
        }
    }
}

static bool add_component(struct importer *importer, const void *header, const char *key,
                          const struct tim_import *import)
{
    const struct tim_document *document = &importer->document;
    const void *flat = member(importer, header, "ranks"), *ranks = flat;
    for (const char *name = "mpi\0upcxx\0upc\0graph\0"; !ranks && *name; name += strlen(name) + 1)
        ranks = member(importer, header, name);
    if (!ranks || !key)
        return tim_document_refuse(importer->profile->problem, NO_ROWS);
    const char *name =
        tim_document_text(document, member(importer, member(importer, header, "properties"), "id"));
    name = name && *name ? name : key;
    tim_row_reader_start(&importer->rows, document, header, name,
                         import->describe(name, import->context));

    uint32_t count = 0;
    for (struct tim_cursor cursor = { .parent = ranks }; tim_document_next(document, &cursor);)
        count++;
    double threads = number(importer, header, "thread_count");
    importer->process.threads = threads > 1 && threads < 1e9 ? (uint32_t) threads : 1;
    importer->process.build = tim_hash_text(name, strlen(name));
    importer->has_workers = threads > 1;
    importer->has_ranks = count > 1;
    importer->adds_up_threads |= number(importer, header, "num_ranks") > count;
    join_earlier_files(importer);

    struct tim_cursor cursor = { .parent = ranks };
    int32_t place = 0;
    for (const void *rank; (rank = tim_document_next(document, &cursor)); place++) {
        begin_image(importer);
        bool is_read = flat ? add_flat_rows(importer, member(importer, rank, "graph"))
                            : add_tree_rows(importer, rank, 0, import->limits.deepest / 2);
        if (!is_read && !importer->image.lacks_memory)
            return tim_document_refuse(
                importer->profile->problem,
                "the file is damaged: row %u of %.60s has a missing or impossible field",
                TIM_MAX(importer->nodes, 1), name);
        double stated = flat ? number(importer, rank, "rank") : NAN;
        if (!end_image(importer, count == 1                    ? -1
                                 : stated >= 0 && stated < 1e9 ? (int32_t) stated
                                                               : place))
            return false;
    }
    return true;
}

bool tim_import_file(struct tim_profile *profile, const char *path, const struct tim_import *import)
{
    /* Too large for a small thread's stack. */
    struct importer *importer = tim_arena_allocate(&profile->arena, sizeof *importer);
    const char *slash = strrchr(path, '/');
    const char *folder = tim_arena_copy(&profile->arena, path, slash ? (size_t) (slash - path) : 0);
    if (!importer || !folder)
        return tim_document_refuse(profile->problem, "%s", tim_error_text(-ENOMEM));
    if (!tim_document_open(&importer->document, path, import->limits, profile->problem))
        return false;
    importer->profile = profile;
    importer->image.out = &importer->bytes;
    importer->process =
        (struct tim_process){ folder, "", path, "",
                              .started_ns = tim_file_describe(-1, path).modified_ns };

    size_t processes = profile->processes.count, components = profile->components.count;
    struct tim_cursor cursor = { .parent = member(importer, importer->document.root, "timemory") };
    bool is_read = true;
    for (const void *header; is_read && (header = tim_document_next(&importer->document, &cursor));)
        is_read = add_component(importer, header, cursor.key, import);
    if (is_read && profile->processes.count == processes)
        is_read = tim_document_refuse(profile->problem, NO_ROWS);
    if (is_read) {
        profile->adds_up_threads |= importer->adds_up_threads;
    } else {
        profile->processes.count = processes;
        profile->components.count = components;
    }
    tim_document_close(&importer->document);
    TIM_ARRAY_FREE(importer->bytes);
    TIM_ARRAY_FREE(importer->path);
    return is_read;
}
