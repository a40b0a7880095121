#include "report/perfetto.h"

#include "base/map.h"
#include "profile/trace.h"
#include "report/protobuf.h"
#include "settings/units.h"

/* The fields of each message. */
enum {
    TRACE_PACKET = 1
};
enum {
    TIMESTAMP = 8,
    SEQUENCE = 10,
    TRACK_EVENT,
    INTERNED_DATA,
    SEQUENCE_FLAGS,
    TRACK_DESCRIPTOR = 60
};
enum {
    TRACK_UUID = 1,
    TRACK_NAME,
    TRACK_PROCESS,
    TRACK_THREAD,
    TRACK_PARENT,
    TRACK_COUNTER = 8
};
enum {
    PID = 1,
    TID,
    THREAD_NAME = 5,
    PROCESS_NAME
};
enum {
    COUNTER_UNIT_NAME = 6
};
enum {
    EVENT_TYPE = 9,
    EVENT_NAME_ID,
    EVENT_TRACK,
    EVENT_REAL_VALUE = 44
};
enum {
    INTERNED_EVENT_NAME = 2
};
enum {
    NAME_ID = 1,
    NAME_TEXT
};

enum event_type {
    SLICE_BEGIN = 1,
    SLICE_END = 2,
    COUNTER = 4
};
enum sequence_flag {
    STATE_IS_CLEARED = 1,
    NEEDS_STATE = 2
};

#define THE_SEQUENCE 1

struct writer {
    struct tim_emitter *out;
    struct tim_message message;
    struct tim_map names;       /* those that have been written */
    struct tim_display display; /* of the latest counter */
};

static size_t open_packet(struct writer *writer, enum sequence_flag flag)
{
    size_t packet = tim_message_open(&writer->message, TRACE_PACKET);
    tim_message_whole(&writer->message, SEQUENCE, THE_SEQUENCE);
    if (flag)
        tim_message_whole(&writer->message, SEQUENCE_FLAGS, flag);
    return packet;
}

static void close_packet(struct writer *writer, size_t packet, size_t contents)
{
    tim_message_close(&writer->message, contents);
    tim_message_close(&writer->message, packet);
    tim_message_flush(&writer->message, writer->out);
}

static void write_track(void *context, const struct tim_track *track)
{
    struct writer *writer = context;
    struct tim_message *message = &writer->message;
    size_t packet = open_packet(writer, track->number == 1 ? STATE_IS_CLEARED : 0);
    size_t descriptor = tim_message_open(message, TRACK_DESCRIPTOR);
    tim_message_whole(message, TRACK_UUID, track->number);
    if (track->number != track->process_number)
        tim_message_whole(message, TRACK_PARENT, track->process_number);
    if (track->counter)
        tim_message_text(message, TRACK_NAME, track->name);
    size_t kind = tim_message_open(message, track->counter ? TRACK_COUNTER
                                            : track->tid   ? TRACK_THREAD
                                                           : TRACK_PROCESS);
    if (track->counter) {
        tim_default_display_of(track->counter, &writer->display);
        tim_message_text(message, COUNTER_UNIT_NAME, writer->display.unit);
    } else {
        tim_message_whole(message, PID, (uint64_t) track->pid);
        if (track->tid)
            tim_message_whole(message, TID, (uint64_t) track->tid);
        tim_message_text(message, track->tid ? THREAD_NAME : PROCESS_NAME, track->name);
    }
    tim_message_close(message, kind);
    close_packet(writer, packet, descriptor);
}

static void intern(struct writer *writer, const struct tim_label *label)
{
    struct tim_message *message = &writer->message;
    if (tim_map_get(&writer->names, label->note))
        return;
    message->lacks_memory |= !tim_map_add(&writer->names, label->note, 1);
    size_t data = tim_message_open(message, INTERNED_DATA);
    size_t name = tim_message_open(message, INTERNED_EVENT_NAME);
    tim_message_whole(message, NAME_ID, label->note);
    tim_message_text(message, NAME_TEXT, label->text);
    tim_message_close(message, name);
    tim_message_close(message, data);
}

static size_t open_event(struct tim_message *message, const struct tim_track *track, int64_t ns,
                         enum event_type type)
{
    tim_message_whole(message, TIMESTAMP, (uint64_t) ns);
    size_t event = tim_message_open(message, TRACK_EVENT);
    tim_message_whole(message, EVENT_TYPE, type);
    tim_message_whole(message, EVENT_TRACK, track->number);
    return event;
}

static void write_lap(void *context, const struct tim_track *track, int64_t ns,
                      const struct tim_label *label)
{
    struct writer *writer = context;
    size_t packet = open_packet(writer, label ? NEEDS_STATE : 0);
    if (label)
        intern(writer, label);
    size_t event = open_event(&writer->message, track, ns, label ? SLICE_BEGIN : SLICE_END);
    if (label)
        tim_message_whole(&writer->message, EVENT_NAME_ID, label->note);
    close_packet(writer, packet, event);
}

static void write_level(void *context, const struct tim_track *track, int64_t ns, double raw)
{
    struct writer *writer = context;
    size_t packet = open_packet(writer, 0);
    size_t event = open_event(&writer->message, track, ns, COUNTER);
    tim_message_real(&writer->message, EVENT_REAL_VALUE, raw / writer->display.unit_size);
    close_packet(writer, packet, event);
}

void tim_write_perfetto(const struct tim_profile *profile, struct tim_emitter *out)
{
    struct writer writer = { .out = out };
    int result = tim_trace_visit(
        profile, &(struct tim_trace_visitor){ &writer, write_track, write_lap, write_level });
    out->error = out->error ? out->error : result;
    tim_map_free(&writer.names);
    TIM_ARRAY_FREE(writer.message.bytes);
}
