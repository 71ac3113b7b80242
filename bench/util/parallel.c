#include "util/parallel.h"

#include "util/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

size_t parallel_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

typedef struct {
    bool (*job)(void *context, size_t index, failure *why);
    void *context;
    pthread_mutex_t lock;
    size_t next, end; /* a failed job becomes the end */
    failure *why;
} job_queue;

static void *take_jobs(void *argument)
{
    job_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->end) {
        size_t index = queue->next++;
        pthread_mutex_unlock(&queue->lock);
        failure why;
        bool done = queue->job(queue->context, index, &why);
        pthread_mutex_lock(&queue->lock);
        if (!done && index < queue->end) {
            queue->end = index;
            *queue->why = why;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool parallel_run(size_t jobs, size_t threads,
                  bool (*job)(void *context, size_t index, failure *why), void *context,
                  failure *why)
{
    job_queue queue = {job, context, PTHREAD_MUTEX_INITIALIZER, 0, jobs, why};
    pthread_t *others = memory_new(threads, sizeof *others);
    size_t started = 0;
    while (started + 1 < threads && started + 1 < jobs &&
           pthread_create(&others[started], NULL, take_jobs, &queue) == 0)
        started++;
    take_jobs(&queue);
    while (started)
        pthread_join(others[--started], NULL);
    free(others);
    return queue.end == jobs;
}
