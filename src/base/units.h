/* Times and quantities as people type and read them. Times are nanoseconds throughout. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#include "base/error.h"

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NEVER UINT64_MAX

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_S),
				 .tv_nsec = (long)(ns % NS_PER_S)};
}

static inline uint64_t ns_from_timeval(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

/* "200ms", "1.5s", "2m", "1h", "1d"; a bare number is seconds. */
struct error *parse_duration(const char *text, uint64_t *ns);

/* "512K", "4M", "1G", in powers of two; a bare number is bytes. */
struct error *parse_size(const char *text, uint64_t *bytes);

/* A whole decimal number from `lowest` to `highest`. */
struct error *parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *out);

/* Returned by value, so that format_duration(ns).text can be an argument of printf. */
struct label {
	char text[32];
};

struct label format_label(const char *format, ...) PRINTF_LIKE(1, 2);
struct label format_duration(uint64_t ns);   /* 12.41 s, 3.20 ms */
struct label format_count(double count);     /* 1,234, 104.2 G */
struct label format_grouped(uint64_t count); /* 104,213,000,417 */
struct label format_bytes(uint64_t bytes);   /* 1.5 MB */
struct label format_share(double share);     /* 0%, <1%, 61%, >99%, 100% */
