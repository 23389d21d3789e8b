# Kerberos on every port, HTTPS with a private CA, and access lists. The users are:
#   etl    owns the jobs. It is in the realm CORP.TEST too, which the cluster's realm trusts
#   alice  may read every job, but no logs
#   bob    may read neither
#   diag   the agent, which may read everything. Its tickets are short, as are everyone's cookies

LAB_SCHEME=https LAB_RM_PORT=8090 LAB_HISTORY_PORT=19890 LAB_HDFS_PORT=9871

realm=LAB.TEST
users_realm=CORP.TEST
kdc_address=127.0.0.1:18888
ticket_seconds=10
secrets=$stack_dir/conf/secrets
store_password=changeit

export KRB5_CONFIG=$secrets/krb5.conf KRB5_KDC_PROFILE=$secrets/kdc.conf KRB5CCNAME=FILE:$secrets/$superuser.cache
PATH=$PATH:/usr/sbin
mode_daemons+=(kdc)
curl_flags+=(--negotiate --user : --cacert "$secrets/ca.pem")
# Java 8 otherwise asks for referrals, which this KDC has none of.
java_flags+=("-Djava.security.krb5.conf=$KRB5_CONFIG" -Dsun.security.krb5.disableReferrals=true)

krb5_conf() {
  cat <<CONF
[libdefaults]
  default_realm = $realm
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  udp_preference_limit = 1
  renew_lifetime = 7d
[realms]
  $realm = {
    kdc = $kdc_address
  }
  $users_realm = {
    kdc = $kdc_address
  }
CONF
}

kdc_conf() {
  local name
  printf '%s\n' '[kdcdefaults]' "kdc_listen = $kdc_address" "kdc_tcp_listen = $kdc_address" \
    '[logging]' 'kdc = STDERR' '[realms]'
  for name in "$realm" "$users_realm"; do
    printf '%s\n' "$name = {" "database_name = $secrets/$name.db" "key_stash_file = $secrets/$name.stash" \
      'max_renewable_life = 7d' 'default_principal_flags = +preauth' '}'
  done
}

add_principals() { # realm, keytab's name, principals; prints kadmin's commands
  local name
  for name in "${@:3}"; do
    printf '%s\n' "addprinc -randkey $name@$1" "ktadd -k $secrets/$2.keytab $name@$1"
  done
}

make_realms() {
  local name hosts trust="addprinc -pw $RANDOM$RANDOM$RANDOM krbtgt/$realm@$users_realm"
  krb5_conf >"$KRB5_CONFIG"
  kdc_conf >"$KRB5_KDC_PROFILE"
  for name in "$realm" "$users_realm"; do
    kdb5_util -r "$name" -P "$RANDOM$RANDOM$RANDOM" create -s
  done
  # Hadoop 2.7 wants a ticket for the host as the URL has it, and a standby's redirect has a name.
  read -ra hosts <<<"localhost $LAB_MASTERS $LAB_WORKERS"
  {
    for name in "$superuser" "$job_user" alice bob diag; do
      add_principals "$realm" "$name" "$name"
    done
    add_principals "$realm" services "$superuser/localhost"
    add_principals "$realm" http "${hosts[@]/#/HTTP/}"
    echo "modprinc -maxlife ${ticket_seconds}s -maxrenewlife $((2 * ticket_seconds))s diag"
    echo "$trust"
  } | kadmin.local -r "$realm"
  { add_principals "$users_realm" "$job_user@$users_realm" "$job_user" && echo "$trust"; } |
    kadmin.local -r "$users_realm"
}

make_certificates() {
  local host names=DNS:localhost new_key=(openssl req -x509 -newkey rsa:2048 -nodes -days 365)
  for host in $LAB_MASTERS $LAB_WORKERS; do
    if [[ $host == *[a-z]* ]]; then names+=,DNS:$host; else names+=,IP:$host; fi
  done
  "${new_key[@]}" -subj '/CN=Lab CA' -keyout "$secrets/ca.key" -out "$secrets/ca.pem"
  "${new_key[@]}" -subj /CN=lab -keyout "$secrets/server.key" -out "$secrets/server.pem" -CA "$secrets/ca.pem" \
    -CAkey "$secrets/ca.key" -addext "subjectAltName=$names" -addext basicConstraints=CA:FALSE
  openssl pkcs12 -export -in "$secrets/server.pem" -inkey "$secrets/server.key" -passout "pass:$store_password" \
    -out "$secrets/server.p12"
  "$jdk/bin/keytool" -importcert -noprompt -file "$secrets/ca.pem" -storetype JKS -storepass "$store_password" \
    -keystore "$secrets/truststore.jks"
}

start_kdc() { # seconds by which its clock is ahead
  # The pid file is there to put this stack's folder on the command line.
  start_process kdc krb5kdc -n -r "$realm" -r "$users_realm" -T "$1" -P "$secrets/kdc.pid"
  until (: <>"/dev/tcp/${kdc_address/://}") 2>/dev/null; do
    sleep 0.1
    [[ -d /proc/$(<"$pid_dir/kdc.pid") ]] || die "the KDC has ended; see $log_dir/kdc.log"
  done
}

log_in() { # user, cache's name, kinit's arguments
  kinit -k -t "$secrets/$1.keytab" -c "FILE:$secrets/$2.cache" "${@:3}" "$1"
}

secure_prepare() {
  local tool
  for tool in krb5kdc kadmin.local kinit openssl; do
    require_tool "$tool"
  done
  mkdir -p "$secrets" "$client_conf"
  chmod 700 "$secrets"
  make_realms >"$log_dir/secrets.log" 2>&1
  make_certificates >>"$log_dir/secrets.log" 2>&1
  "$jdk/bin/javac" -proc:none -cp "$hadoop_jars" -d "$client_conf" "$source_dir/modes/SecureIOUtils.java"
  start_kdc 0
  log_in "$superuser" "$superuser"
  log_in "$job_user" "$job_user"
}

secure_java() { # user
  klist -s "$secrets/$1.cache" || log_in "$1" "$1"
  java_variables=("KRB5CCNAME=FILE:$secrets/$1.cache")
}

secure_configure() { # conf dir, host, port offset
  local principal=$superuser/localhost@$realm keytab=$secrets/services.keytab admins=$superuser,diag
  local groups="dr.who=;alice=;bob=;HTTP=;diag=hadoop;$superuser=hadoop;$job_user=hadoop"
  [[ -d $1/org ]] || cp -r "$client_conf/org" "$1"
  add_properties "$1/core-site.xml" \
    hadoop.security.authentication=kerberos \
    hadoop.ssl.enabled.protocols=TLSv1.2 \
    "hadoop.security.auth_to_local=RULE:[1:\$1@\$0](.*@$users_realm)s/@.*// DEFAULT" \
    "hadoop.user.group.static.mapping.overrides=$groups" \
    hadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer \
    hadoop.http.authentication.type=kerberos \
    'hadoop.http.authentication.kerberos.principal=*' \
    "hadoop.http.authentication.kerberos.keytab=$secrets/http.keytab" \
    "hadoop.http.authentication.token.validity=$ticket_seconds"
  add_properties "$1/hdfs-site.xml" \
    dfs.http.policy=HTTPS_ONLY \
    "dfs.namenode.https-address=$LAB_MASTER:$LAB_HDFS_PORT" \
    "dfs.datanode.https.address=$2:$((9830 + $3))" \
    dfs.block.access.token.enable=true \
    dfs.data.transfer.protection=authentication \
    dfs.{namenode,datanode}".kerberos.principal=$principal" \
    dfs.{namenode,datanode}".keytab.file=$keytab" \
    'dfs.web.authentication.kerberos.principal=*' \
    "dfs.web.authentication.kerberos.keytab=$secrets/http.keytab" \
    "dfs.web.authentication.token.validity=$ticket_seconds"
  add_properties "$1/yarn-site.xml" \
    yarn.http.policy=HTTPS_ONLY \
    "yarn.nodemanager.webapp.https.address=$2:8044" \
    yarn.{resourcemanager,nodemanager}".principal=$principal" \
    yarn.{resourcemanager,nodemanager}".keytab=$keytab" \
    "yarn.nodemanager.container-localizer.java.opts=-Xmx256m ${java_flags[*]}" \
    yarn.acl.enable=true \
    "yarn.admin.acl=$admins"
  add_properties "$1/capacity-scheduler.xml" "yarn.scheduler.capacity.root.acl_administer_queue=$superuser"
  add_properties "$1/mapred-site.xml" \
    mapreduce.jobhistory.http.policy=HTTPS_ONLY \
    "mapreduce.jobhistory.webapp.https.address=$LAB_MASTER:$LAB_HISTORY_PORT" \
    "mapreduce.jobhistory.principal=$principal" \
    "mapreduce.jobhistory.keytab=$keytab" \
    mapreduce.cluster.acls.enabled=true \
    "mapreduce.cluster.administrators=$admins,alice" \
    "mapreduce.application.classpath=$client_conf,$hadoop_jars" \
    {yarn.app.mapreduce.am.admin-command-opts,mapreduce.admin.{map,reduce}.child.java.opts}"=${java_flags[*]}"
  properties \
    ssl.server.keystore.type=pkcs12 \
    "ssl.server.keystore.location=$secrets/server.p12" \
    "ssl.server.truststore.location=$secrets/truststore.jks" \
    ssl.server.{keystore.password,keystore.keypassword,truststore.password}"=$store_password" >"$1/ssl-server.xml"
  properties \
    "ssl.client.truststore.location=$secrets/truststore.jks" \
    "ssl.client.truststore.password=$store_password" >"$1/ssl-client.xml"
}

command_env() {
  printf 'export %s=%q\n' HADOOP_CONF_DIR "$client_conf" KRB5_CONFIG "$KRB5_CONFIG" \
    KRB5CCNAME "FILE:$secrets/user.cache"
}

command_kinit() { # user, kinit's arguments
  [[ -f $secrets/${1:-}.keytab ]] || die "kinit takes $job_user, $job_user@$users_realm, alice, bob or diag"
  log_in "$1" user "${@:2}"
}

command_curl() {
  secure_java "$job_user"
  exec env "${java_variables[@]}" curl --silent --show-error --noproxy '*' --max-time 120 "${curl_flags[@]}" "$@"
}

command_kadmin() {
  kadmin.local -r "$realm" "$@"
}

command_kdc() { # stop, or start and the seconds by which its clock is ahead
  [[ ${1:-} == stop || ${1:-} == start ]] || die "kdc takes stop or start"
  stop_daemons "$pid_dir/kdc.pid"
  [[ $1 == stop ]] || start_kdc "${2:-0}"
}
