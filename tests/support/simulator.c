#include "simulator.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "random.h"

#define BATCH 256
#define NOBODY 0

enum condition {
	UNBORN,
	SLEEPING,
	QUEUED,
	RUNNING
};

struct simulated_thread {
	enum condition condition;
	int cpu;
	bool in_command;
};

struct simulated_cpu {
	uint32_t current, *queue;
	size_t queued;
	int idle; /* 0 is active */
};

struct simulator {
	uint64_t random, time, hits;
	struct simulated_thread *threads; /* by id, from 1 */
	struct simulated_cpu *cpus;
	int frequency[2];
	bool observed, in_window;
	int overflowing; /* a CPU, or NO_INDEX */
	struct event batch[BATCH];
	size_t batched;
};

static int pick(struct simulation *s, size_t limit)
{
	return (int)random_below(&s->simulator->random, limit);
}

static int half_of(const struct simulation *s, int cpu)
{
	return cpu >= s->cpus / 2;
}

static void keep_truth(struct simulation *s, uint64_t ns)
{
	struct simulator *sim = s->simulator;
	struct truth *truth = &s->truth;
	int depth[2] = {0}, awake[2] = {0}, busy = 0, own = 0, crowded = 0, empty = 0;

	for (int number = 0; number < s->cpus; number++) {
		const struct simulated_cpu *cpu = &sim->cpus[number];
		struct true_cpu *own_truth = &truth->cpus[number];
		int half = half_of(s, number), here = (int)cpu->queued + (cpu->current != NOBODY);

		own_truth->depth_ns[here] += ns;
		own_truth->idle_ns[cpu->idle] += ns;
		own_truth->frequency_ns[sim->frequency[half]] += ns;
		own_truth->active_ns[sim->frequency[half]] += cpu->idle ? 0 : ns;
		own_truth->busy_ns += cpu->current ? ns : 0;
		own_truth->command_run_ns += sim->threads[cpu->current].in_command ? ns : 0;
		depth[half] += here;
		awake[half] += !cpu->idle;
		busy += cpu->current != NOBODY;
		crowded += here > 1;
		empty += here == 0;
		own += sim->threads[cpu->current].in_command;
		for (size_t i = 0; i < cpu->queued; i++) {
			own += sim->threads[cpu->queue[i]].in_command;
			truth->command_wait_ns += sim->threads[cpu->queue[i]].in_command ? ns : 0;
		}
		truth->wait_ns += cpu->queued * ns;
	}
	for (int half = 0; half < 2; half++) {
		truth->cluster_depth_ns[half][depth[half]] += ns;
		truth->cluster_idle_ns[half] += awake[half] ? 0 : ns;
	}
	truth->system_depth_ns[depth[0] + depth[1]] += ns;
	truth->busy_cpus_ns[busy] += ns;
	truth->command_depth_ns[own] += ns;
	truth->imbalance_ns += crowded && empty ? ns : 0;
	truth->run_ns += (uint64_t)busy * ns;
	truth->duration_ns += ns;
}

static void pass_time(struct simulation *s)
{
	uint64_t ns = pick(s, 8) ? (uint64_t)pick(s, 400 * NS_PER_US / (size_t)s->cpus) : 0;

	if (s->keep_truth && s->simulator->in_window)
		keep_truth(s, ns);
	s->simulator->time += ns;
}

static void flush(struct simulation *s)
{
	if (s->sink->events(s->sink, s->simulator->batch, s->simulator->batched))
		abort();
	s->simulator->batched = 0;
}

/* `logger` is the CPU whose ring it would go through. */
static void emit(struct simulation *s, int logger, struct event event)
{
	struct simulator *sim = s->simulator;

	sim->hits += event_is_hit(&event);
	if (!sim->observed ||
	    (event_is_hit(&event) &&
	     (logger == sim->overflowing || (s->drop_one_in && !pick(s, (size_t)s->drop_one_in)))))
		return;
	event.time = sim->time;
	sim->batch[sim->batched++] = event;
	if (sim->batched == BATCH)
		flush(s);
}

static void emit_plain(struct simulation *s, enum event_kind kind, int cpu, uint32_t tid)
{
	emit(s, pick(s, (size_t)s->cpus), event_at(0, kind, cpu, tid));
}

static void enqueue(struct simulation *s, uint32_t tid, int number)
{
	struct simulated_cpu *cpu = &s->simulator->cpus[number];

	*ARRAY_PUSH(cpu->queue, cpu->queued) = tid;
	s->simulator->threads[tid].condition = QUEUED;
	s->simulator->threads[tid].cpu = number;
}

static uint32_t dequeue_any(struct simulation *s, struct simulated_cpu *cpu)
{
	if (!cpu->queued)
		return NOBODY;
	uint32_t *place = &cpu->queue[pick(s, cpu->queued)], tid = *place;

	*place = cpu->queue[--cpu->queued];
	return tid;
}

static void set_idle(struct simulation *s, int cpu, int level)
{
	struct event event = event_at(0, EVENT_IDLE, cpu, 0);

	event.idle_state = level - 1;
	s->simulator->cpus[cpu].idle = level;
	emit(s, cpu, event);
	pass_time(s);
}

static void reschedule(struct simulation *s, int number)
{
	struct simulator *sim = s->simulator;
	struct simulated_cpu *cpu = &sim->cpus[number];
	struct event event = event_at(0, EVENT_SWITCH, number, cpu->current);

	if (cpu->idle)
		set_idle(s, number, 0);
	event.next_tid = dequeue_any(s, cpu);
	if (event.tid || event.next_tid) {
		int fate = pick(s, 20);

		event.state = !event.tid || (fate < 5 && event.next_tid) ? LEAVES_RUNNABLE
			      : fate == 5				 ? LEAVES_DEAD
			      : fate == 6				 ? LEAVES_BLOCKED
									 : LEAVES_SLEEPING;
		if (event.tid && event.state == LEAVES_RUNNABLE)
			enqueue(s, event.tid, number);
		else
			sim->threads[event.tid].condition =
				event.state == LEAVES_DEAD ? UNBORN : SLEEPING;
		sim->threads[event.next_tid].condition = RUNNING;
		cpu->current = event.next_tid;
		s->truth.cpus[number].switches += sim->in_window;
		emit(s, number, event);
		pass_time(s);
	}
	if (!cpu->current)
		set_idle(s, number, 1 + pick(s, SIMULATED_IDLE_STATES));
}

/* Whatever the thread's condition, the kernel may log a wake-up for it. */
static void wake(struct simulation *s, int cpu)
{
	struct simulator *sim = s->simulator;
	uint32_t tid = 1 + (uint32_t)pick(s, (size_t)s->threads), parent = sim->cpus[cpu].current;
	struct simulated_thread *thread = &sim->threads[tid];
	int target = pick(s, (size_t)s->cpus);

	if (thread->condition == UNBORN && (parent || !sim->observed)) {
		struct event fork = event_at(0, EVENT_FORK, cpu, tid);

		fork.fork.parent_tid = parent;
		fork.fork.same_process = (uint32_t)pick(s, 2);
		thread->in_command = sim->threads[parent].in_command;
		emit(s, cpu, fork);
		emit_plain(s, EVENT_WAKEUP_NEW, target, tid);
		enqueue(s, tid, target);
	} else if (thread->condition == SLEEPING) {
		if (!pick(s, 4)) {
			emit_plain(s, EVENT_MIGRATE, target, tid);
			pass_time(s);
		}
		emit_plain(s, EVENT_WAKEUP, target, tid);
		enqueue(s, tid, target);
	} else if (thread->condition != UNBORN) {
		emit_plain(s, EVENT_WAKEUP, thread->cpu, tid);
	}
}

static void migrate(struct simulation *s, int from)
{
	uint32_t tid = dequeue_any(s, &s->simulator->cpus[from]);
	struct event event = event_at(0, EVENT_MIGRATE, pick(s, (size_t)s->cpus), tid);

	if (!tid)
		return;
	event.from_cpu = (uint32_t)from;
	emit(s, from, event);
	enqueue(s, tid, event.cpu);
}

static void emit_frequency(struct simulation *s, enum event_kind kind, int cpu)
{
	struct event event = event_at(0, kind, cpu, 0);

	event.khz = SIMULATED_KHZ(s->simulator->frequency[half_of(s, cpu)]);
	emit(s, pick(s, (size_t)s->cpus), event);
}

void simulation_run(struct simulation *s, uint64_t hits)
{
	for (uint64_t end = s->simulator->hits + hits; s->simulator->hits < end;) {
		int cpu = pick(s, (size_t)s->cpus), action = pick(s, 100);

		if (!pick(s, 25 * (size_t)s->cpus)) {
			s->simulator->frequency[half_of(s, cpu)] = pick(s, SIMULATED_FREQUENCIES);
			emit_frequency(s, EVENT_FREQUENCY, cpu);
		} else if (action < 38) {
			wake(s, cpu);
		} else if (action < 46) {
			migrate(s, cpu);
		} else {
			reschedule(s, cpu);
		}
		pass_time(s);
	}
	if (s->simulator->observed)
		flush(s);
}

/* As a capture does: wake every CPU, then list the threads. */
static void take_snapshot(struct simulation *s)
{
	struct event end = event_at(0, EVENT_SNAPSHOT_END, 0, 0);

	for (int cpu = 0; cpu < s->cpus; cpu++)
		reschedule(s, cpu);
	emit_plain(s, EVENT_SNAPSHOT_BEGIN, 0, 0);
	emit_frequency(s, EVENT_STATE_FREQUENCY, 0);
	emit_frequency(s, EVENT_STATE_FREQUENCY, s->cpus - 1);
	for (uint32_t tid = 1; tid <= (uint32_t)s->threads; tid++) {
		const struct simulated_thread *thread = &s->simulator->threads[tid];
		struct event name = event_at(0, EVENT_THREAD_NAME, 0, tid);

		struct event process = event_at(0, EVENT_THREAD_PROCESS, 0, tid);

		if (thread->condition == UNBORN)
			continue;
		process.pid = tid;
		emit(s, 0, process);
		TEXT_COPY(name.name, format_label("worker %u", tid).text);
		emit(s, 0, name);
		if (thread->in_command)
			emit_plain(s, EVENT_COMMAND_THREAD, 0, tid);
		if (thread->condition >= QUEUED)
			emit_plain(s, EVENT_STATE_RUNNABLE, thread->cpu, tid);
	}
	end.lists_threads = 1;
	emit(s, 0, end);
}

static void describe(struct simulation *s)
{
	struct machine *machine = &s->info.machine;
	struct cpuset all = {0}, halves[2] = {0};

	for (int cpu = 0; cpu < s->cpus; cpu++) {
		cpuset_add(&all, cpu);
		cpuset_add(&halves[half_of(s, cpu)], cpu);
	}
	machine_set_cpus(machine, &all);
	for (int half = 0; half < 2; half++) {
		machine_add_cluster(machine, &halves[half])->capacity = 512U << half;
		machine_add_domain(machine, &halves[half]);
	}
	FOR_EACH_CPU(cpu, &all) {
		machine->cpus[cpu].idle_state_count = SIMULATED_IDLE_STATES;
		for (int state = 0; state < SIMULATED_IDLE_STATES; state++)
			TEXT_COPY(machine->cpus[cpu].idle_states[state].name,
				  format_label("C%d", state).text);
	}
	machine_finish(machine);
	TEXT_COPY(s->info.transport, "a simulator");
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		s->info.measures[measure].source = SOURCE_TRACEPOINT;
}

static uint64_t *new_histogram(const struct simulation *s)
{
	return xcalloc(s->keep_truth ? (size_t)MAX(s->threads, s->cpus) + 1 : 0, sizeof(uint64_t));
}

void simulation_start(struct simulation *s)
{
	struct simulator *sim = s->simulator = xcalloc(1, sizeof(*sim));

	sim->random = s->seed;
	sim->time = NS_PER_S;
	sim->overflowing = NO_INDEX;
	sim->threads = xcalloc((size_t)s->threads + 1, sizeof(*sim->threads));
	sim->cpus = xcalloc((size_t)s->cpus, sizeof(*sim->cpus));
	s->truth = (struct truth){
		.cpus = xcalloc((size_t)s->cpus, sizeof(struct true_cpu)),
		.cluster_depth_ns = {new_histogram(s), new_histogram(s)},
		.system_depth_ns = new_histogram(s),
		.busy_cpus_ns = new_histogram(s),
		.command_depth_ns = new_histogram(s),
	};
	for (int cpu = 0; cpu < s->cpus; cpu++)
		s->truth.cpus[cpu].depth_ns = new_histogram(s);
	describe(s);

	for (int tid = 1; tid <= s->threads; tid++)
		sim->threads[tid].condition = SLEEPING;
	simulation_run(s, 100 * (uint64_t)s->cpus);
	for (int tid = 1; tid <= s->threads; tid += 2)
		sim->threads[tid].in_command = true;
	if (s->sink->begin(s->sink, &s->info))
		abort();
	sim->observed = true;
	take_snapshot(s);
	emit_plain(s, EVENT_WINDOW_OPEN, 0, 0);
	sim->in_window = true;
}

void simulation_overflow(struct simulation *s, int cpu, uint64_t hits)
{
	emit_plain(s, EVENT_GAP_BEGIN, cpu, 0);
	s->simulator->overflowing = cpu;
	simulation_run(s, hits * (uint64_t)s->cpus);
	s->simulator->overflowing = NO_INDEX;
	emit_plain(s, EVENT_GAP_END, cpu, 0);
	emit(s, cpu, event_total(0, TOTAL_LOST_EVENTS, 0, 0, hits));
	take_snapshot(s);
}

void simulation_close_window(struct simulation *s)
{
	emit_plain(s, EVENT_WINDOW_CLOSE, 0, 0);
	s->simulator->in_window = false;
	flush(s);
}

void simulation_deinit(struct simulation *s)
{
	for (int cpu = 0; cpu < s->cpus; cpu++) {
		free(s->simulator->cpus[cpu].queue);
		free(s->truth.cpus[cpu].depth_ns);
	}
	free(s->truth.cpus);
	free(s->truth.cluster_depth_ns[0]);
	free(s->truth.cluster_depth_ns[1]);
	free(s->truth.system_depth_ns);
	free(s->truth.busy_cpus_ns);
	free(s->truth.command_depth_ns);
	free(s->simulator->threads);
	free(s->simulator->cpus);
	free(s->simulator);
	stream_info_deinit(&s->info);
}
