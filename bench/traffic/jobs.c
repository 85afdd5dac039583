/* A queue of small jobs behind one mutex. */
#include "team.h"
e_mutex_t lock;
volatile uint32_t taken, total;
int main(void)
{
    join();
    for (;;) {
        e_mutex_lock(0, 0, &lock);
        uint32_t job = *ON(0, &taken);
        *ON(0, &taken) = job + 1;
        while (*ON(0, &taken) != job + 1)
            continue;
        e_mutex_unlock(0, 0, &lock);
        if (job >= ROUNDS)
            break;
        uint32_t steps = 0;
        for (uint32_t v = job + 1; v > 1 && steps < 400; steps++)
            v = v & 1 ? v + v + v + 1 : v >> 1;
        e_mutex_lock(0, 0, &lock);
        uint32_t now = *ON(0, &total) + steps;
        *ON(0, &total) = now;
        while (*ON(0, &total) != now)
            continue;
        e_mutex_unlock(0, 0, &lock);
    }
    meet();
    return finish(*ON(0, &total));
}
