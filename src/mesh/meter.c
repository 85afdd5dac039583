#include "mesh/meter.h"

#include "mesh/device.h"
#include "mesh/elink.h"

#include <math.h>

enum {
    ENABLE = 0,
    STROBE = 4,
    ACK = 8,
    WORD_BITS = 64
};

void meter_free(Meter *meter)
{
    free(meter->writes.items);
    free(meter->reads.items);
}

void meter_copy(Meter *to, const Meter *from)
{
    Meter copy = *from;
    copy.writes = to->writes;
    copy.reads = to->reads;
    QUEUE_COPY(copy.writes, from->writes);
    QUEUE_COPY(copy.reads, from->reads);
    *to = copy;
}

static void leave_out_pending(EpiemuFmlStats *totals, const Acknowledges *acks)
{
    for (size_t at = acks->first; at != acks->end; at++) {
        Acknowledge ack = QUEUE_AT(*acks, at);
        if (ack.cycle < totals->cycles)
            continue;
        totals->ack--;
        totals->payload_bytes -= ack.bytes;
        totals->latency_cycles -= ack.latency;
    }
}

EpiemuFmlStats meter_totals(const Meter *meter, uint64_t cycle)
{
    EpiemuFmlStats totals = meter->total;
    totals.cycles = cycle;
    totals.strobe -= max_u64(meter->strobe_until, cycle) - cycle;
    leave_out_pending(&totals, &meter->writes);
    leave_out_pending(&totals, &meter->reads);
    return totals;
}

void meter_add_lone_reads(Meter *meter, uint64_t reads, uint64_t bytes, uint64_t latency)
{
    meter->total.strobe += reads * (latency + 1);
    meter->total.ack += reads;
    meter->total.payload_bytes += bytes;
    meter->total.latency_cycles += reads * latency;
}

uint32_t meter_read(const Meter *meter, uint64_t cycle, uint32_t offset)
{
    EpiemuFmlStats totals = meter_totals(meter, cycle);
    switch (offset) {
    case ENABLE: return meter->enabled;
    case STROBE: return meter->strobe + (meter->enabled ? (uint32_t)totals.strobe : 0);
    case ACK: return meter->ack + (meter->enabled ? (uint32_t)totals.ack : 0);
    default: return 0;
    }
}

void meter_write(Meter *meter, uint64_t cycle, uint32_t offset, uint32_t value)
{
    if (offset != ENABLE)
        return;
    uint32_t strobe = meter_read(meter, cycle, STROBE);
    uint32_t ack = meter_read(meter, cycle, ACK);
    EpiemuFmlStats totals = meter_totals(meter, cycle);
    meter->enabled = value & 1;
    meter->strobe = meter->enabled ? -(uint32_t)totals.strobe : strobe;
    meter->ack = meter->enabled ? -(uint32_t)totals.ack : ack;
}

/* ---- As a device ---- */

/* An access reaches the registers after the writes that the eLink has queued. */
static uint64_t arrival(const Mesh *mesh)
{
    return max_u64(mesh_now(mesh), elink_quiet_at(mesh));
}

static uint64_t peek_registers(Mesh *mesh, uint32_t offset, unsigned size)
{
    uint64_t low = meter_read(&mesh->meter, arrival(mesh), offset & ~3U);
    uint64_t high = meter_read(&mesh->meter, arrival(mesh), (offset & ~3U) + 4);
    return (high << 32 | low) >> offset % 4 * 8 & item_mask(size);
}

static uint64_t read_registers(Mesh *mesh, EpiemuOrigin origin, uint32_t offset, unsigned size)
{
    (void)origin;
    return peek_registers(mesh, offset, size);
}

static void write_registers(Mesh *mesh, const Write *write)
{
    uint32_t offset = write->at.offset;
    meter_write(&mesh->meter, arrival(mesh), offset & ~3U, (uint32_t)write->data << offset % 4 * 8);
}

/* The requests under way are dropped. */
static void reset(Mesh *mesh)
{
    Meter *meter = &mesh->meter;
    meter->total = meter_totals(meter, mesh_now(mesh));
    meter->strobe_until = 0;
    meter->writes.first = meter->writes.end;
    meter->reads.first = meter->reads.end;
}

const Device meter_device = {
    .peek = peek_registers, .read = read_registers, .write = write_registers, .reset = reset};

/* ---- Figures ---- */

static double ratio(double numerator, uint64_t denominator)
{
    return denominator ? numerator / (double)denominator : NAN;
}

EpiemuFmlFigures epiemu_fml_figures(const EpiemuFmlStats *stats)
{
    double strobe = (double)stats->strobe;
    double ack = (double)stats->ack;
    return (EpiemuFmlFigures){
        .net_bandwidth = ratio(WORD_BITS * ack * EPIEMU_CLOCK_HZ, stats->cycles),
        .access_time = ratio(strobe - ack, stats->ack),
        .occupancy = ratio(strobe, stats->cycles),
        .mean_latency = ratio((double)stats->latency_cycles, stats->ack),
    };
}

EpiemuFmlStats epiemu_fml_between(const EpiemuFmlStats *from, const EpiemuFmlStats *to)
{
    return (EpiemuFmlStats){
        .cycles = to->cycles - from->cycles,
        .strobe = to->strobe - from->strobe,
        .ack = to->ack - from->ack,
        .payload_bytes = to->payload_bytes - from->payload_bytes,
        .latency_cycles = to->latency_cycles - from->latency_cycles,
    };
}
