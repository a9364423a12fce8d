/* stat --user. */
#pragma once

#include "capture/capture.h"

/* `text` is a name, or UID[:GID]. On failure, deinit the identity all the same. */
struct error *identity_find(const char *text, struct identity *out);
void identity_deinit(struct identity *identity);
