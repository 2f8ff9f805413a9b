#pragma once

void print_help(void);

/* The version, the back ends built in, and the GPUs found. */
void print_version(void);
