#include "render/perfetto_packets.h"

#include <math.h>

#include "base/memory.h"
#include "base/text.h"

void packets_write(struct packets *packets, Pf__Packet *packet)
{
	Pf__Trace trace = PF__TRACE__INIT;

	packet->sequence = 2; /* 1 is Perfetto's own service */
	trace.n_packet = 1;
	trace.packet = &packet;

	size_t size = pf__trace__get_packed_size(&trace);
	if (size > packets->capacity) {
		packets->capacity = 2 * size;
		packets->buffer = xreallocarray(packets->buffer, packets->capacity, 1);
	}
	fwrite(packets->buffer, 1, pf__trace__pack(&trace, packets->buffer), packets->file);
}

void packets_deinit(struct packets *packets)
{
	free(packets->buffer);
}

static uint64_t add_track(struct packets *packets, uint64_t parent, const char *name,
			  Pf__Counter *counter)
{
	AUTO_FREE char *valid_name = text_valid_utf8(name);
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Track track = PF__TRACK__INIT;

	track.id = ++packets->track_count;
	track.name = valid_name;
	track.has_parent = parent != 0;
	track.parent = parent;
	track.counter = counter;
	packet.track = &track;
	packets_write(packets, &packet);
	return track.id;
}

uint64_t packets_add_group(struct packets *packets, const char *name)
{
	return add_track(packets, 0, name, NULL);
}

uint64_t packets_add_counter(struct packets *packets, uint64_t parent, const char *name)
{
	Pf__Counter counter = PF__COUNTER__INIT;

	return add_track(packets, parent, name, &counter);
}

void packets_sample(struct packets *packets, uint64_t track, uint64_t time, double value)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Sample sample = PF__SAMPLE__INIT;

	sample.track = track;
	if (fabs(value) < 1e15 && value == floor(value)) {
		sample.value_case = PF__SAMPLE__VALUE_WHOLE;
		sample.whole = (int64_t)value;
	} else {
		sample.value_case = PF__SAMPLE__VALUE_REAL;
		sample.real = value;
	}
	packet.has_timestamp = true;
	packet.timestamp = time;
	packet.sample = &sample;
	packets_write(packets, &packet);
}
