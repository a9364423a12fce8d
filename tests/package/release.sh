#!/usr/bin/env bash
# Each way of getting cpudwell does its main job away from the checkout. Nothing is installed here.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

version=$(cpudwell --version | cut -d' ' -f2)
need dpkg
deb=$SOURCE_DIR/build/cpudwell_${version}_$(dpkg --print-architecture).deb
[[ -e $deb ]] || skip "run ./dev package first"

does_its_job() {
	env -i PATH=/usr/bin:/bin "$2" stat -e task-clock --html page.html -o run.json -- sleep 0.2
	check_json "$1 measures a command" run.json 'conserved and .command.exit_status == 0 and .window.duration_ns > 2e8'
	check_text "$1 carries the page's script" page.html Dygraph
	rm page.html run.json
}

cmake --install "$BUILD_DIR" --prefix "$PWD/prefix" >/dev/null
does_its_job "cmake --install" prefix/bin/cpudwell

dpkg -x "$deb" package
does_its_job "the package" package/usr/bin/cpudwell
dpkg -f "$deb" Depends >depends
for library in libpfm4 libtraceevent1 libzstd1; do check_text "it depends on $library" depends "$library"; done
for file in share/man/man1/cpudwell-stat.1 share/bash-completion/completions/cpudwell \
	share/zsh/vendor-completions/_cpudwell include/cpudwell.h; do
	check "it has $file" test -s "package/usr/$file"
done
check_text "its service names the installed program" package/usr/lib/systemd/system/cpudwell-monitor.service \
	'^ExecStart=/usr/bin/cpudwell '

for limit in "$(uname -m)=5000000" arm64=3000000 armhf=3000000; do
	name=cpudwell-$version-${limit%=*}
	tar -xf "$SOURCE_DIR/build/$name.tar.gz"
	size=$(stat -c %s "$name/cpudwell")
	check "$name's program, of $size bytes, is under ${limit#*=}" test "$size" -lt "${limit#*=}"
	readelf -l "$name/cpudwell" >segments
	check_no_text "and static" segments INTERP
done
does_its_job "the tarball" "cpudwell-$version-$(uname -m)/cpudwell"
