/* The CPU's memory pool. Any thread may call these. */
#pragma once

#include "kernels/runtime/backend.h"

void *take_from_pool(struct queue *queue, size_t bytes);
void return_to_pool(struct queue *queue, void *memory);
void close_pool(cgsolve_device *device);
