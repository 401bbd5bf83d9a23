#include "snapshot/format.h"

const char *const sqe_rowid_names[SQE_ROWID_NAMES] = {"rowid", "_rowid_", "oid"};
