# shellcheck shell=bash
# What the boards take from Debian 12, and the cache that holds it. The host's own package state
# is left alone, so this needs no privilege and works on any distribution that has apt.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/cpudwell

die() {
	echo "board: $*" >&2
	exit 125
}

triple_of() {
	case $1 in
	arm64) echo aarch64-linux-gnu ;;
	armhf) echo arm-linux-gnueabihf ;;
	*) die "no board has the architecture '$1': choose arm64 or armhf" ;;
	esac
}

digest() { sha256sum | cut -c1-12; }

# cached NAME FUNCTION [ARGUMENT...]: leaves $CACHE/NAME complete. The first caller runs FUNCTION
# in an empty folder, which takes the name only on success; the others wait for it.
cached() {
	local entry=$CACHE/$1
	shift
	[[ -d $entry ]] && return
	mkdir -p "$CACHE"
	(
		flock 9
		[[ -d $entry ]] && exit
		rm -rf "$entry.partial"
		mkdir "$entry.partial"
		cd "$entry.partial" || exit
		"$@" >&2
		mv "$entry.partial" "$entry"
	) 9>"$entry.lock"
}

# apt_open ARCH: points apt at a private state in ./apt, which knows ARCH and the host's own.
apt_open() {
	local mirror=${DEBIAN_MIRROR:-http://deb.debian.org}
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	[[ -e $keyring ]] || die "cannot verify Debian's packages: install debian-archive-keyring"
	mkdir -p apt/lists/partial apt/archives/partial apt/empty
	cat >apt/sources.list <<-END
		deb [signed-by=$keyring] $mirror/debian bookworm main
		deb [signed-by=$keyring] $mirror/debian-security bookworm-security main
	END
	cat >apt/config <<-END
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		#clear APT::Architectures;
		APT::Architecture "$1";
		APT::Architectures { "$1"; "$(dpkg --print-architecture)"; };
		APT::Default-Release "";
		APT::Install-Recommends false;
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages none;
		Acquire::Retries 3;
		Dir::Cache "$PWD/apt";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::PreferencesParts "$PWD/apt/empty";
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "$PWD/apt/empty";
		Dir::State::Lists "$PWD/apt/lists";
		Dir::State::status "/dev/null";
		Debug::NoLocking true;
	END
	apt-get -c apt/config -qq update
}

# dependency_of PACKAGE REGEX: the first of the package's dependencies that matches.
dependency_of() {
	apt-cache -c apt/config depends "$1" |
		awk -v wanted="$2" '$1 == "Depends:" && $2 ~ wanted && !found++ { print $2 }
			END { exit !found }'
}

SYSROOT_PACKAGES=(
	libc6-dev libpfm4-dev libtraceevent-dev libzstd-dev libjson-c-dev libncurses-dev
	libprotobuf-c-dev uthash-dev
	busybox-static linux-perf trace-cmd
)

make_sysroot() {
	local package link
	echo "board: fetching Debian's $1 libraries"
	apt_open "$1"
	apt-get -c apt/config -qq install --download-only "${SYSROOT_PACKAGES[@]}"
	for package in apt/archives/*.deb; do dpkg-deb -x "$package" .; done
	rm -rf apt usr/share/{doc,man,locale,perl}
	# An absolute link would lead out of the sysroot, to the host's libraries.
	find . -type l -lname '/*' | while read -r link; do
		ln -sfnr ".$(readlink "$link")" "$link"
	done
}

# need_sysroot ARCH: sets SYSROOT.
need_sysroot() {
	triple_of "$1" >/dev/null
	SYSROOT=$CACHE/sysroot-$1-$(digest <<<"${SYSROOT_PACKAGES[*]}")
	cached "${SYSROOT##*/}" make_sysroot "$1"
}

# Leaves the distribution's modules that the guest needs in ./boot-modules, numbered in load order.
pick_boot_modules() {
	local release=$1 path count=10
	PATH=$PATH:/usr/sbin:/sbin
	depmod -b image "$release"
	mkdir boot-modules
	modprobe -C /dev/null -d image -S "$release" -a --show-depends virtio_mmio 9pnet_virtio 9p \
		cpufreq_userspace cpufreq_ondemand cpufreq_powersave |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r path; do
			count=$((count + 1))
			xz -dcf "$path" >"boot-modules/$count-$(basename "$path" .xz)"
		done
}

make_kernel() {
	local arch=$1 series=$2 flavour=${1/armhf/armmp} image release common kbuild package
	echo "board: fetching Linux $series for $arch"
	apt_open "$arch"
	[[ $series == 6.1 ]] || flavour=$series-$flavour
	image=$(dependency_of "linux-image-$flavour" '^linux-image-')
	release=${image#linux-image-}
	common=$(dependency_of "linux-headers-$release" '-common$')
	kbuild=$(dependency_of "linux-headers-$release" '^linux-kbuild-')
	apt-get -c apt/config -qq download "$image" "linux-headers-$release" "$common" \
		"$kbuild:$(dpkg --print-architecture)"
	dpkg-deb -x linux-image-*.deb image
	for package in linux-{headers,kbuild}-*.deb; do dpkg-deb -x "$package" .; done
	mv "image/boot/vmlinuz-$release" vmlinuz
	pick_boot_modules "$release"
	rm -rf apt image ./*.deb

	ln -s "usr/src/linux-headers-$release" headers
	sed -i "s| /usr/src/| ${PWD%.partial}/usr/src/|" headers/Makefile
	# Beside a vmlinux, the build would want pahole for each module.
	rm -f headers/vmlinux
}

# need_kernel ARCH SERIES: sets KERNEL, a folder with vmlinuz, headers and boot-modules.
need_kernel() {
	KERNEL=$CACHE/linux-$1-$2
	cached "${KERNEL##*/}" make_kernel "$1" "$2"
}

make_modules() {
	cp -R "$2" source
	make -s -j"$(nproc)" -C "$KERNEL/headers/" M="$PWD/source" KCFLAGS=-Werror \
		CROSS_COMPILE="$(triple_of "$1")-" modules >log 2>&1 || die "$(cat log)"
	mv source/*.ko .
	rm -rf source log
}

# need_modules ARCH FOLDER: sets MODULES, which holds FOLDER's modules built for $KERNEL.
need_modules() {
	MODULES=$KERNEL/modules-$(cat "$2"/Kbuild "$2"/*.[ch] | digest)
	cached "${MODULES#"$CACHE"/}" make_modules "$1" "$2"
}
