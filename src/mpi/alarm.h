/* An alarm that any rank may raise while the others are busy. It is an empty message to each. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

struct alarm {
    MPI_Comm comm;
    bool raised_here;
};

void raise_alarm(struct alarm *alarm);

/* Whether this rank has raised it, or has heard from one that did. It does not wait. */
bool alarm_is_heard(const struct alarm *alarm);

/* Collective. Receives all the messages, and tells every rank whether there were any. */
bool settle_alarm(const struct alarm *alarm);
