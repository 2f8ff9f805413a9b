/* The progress line, on a terminal. */
#pragma once

#include "monitor.h"

/* Redraws the line, but only a few times a second. */
void show_progress(const struct monitor *monitor);

/* Erases the line, if there is one. */
void clear_progress(void);
