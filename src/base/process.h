/* Asking the operating system about this process. */
#ifndef SQE_PROCESS_H
#define SQE_PROCESS_H

#include <stdint.h>

/* Differs between the parent and the child of a fork. */
uint64_t sqe_process_id(void);

/* Returns the physical memory that the process uses now, or 0 on systems other than Linux. */
uint64_t sqe_process_resident_bytes(void);

#endif
