/* A machine's system files, written into a scratch folder. */
#pragma once

#include "host/sysroot.h"

struct fake_root {
	struct sysroot root;
	char path[64];
};

void fake_root_init(struct fake_root *fake);
void fake_root_deinit(struct fake_root *fake);

/* Writes the text and a newline, making folders as needed. The path is a printf format. */
void fake_file(const struct fake_root *fake, const char *text, const char *path, ...)
	PRINTF_LIKE(3, 4);
