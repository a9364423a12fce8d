/* stat --control: a program turns the counters on and off, in perf's protocol. */
#pragma once

#include "capture/capture.h"

struct control {
	int commands, acknowledgements; /* either may be -1 */
};

#define NO_CONTROL ((struct control){.commands = -1, .acknowledgements = -1})

/* `text` is fifo:CTL[,ACK] or fd:N[,M]. On failure, close the control all the same. */
struct error *control_open(const char *text, struct control *out);
void control_close(struct control *control);

/* Obeys what has arrived. Call it when `commands` is readable. */
void control_serve(struct control *control, struct capture *capture);
