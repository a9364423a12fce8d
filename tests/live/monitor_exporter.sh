#!/usr/bin/env bash
# Prometheus's own tools accept the file, and node_exporter serves it as another user.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"
need promtool prometheus-node-exporter curl setpriv ss
need_root

chmod 755 .
cpudwell monitor --textfile cpudwell.prom -i 200ms -n 3
check "promtool has no complaint" promtool check metrics <cpudwell.prom

setpriv --reuid 65534 --regid 65534 --clear-groups prometheus-node-exporter \
	--web.listen-address 127.0.0.1:0 --collector.disable-defaults --collector.textfile \
	--collector.textfile.directory "$SCRATCH" 2>exporter.log &
exporter=$!
find_address() { ss -Hltnp | grep "pid=$exporter," | grep -Eo '127\.0\.0\.1:[0-9]+' >address; }
eventually find_address
curl -sSf --noproxy '*' "http://$(<address)/metrics" >scraped
check_text "node_exporter reads it" scraped '^node_textfile_scrape_error 0'
check "and serves every series" \
	test "$(grep -c '^cpudwell_' scraped)" = "$(grep -c '^cpudwell_' cpudwell.prom)"
