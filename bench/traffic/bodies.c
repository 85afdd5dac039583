/* N bodies: each core's positions travel round a ring by e_write(), between two barriers. */
#include "team.h"

#define OWN 16

typedef struct Body {
    float x, y, z, mass;
} Body;

Body own[OWN], passing[2][OWN] ALIGN(8);
float pulls[OWN];

static void attract(const Body *others)
{
    for (int i = 0; i < OWN; i++) {
        for (int j = 0; j < OWN; j++) {
            float dx = others[j].x - own[i].x;
            float dy = others[j].y - own[i].y;
            float dz = others[j].z - own[i].z;
            pulls[i] +=
                others[j].mass * (dx + dy + dz) * (1 - 0.001F * (dx * dx + dy * dy + dz * dz));
        }
    }
}

int main(void)
{
    join();
    uint32_t seed = me + 5;
    unsigned after = (me + 1) % CORES;
    for (int i = 0; i < OWN; i++)
        own[i] = (Body){0.01F * (float)(int)(next(&seed) & 1023), 0.1F * (float)i,
                        0.3F * (float)(int)me, 1.5F};
    for (int round = 0; round < ROUNDS / CORES * CORES; round++) {
        const Body *current = round % CORES ? passing[round & 1] : own;
        e_write(&e_group_config, current, after / SIDE, after % SIDE, passing[!(round & 1)],
                sizeof own);
        attract(current);
        meet();
        meet();
    }
    return finish(bits(pulls[3]));
}
