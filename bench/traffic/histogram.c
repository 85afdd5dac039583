/* A histogram whose bins are spread over the cores, each core's behind a mutex of its own. */
#include "team.h"

#define BINS 64

e_mutex_t lock;
volatile uint32_t bins[BINS];

int main(void)
{
    join();
    uint32_t seed = me + 21;
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t key = next(&seed) ^ next(&seed) >> 3;
        unsigned owner = (key >> 20) % CORES;
        volatile uint32_t *bin = ON(owner, &bins[key % BINS]);
        e_mutex_lock(owner / SIDE, owner % SIDE, &lock);
        *bin = *bin + 1;
        e_mutex_unlock(owner / SIDE, owner % SIDE, &lock);
    }
    meet();
    e_wait(E_CTIMER_0, 1000);
    uint32_t sum = 0;
    for (int i = 0; i < BINS; i++)
        sum = sum * 3 + bins[i];
    return finish(sum);
}
