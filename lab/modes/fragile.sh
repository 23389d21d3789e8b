# Workers that can be lost within a short job: by silence, by their health script or by decommissioning.

fragile_configure() { # conf dir
  : >"$1/excluded"
  cat >"$1/health" <<'SCRIPT'
#!/bin/bash
[[ ! -s $0.error ]] || echo "ERROR $(<"$0.error")"
SCRIPT
  chmod +x "$1/health"
  rm -f "$1/health.error"
  # By default a master tries for minutes to reach a NodeManager that has gone.
  add_properties "$1/yarn-site.xml" \
    yarn.client.nodemanager-connect.max-wait-ms=1000 \
    yarn.client.nodemanager-connect.retry-interval-ms=500 \
    yarn.nm.liveness-monitor.expiry-interval-ms=45000 \
    "yarn.resourcemanager.nodes.exclude-path=$1/excluded" \
    "yarn.nodemanager.health-checker.script.path=$1/health" \
    yarn.nodemanager.health-checker.interval-ms=2000
}
