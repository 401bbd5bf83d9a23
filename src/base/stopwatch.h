/* Real time, for statistics only. */
#ifndef SQE_STOPWATCH_H
#define SQE_STOPWATCH_H

/* Seconds since some fixed moment. */
double sqe_stopwatch(void);

#endif
