/* How many threads a parallel region may ask for. */
#pragma once

/* At most `wanted`. OpenMP ends the process if a thread does not start, so the first call from each
 * of the caller's threads tries how many do. */
int threads_that_start(int wanted);
