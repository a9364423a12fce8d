#include "report/series_track.h"

#include <math.h>

#include "base/memory.h"
#include "base/units.h"

#define MOST_BANDS 32
#define FINEST_BAND_KHZ 50000
#define SHARE_SCALE 10000
#define ALL_DIGITS 15
#define AGREEMENT 0.98

static void add(const struct track *track, double **column, size_t row, double amount)
{
	if (amount == 0)
		return;
	if (!*column)
		*column = xcalloc(track->rows, sizeof(**column));
	(*column)[row] += amount;
}

void track_deinit(struct track *track)
{
	for (size_t i = 0; i < track->band_count; i++)
		free(track->bands[i].time);
	free(track->bands);
	free(track->weighted);
	free(track->base);
	free(track->span);
	for (size_t i = 0; i < ARRAY_SIZE(track->lacking); i++)
		free(track->lacking[i]);
}

/* A band runs from above the one below up to its key, so wider bands hold whole narrower ones. */
static double **band_for(struct track *track, uint32_t key)
{
	if (track->band_khz && key % track->band_khz && key < UINT32_MAX - track->band_khz)
		key += track->band_khz - key % track->band_khz;
	for (size_t i = 0; i < track->band_count; i++)
		if (track->bands[i].key == key)
			return &track->bands[i].time;
	struct band *band = ARRAY_PUSH(track->bands, track->band_count);

	band->key = key;
	return &band->time;
}

static void add_column(const struct track *track, double **sum, const double *more)
{
	for (size_t row = 0; more && row < track->rows; row++)
		add(track, sum, row, more[row]);
}

static void widen_bands(struct track *track)
{
	AUTO_FREE struct band *narrow = TAKE(track->bands);
	size_t count = track->band_count;

	track->band_count = 0;
	track->band_khz = track->band_khz ? 2 * track->band_khz : FINEST_BAND_KHZ;
	for (size_t i = 0; i < count; i++) {
		add_column(track, band_for(track, narrow[i].key), narrow[i].time);
		free(narrow[i].time);
	}
}

static void limit_bands(struct track *track, uint32_t least_khz)
{
	while ((track->band_count > MOST_BANDS || track->band_khz < least_khz) &&
	       track->band_khz <= UINT32_MAX / 2)
		widen_bands(track);
}

void track_add_band(struct track *track, size_t row, uint32_t key, uint64_t ns)
{
	if (!ns)
		return;
	add(track, band_for(track, key), row, (double)ns);
	limit_bands(track, 0);
}

void track_add_value(struct track *track, size_t row, double value, uint64_t ns)
{
	add(track, &track->weighted, row, value * (double)ns);
	track_add_base(track, row, ns);
}

void track_add_base(struct track *track, size_t row, uint64_t ns)
{
	add(track, &track->base, row, (double)ns);
}

void track_add_span(struct track *track, size_t row, const struct histogram *time)
{
	add(track, &track->span, row, (double)histogram_from(time, LEVEL_UNKNOWN));
	for (int level = LEVEL_UNKNOWN; level < 0; level++)
		add(track, &track->lacking[level - LEVEL_UNKNOWN], row,
		    (double)histogram_get(time, level));
}

static void move(double *column, size_t from, size_t to)
{
	if (!column)
		return;
	column[to] += column[from];
	column[from] = 0;
}

void track_move(struct track *track, size_t from, size_t to)
{
	for (size_t i = 0; i < track->band_count; i++)
		move(track->bands[i].time, from, to);
	move(track->weighted, from, to);
	move(track->base, from, to);
	move(track->span, from, to);
	for (size_t i = 0; i < ARRAY_SIZE(track->lacking); i++)
		move(track->lacking[i], from, to);
}

static double known_time(const struct track *track, size_t row)
{
	double sum = 0;

	for (size_t i = 0; i < track->band_count; i++)
		sum += track->bands[i].time[row];
	return sum;
}

static double common_time(const struct track *track, const struct band *band)
{
	double sum = 0;

	for (size_t i = 0; i < track->band_count; i++)
		for (size_t row = 1; track->bands[i].key == band->key && row < track->rows; row++)
			sum += MIN(track->bands[i].time[row], band->time[row]);
	return sum;
}

bool track_agrees(const struct track *a, const struct track *b)
{
	double common = 0, both_known = 0;

	if (!a->band_count || !b->band_count)
		return a->band_count == b->band_count;
	for (size_t i = 0; i < b->band_count; i++)
		common += common_time(a, &b->bands[i]);
	for (size_t row = 1; row < a->rows; row++)
		both_known += MIN(known_time(a, row), known_time(b, row));
	return common > AGREEMENT * both_known;
}

void track_absorb(struct track *sum, const struct track *more)
{
	for (size_t i = 0; i < more->band_count; i++)
		add_column(sum, band_for(sum, more->bands[i].key), more->bands[i].time);
	limit_bands(sum, more->band_khz);
	add_column(sum, &sum->base, more->base);
	add_column(sum, &sum->span, more->span);
	for (size_t i = 0; i < ARRAY_SIZE(sum->lacking); i++)
		add_column(sum, &sum->lacking[i], more->lacking[i]);
}

size_t column_describe(struct value *parent, const char *key, const double *numbers, size_t count,
		       int digits)
{
	AUTO_FREE char *text = xcalloc(count + 1, sizeof(struct label));
	char *end = text;

	for (size_t i = 0; i < count; i++) {
		if (i)
			*end++ = ',';
		if (!isfinite(numbers[i]))
			*end++ = '?';
		else if (numbers[i] != 0)
			end += snprintf(end, sizeof(struct label) - 1, "%.*g", digits, numbers[i]);
	}
	value_add_text(parent, key, text);
	return (size_t)(end - text) + sizeof(struct label);
}

static size_t describe_ratio(struct value *parent, const char *key, const double *part,
			     const double *whole, size_t rows, double scale)
{
	AUTO_FREE double *numbers = xcalloc(rows, sizeof(*numbers));

	for (size_t row = 0; row < rows; row++)
		numbers[row] = whole && whole[row] > 0
				       ? round((part ? part[row] : 0) / whole[row] * scale)
				       : NAN;
	return column_describe(parent, key, numbers, rows, ALL_DIGITS);
}

size_t track_describe(const struct track *track, struct value *record, size_t rows, double scale)
{
	static const char *const names[] = {"unknown", "offline", "suspended"};
	struct value *lacking = value_add_record(record, "lacking");
	size_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (track->lacking[i])
			bytes += describe_ratio(lacking, names[i], track->lacking[i], track->span,
						rows, SHARE_SCALE);
	if (scale > 0) {
		value_add_real(record, "scale", scale);
		return bytes +
		       describe_ratio(record, "mean", track->weighted, track->base, rows, scale);
	}
	struct value *bands = value_add_record(record, "bands");

	value_known_if(value_add_khz(record, "band_khz", track->band_khz), track->band_khz);
	for (size_t i = 0; i < track->band_count; i++)
		bytes += describe_ratio(bands, format_label("%u", track->bands[i].key).text,
					track->bands[i].time, track->base, rows, SHARE_SCALE);
	return bytes;
}
