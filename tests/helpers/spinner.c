/* A library that spends its time in an exported function, and then in a static one behind it. */
#include <time.h>

void spin_visibly(void);
static void spin_privately(void);

#define SPIN_FOR_A_WHILE()                                           \
    for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) \
        for (volatile int i = 0; i < 100000; i++)

void spin_visibly(void)
{
    SPIN_FOR_A_WHILE();
    spin_privately();
}

static void spin_privately(void)
{
    SPIN_FOR_A_WHILE();
}
