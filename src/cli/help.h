#ifndef CLI_HELP_H
#define CLI_HELP_H

void print_help(void);

/* The version, the back ends built in, and the GPUs found. */
void print_version(void);

#endif
