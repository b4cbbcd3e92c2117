/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Preloaded into MPICH, so that it shares the lab's few cores as the lab makes Open MPI share them:
 * a rank with nothing to do yields, and all ranks stay in one session.
 */

#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>
#include <unistd.h>

/* UCX's poll, which MPICH calls in a loop. Returns the number of events. */
unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*poll_ucx)(void *);
    if (NULL == poll_ucx) {
        *(void **) &poll_ucx = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
    }
    unsigned events = poll_ucx(worker);
    if (0 == events) {
        sched_yield();
    }
    return events;
}

/* Linux schedules each session as a group, and a yield gives way only within its own. Hydra needs
 * no more than a process group. */
pid_t setsid(void)
{
    return 0 == setpgid(0, 0) ? getpid() : -1;
}
