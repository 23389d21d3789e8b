# Where the lab lives and which addresses it uses.

: "${LAB_STACK:=2}"
: "${LAB_ROOT:=${XDG_CACHE_HOME:-$HOME/.cache}/diag-lab}"
: "${LAB_MASTER:=127.0.0.1}"
: "${LAB_WORKERS:=127.0.0.11 127.0.0.12 127.0.0.13}"
: "${LAB_MODES:=}"
LAB_ROOT=$(realpath -m "$LAB_ROOT")
export LAB_STACK LAB_ROOT LAB_MASTER LAB_WORKERS LAB_MODES

die() {
  echo "lab: $*" >&2
  exit 1
}

[[ $LAB_STACK == [23] ]] || die "LAB_STACK is '$LAB_STACK'; it must be 2 or 3"

read -ra modes <<<"$LAB_MODES"

# A mode is a file in modes/. It may change the lab's variables, and add commands with functions such as command_failover.
# Functions named after it, such as fair_configure, add to a step: prepare, configure, java, formatted, started or
# ready, which is once HDFS can be written to.
run_hooks() { # step, its arguments
  local mode
  for mode in "${modes[@]}"; do
    ! declare -F "${mode}_$1" >/dev/null || "${mode}_$1" "${@:2}"
  done
}

jdk=$LAB_ROOT/jdk8
stack_dir=$LAB_ROOT/stack$LAB_STACK
client_conf=$stack_dir/conf/client
hadoop_jars="$stack_dir/hadoop/*"

# The harness reads these too. Each master runs a NameNode and a ResourceManager.
export LAB_MASTERS=$LAB_MASTER LAB_SCHEME=http LAB_RM_PORT=8088 LAB_HISTORY_PORT=19888 LAB_HDFS_PORT=9870
