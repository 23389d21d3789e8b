package hadoopconf

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"diag/collectors/internal/textfile"
)

// siteFile returns the path of another program's settings: beside Hadoop's, where that program's variables say, or
// in the folder next to Hadoop's, as /etc/tez/conf is to /etc/hadoop/conf.
func siteFile(hadoopDir, program, name string) string {
	variable := strings.ToUpper(program)
	dirs := []string{os.Getenv(variable + "_CONF_DIR"), hadoopDir}
	if home := os.Getenv(variable + "_HOME"); home != "" {
		dirs = append(dirs, filepath.Join(home, "conf"))
	}
	dirs = append(dirs, filepath.Join(hadoopDir, "..", "..", program, "conf"))

	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, name)); dir != "" && err == nil {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(hadoopDir, name)
}

// TimelineServers returns the base URL of the Timeline Server v1, if Tez or Hive writes to it.
func (c Conf) TimelineServers() []string {
	written := strings.Contains(c.Get("tez.history.logging.service.class"), ".ATS") || c.hasHiveHook("ATSHook")
	if !written || !strings.EqualFold(c.Get("yarn.timeline-service.enabled"), "true") {
		return nil
	}
	scheme, key, port := "http", "yarn.timeline-service.webapp.address", "8188"
	if c.https("yarn.http.policy") {
		scheme, key, port = "https", "yarn.timeline-service.webapp.https.address", "8190"
	}
	host := cmp.Or(hostOf(c.Get("yarn.timeline-service.hostname")), hostOf(c.Get("yarn.timeline-service.address")))
	return appendURL(nil, scheme, c.Get(key), host, port)
}

// TezHistoryDir returns the folder of Tez's proto or simple history. Without one, the simple history is among the
// ApplicationMaster's logs.
func (c Conf) TezHistoryDir() string {
	switch class := c.Get("tez.history.logging.service.class"); {
	case strings.HasSuffix(class, ".ProtoHistoryLoggingService"):
		return c.Get("tez.history.logging.proto-base-dir")
	case class == "", strings.HasSuffix(class, ".SimpleHistoryLoggingService"):
		return c.Get("tez.simple.history.logging.dir")
	}
	return ""
}

// HiveHookDir returns the folder of Hive's proto hook. A client's hive-site.xml may name it without the hook, which
// only HiveServer2's has.
func (c Conf) HiveHookDir() string { return c.Get("hive.hook.proto.base-directory") }

func (c Conf) hasHiveHook(class string) bool {
	return strings.Contains(c.Get("hive.exec.pre.hooks")+c.Get("hive.exec.post.hooks"), class)
}

// sparkSetting is a line of a properties file.
var sparkSetting = regexp.MustCompile(`(?m)^[ \t]*(spark\.[^\s=:]+)[ \t=:]+(\S[^\r\n]*)`)

// loadSpark takes Spark's settings, if its file can be read.
func (l loader) loadSpark(name string) {
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()

	text, _ := io.ReadAll(io.LimitReader(textfile.Decode(file), maxFileBytes)) // as much as there is
	for _, match := range sparkSetting.FindAllSubmatch(text, -1) {
		l.conf[string(match[1])] = strings.NewReplacer(`\:`, ":", `\=`, "=").Replace(string(match[2]))
	}
}

// SparkEventDir returns the folder to which Spark's drivers write their event logs.
func (c Conf) SparkEventDir() string {
	return cmp.Or(c.Get("spark.eventLog.dir"), c.Get("spark.history.fs.logDirectory"))
}

// SparkHistoryServers returns the base URL of Spark's history server.
func (c Conf) SparkHistoryServers() []string {
	address := c.Get("spark.yarn.historyServer.address")
	address = strings.ReplaceAll(address, "${hadoopconf-yarn.resourcemanager.hostname}",
		c.Get("yarn.resourcemanager.hostname"))
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "http", address
	}
	if rest == "" || strings.Contains(rest, "${") {
		return nil
	}
	return []string{scheme + "://" + strings.TrimRight(rest, "/")}
}
