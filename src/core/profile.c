#include "core/profile.h"

#include "util/alloc.h"

#include <stdlib.h>

#define VACANT 1U /* no instruction has an odd address */

/* An open-addressed hash table, at most half full. */
struct Profile {
    EpiemuSite *sites;
    size_t capacity, used;
};

static EpiemuSite *slot_for(const Profile *profile, uint32_t pc)
{
    size_t at = (pc * 0x9e3779b97f4a7c15 >> 32) & (profile->capacity - 1);
    while (profile->sites[at].pc != pc && profile->sites[at].pc != VACANT)
        at = (at + 1) & (profile->capacity - 1);
    return &profile->sites[at];
}

static void resize(Profile *profile, size_t capacity)
{
    Profile old = *profile;
    profile->sites = allocate(capacity, sizeof(EpiemuSite));
    profile->capacity = capacity;
    for (size_t i = 0; i < capacity; i++)
        profile->sites[i].pc = VACANT;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.sites[i].pc != VACANT)
            *slot_for(profile, old.sites[i].pc) = old.sites[i];
    free(old.sites);
}

static EpiemuSite *site_at(Profile *profile, uint32_t pc)
{
    if (2 * profile->used >= profile->capacity)
        resize(profile, 2 * profile->capacity);
    EpiemuSite *site = slot_for(profile, pc);
    profile->used += site->pc == VACANT;
    site->pc = pc;
    return site;
}

Profile *profile_new(void)
{
    Profile *profile = allocate(1, sizeof *profile);
    resize(profile, 256);
    return profile;
}

void profile_free(Profile *profile)
{
    free(profile->sites);
    free(profile);
}

void profile_collect(Profile *profile, Step *step)
{
    if (step->insn.length && (step->executions || step->jumps || step->conflicts)) {
        EpiemuSite *site = site_at(profile, step->context.pc);
        uint64_t executions = (uint64_t)step->executions;
        site->executions += executions;
        site->jumps += (uint64_t)step->jumps;
        site->cycles += executions * step->cycles + (uint64_t)step->conflicts;
        site->stalls[EPIEMU_STALL_FETCH_CONFLICT] += (uint64_t)step->conflicts;
        for (unsigned i = COUNT_STALLS; i < FIXED_COUNTERS; i++)
            site->stalls[i - COUNT_STALLS] += executions * step->counts[i];
    }
    if (step->lone_stalls)
        profile_spend(profile, step->context.pc,
                      COUNT_STALLS + (step->plain_action == ACTION_FETCH
                                          ? EPIEMU_STALL_REMOTE_FETCH
                                          : EPIEMU_STALL_REMOTE_LOAD),
                      step->lone_stalls);
    step->executions = step->jumps = step->conflicts = step->lone_stalls = 0;
}

void profile_spend(Profile *profile, uint32_t pc, Counter counter, int64_t cycles)
{
    EpiemuSite *site = site_at(profile, pc);
    site->cycles += (uint64_t)cycles;
    if (counter != COUNT_IDLE)
        site->stalls[counter - COUNT_STALLS] += (uint64_t)cycles;
}

void epiemu_add_site(EpiemuSite *sum, const EpiemuSite *site)
{
    sum->executions += site->executions;
    sum->jumps += site->jumps;
    sum->cycles += site->cycles;
    for (unsigned stall = 0; stall < EPIEMU_STALL_COUNT; stall++)
        sum->stalls[stall] += site->stalls[stall];
}

void profile_absorb(Profile *whole, Profile *part)
{
    for (EpiemuSite *from = part->sites; from < part->sites + part->capacity; from++) {
        if (from->pc == VACANT)
            continue;
        epiemu_add_site(site_at(whole, from->pc), from);
        *from = (EpiemuSite){.pc = from->pc};
    }
}

static int by_address(const void *a, const void *b)
{
    uint32_t left = ((const EpiemuSite *)a)->pc;
    uint32_t right = ((const EpiemuSite *)b)->pc;
    return (left > right) - (left < right);
}

EpiemuSite *profile_sites(const Profile *profile, size_t *count)
{
    EpiemuSite *sites = allocate(profile->used, sizeof *sites);
    *count = 0;
    for (size_t i = 0; i < profile->capacity; i++)
        if (profile->sites[i].executions || profile->sites[i].cycles)
            sites[(*count)++] = profile->sites[i];
    qsort(sites, *count, sizeof *sites, by_address);
    return sites;
}
