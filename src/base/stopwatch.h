/* A monotonic clock, for measuring how long work takes. A world's state never depends on it. */
#ifndef SQE_STOPWATCH_H
#define SQE_STOPWATCH_H

/* Seconds since some fixed moment. */
double sqe_stopwatch(void);

#endif
