/* The files that commands run. */
#pragma once

#include <stdbool.h>

/* The file that execvp would run, allocated; NULL if PATH has none. */
char *program_find(const char *name);

/* Whether the file is set-user-ID or set-group-ID, has capabilities, or cannot be read. */
bool program_is_privileged(const char *path);
