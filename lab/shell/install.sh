# Installs Java 8, Apache's jars and the workload under LAB_ROOT.

require_tool() {
  command -v "$1" >/dev/null || die "$1 is needed and is not on the PATH"
}

require_installed() {
  [[ -d $client_conf ]] || die "stack $LAB_STACK is not installed; run 'lab up'"
}

install_from_conda_forge() { # prefix, package
  require_tool micromamba
  echo "lab: installing $2" >&2
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
}

copy_dependencies() { # pom, folder
  require_tool mvn
  echo "lab: installing $(basename "$1" .xml)" >&2
  rm -rf "$2"
  mvn --quiet --batch-mode --file "$1" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$2" >&2
}

install_jdk() {
  [[ -x $jdk/bin/java ]] || install_from_conda_forge "$jdk" openjdk=8
  compgen -G "$jdk/jre/lib/*/server/classes.jsa" >/dev/null || "$jdk/bin/java" -Xshare:dump >/dev/null
}

# A copy of the pom marks a finished installation, so a broken or outdated one is done again.
install_jars() { # hadoop or hive
  local pom=$source_dir/poms/$1$LAB_STACK.xml jars=$stack_dir/$1
  ! cmp -s "$pom" "$jars/pom.xml" || return 0
  copy_dependencies "$pom" "$jars"
  # These are older than Hadoop 3's own copies (Guava), or second bindings of SLF4J and the servlet API.
  case $1$LAB_STACK in
    hadoop3) rm -f "$jars"/{slf4j-log4j12-,log4j-1}*.jar ;;
    hive3) rm -f "$jars"/{guava-,jetty-,javax.servlet,jersey-,log4j-slf4j-impl-,log4j-1.2-api-}*.jar ;;
  esac
  cp "$pom" "$jars/pom.xml"
}

build_workload() {
  local jar=$stack_dir/workload.jar classes=$stack_dir/classes
  [[ ! -f $jar || -n $(find "$source_dir/workload" -newer "$jar") ]] || return 0
  rm -rf "$classes"
  mkdir -p "$classes"
  "$jdk/bin/javac" -proc:none -cp "$hadoop_jars" -d "$classes" "$source_dir"/workload/*.java
  "$jdk/bin/jar" cfe "$jar" com.example.events.CountEvents -C "$classes" .
}

# Hadoop 2.7 runs "kill -15 -PGID", which procps misreads, so that no container would ever be killed.
install_kill_wrapper() {
  mkdir -p "$stack_dir/bin"
  cat >"$stack_dir/bin/kill" <<'SCRIPT'
#!/bin/bash
kill "$1" -- "${@: -1}"
SCRIPT
  chmod +x "$stack_dir/bin/kill"
}

install_missing() {
  install_jdk
  install_jars hadoop
  install_jars hive
  build_workload
  install_kill_wrapper
}
