/* The FML meter: the chip's port to DRAM, seen as a FastMemoryLink. Strobe is high while a request
 * has reached the port and is not yet acknowledged, the cycle of the acknowledge included.
 * Calls come in time order. */
#ifndef EPIEMU_MESH_METER_H
#define EPIEMU_MESH_METER_H

#include "util/inline.h"
#include "util/numbers.h"
#include "util/queue.h"

#include <epiemu/stats.h>

typedef struct Acknowledge {
    uint64_t cycle;
    uint32_t latency, bytes;
} Acknowledge;

typedef QUEUE(Acknowledge) Acknowledges;

typedef struct Meter {
    EpiemuFmlStats total;       /* as it will be once all requests so far are acknowledged */
    uint64_t strobe_until;      /* the cycle after the last of those */
    Acknowledges writes, reads; /* that may still be to come, in time order */
    bool enabled;
    uint32_t strobe, ack; /* the registers; while enabled, less the totals */
} Meter;

void meter_free(Meter *meter);
void meter_copy(Meter *to, const Meter *from);

/* How many of these requests are not acknowledged before `cycle`. */
ALWAYS_INLINE size_t meter_pending(Acknowledges *acks, uint64_t cycle)
{
    size_t first = acks->first;
    while (first != acks->end && QUEUE_AT(*acks, first).cycle < cycle)
        first++;
    acks->first = first;
    return acks->end - first;
}

/* The port takes a request at `cycle`, and will acknowledge it at `ack`. `acks` is meter->writes or
 * meter->reads. */
ALWAYS_INLINE void meter_request(Meter *meter, Acknowledges *acks, uint64_t cycle, uint64_t ack,
                                 uint64_t latency, unsigned bytes)
{
    uint64_t from = max_u64(cycle, meter->strobe_until);
    meter->strobe_until = max_u64(from, ack + 1);
    meter->total.strobe += meter->strobe_until - from;
    meter->total.ack++;
    meter->total.payload_bytes += bytes;
    meter->total.latency_cycles += latency;
    if (QUEUE_COUNT(*acks) == acks->capacity)
        meter_pending(acks, cycle);
    *QUEUE_ADD(*acks) = (Acknowledge){ack, (uint32_t)latency, bytes};
}

/* Reads that are over, and that each had the port to themselves. */
void meter_add_lone_reads(Meter *meter, uint64_t reads, uint64_t bytes, uint64_t latency);

/* What has been counted before `cycle`. */
EpiemuFmlStats meter_totals(const Meter *meter, uint64_t cycle);

uint32_t meter_read(const Meter *meter, uint64_t cycle, uint32_t offset);
void meter_write(Meter *meter, uint64_t cycle, uint32_t offset, uint32_t value);

#endif
