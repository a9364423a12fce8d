# shellcheck shell=bash
# Turns QEMU's "virt" machine into a board: clusters, PMUs and idle states. Each function prints
# device-tree source that amends QEMU's own, from the settings in tests/board/run. The lower half of
# the CPUs is the little cluster.
# shellcheck disable=SC2154

cpu_references() {
	local cpu
	for ((cpu = $1; cpu < $2; cpu++)); do printf ' &{/cpus/cpu@%d}' "$cpu"; done
}

describe_clusters() {
	local cpu big
	echo '&{/cpus} { /delete-node/ cpu-map; };'
	for ((cpu = 0; cpu < cpus; cpu++)); do
		big=$((cpu >= cpus / 2))
		echo "&{/cpus/cpu@$cpu} { capacity-dmips-mhz = <$((512 << big))>; };"
		echo "&{/cpus} { cpu-map { cluster$big { core$((cpu - big * (cpus / 2))) {"
		echo "cpu = <&{/cpus/cpu@$cpu}>; }; }; }; };"
	done
}

describe_idle_states() {
	local cpu
	cat <<-END
		&{/cpus} { idle-states {
			entry-method = "psci";
			retention: cpu-retention {
				compatible = "arm,idle-state"; arm,psci-suspend-param = <1>;
				entry-latency-us = <40>; exit-latency-us = <40>; min-residency-us = <1000>;
			};
			off: cpu-off {
				compatible = "arm,idle-state"; arm,psci-suspend-param = <$deep_idle_request>;
				entry-latency-us = <250>; exit-latency-us = <250>; min-residency-us = <10000>;
			};
		}; };
	END
	for ((cpu = 0; cpu < cpus; cpu++)); do
		echo "&{/cpus/cpu@$cpu} { cpu-idle-states = <&retention &off>; };"
	done
}

# describe_partitioned_pmu CORE FIRST_CPU END_CPU: a GICv3 shares one interrupt between clusters.
describe_partitioned_pmu() {
	echo "&{/intc@8000000} { ppi-partitions { $1: interrupt-partition-$2 {"
	echo "affinity = <$(cpu_references "$2" "$3")>; }; }; };"
	echo "/ { pmu-$1 { compatible = \"arm,cortex-$1-pmu\"; interrupts = <1 7 4 &$1>; }; };"
}

# describe_unwired_pmu CORE FIRST_CPU END_CPU: a GICv2 cannot, so these interrupts never fire.
describe_unwired_pmu() {
	echo "/ { pmu-$1 { compatible = \"arm,cortex-$1-pmu\";"
	echo "interrupts = <$(seq -f '0 %g 4' $((200 + $2)) $((199 + $3)))>;"
	echo "interrupt-affinity = <$(cpu_references "$2" "$3")>; }; };"
}

describe_pmus() {
	case $arch-$pmu in
	arm64-none) echo '/ { /delete-node/ pmu; };' ;;
	arm64-two)
		echo '/ { /delete-node/ pmu; };'
		echo '&{/intc@8000000} { #interrupt-cells = <4>; };'
		describe_partitioned_pmu a53 0 $((cpus / 2))
		describe_partitioned_pmu a72 $((cpus / 2)) "$cpus"
		;;
	armhf-one)
		echo '/ { pmu { compatible = "arm,cortex-a15-pmu";'
		echo "interrupts = <1 7 $((((1 << cpus) - 1) << 8 | 4))>; }; };"
		;;
	armhf-two)
		describe_unwired_pmu a7 0 $((cpus / 2))
		describe_unwired_pmu a15 $((cpus / 2)) "$cpus"
		;;
	esac
}

# Partitions take a fourth cell, which every other interrupt then needs as well.
widen_interrupts() {
	if [[ $arch-$pmu == arm64-two ]]; then
		sed -E '/^\s*interrupts = /s/(0x\w+ 0x\w+ 0x\w+)/\1 0/g'
	else
		cat
	fi
}

# make_device_tree QEMU_DTB OUTPUT_DTB
make_device_tree() {
	{
		dtc -q -I dtb -O dts "$1" | widen_interrupts
		echo '/ { /delete-node/ pcie@10000000; };'
		if ((clusters == 2)); then describe_clusters; fi
		if [[ $arch == arm64 && $idle != none ]]; then describe_idle_states; fi
		describe_pmus
	} | dtc -q -I dts -O dtb -o "$2"
}
