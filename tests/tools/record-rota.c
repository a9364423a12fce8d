/* record-rota MILLISECONDS: writes a recording of support/rota.h, in chunks of 100 ms, to stdout.
 */
#include <err.h>

#include "base/units.h"
#include "recording/writer.h"
#include "support/rota.h"

static struct error *record(struct recording_writer *writer, struct stream_info *info,
			    const char *length)
{
	struct sink *sink = recording_writer_sink(writer);
	int64_t milliseconds;

	TRY(parse_integer(length, 0, INT32_MAX, &milliseconds));
	rota_describe(info);
	TRY(sink->begin(sink, info));
	TRY(rota_open(sink));
	for (int64_t millisecond = 0; millisecond < milliseconds; millisecond++) {
		if (millisecond && millisecond % 100 == 0)
			TRY(recording_writer_flush(writer));
		TRY(rota_work(sink, millisecond));
	}
	TRY(rota_close(sink, milliseconds));
	return recording_writer_finish(writer);
}

int main(int argc, char **argv)
{
	struct recording_writer *writer = recording_writer_new(1);
	struct stream_info info = {0};
	struct error *err = record(writer, &info, argc > 1 ? argv[1] : "");

	if (err)
		errx(1, "%s", err->message);
	recording_writer_free(writer);
	stream_info_deinit(&info);
	return 0;
}
