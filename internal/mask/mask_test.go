package mask_test

import (
	"fmt"
	"strings"
	"testing"

	"diag/internal/mask"
	"diag/internal/testkit"
	"diag/job"
)

func TestSecretsAreMasked(t *testing.T) {
	for _, text := range []string{
		"jdbc:mysql://db/dw?user=etl&password=hunter2&ssl=true",
		"-Xmx1g -Djavax.net.ssl.keyStorePassword=hunter2",
		"sqoop import --password hunter2 --table t",
		"sqoop import --password 'a hunter2'",
		`TBLPROPERTIES ('hive.sql.dbcp.password' = 'hunter2 b')`,
		`{"apiKey": "hunter2"}`,
		"SET fs.s3a.secret.key=hunter2/x+y;",
		"SET fs.s3a.secret.key = hunter2;",
		"SET fs.azure.account.key.dw.blob.core.windows.net=hunter2",
		"s3n://id:hunter2/x@bucket/logs",
		"jdbc:oracle:thin:etl/hunter2@db:1521",
		"https://store/x?sv=1&sig=hunter2",
		"Authorization: Bearer hunter2",
		"CREATE USER u IDENTIFIED BY 'hunter2'",
		"SELECT aes_decrypt(unbase64(card), 'hunter2') FROM t",
		"password='hunter2",
	} {
		masked := mask.Secrets(text)
		if strings.Contains(masked, "hunter2") || mask.Secrets(masked) != masked {
			t.Errorf("%s\n gives %s\n  then %s", text, masked, mask.Secrets(masked))
		}
	}
}

func TestASecretIsMaskedInEveryForm(t *testing.T) {
	for _, between := range []string{"", "&", ",", "@", "#", "!", "$", "%", "+", ":", "."} {
		for _, form := range testkit.SecretForms("Kx7q" + between + "Zr4w") {
			text := "before " + form + " after"
			masked := mask.Secrets(text)
			leaks := strings.Contains(masked, "Kx7q") || strings.Contains(masked, "Zr4w")
			keepsRest := strings.HasPrefix(masked, "before ") && strings.HasSuffix(masked, " after")
			if leaks || !keepsRest || mask.Secrets(masked) != masked {
				t.Errorf("%s\n gives %s\n  then %s", text, masked, mask.Secrets(masked))
			}
		}
	}
}

func BenchmarkDistinctTraces(b *testing.B) {
	frames := strings.Repeat("\tat org.apache.hadoop.security.token.AccessTokenCache.get(AccessTokenCache.java:41)\n",
		80)
	for b.Loop() {
		var attempts []job.Attempt
		for i := range 1000 {
			message := fmt.Sprintf("Error: java.io.IOException: row %d, jdbc:mysql://db?password=x%[1]d\n%s", i, frames)
			attempts = append(attempts, job.Attempt{Diagnostics: message})
		}
		mask.Job(&job.Job{Stages: []job.Stage{{Tasks: []job.Task{{Attempts: attempts}}}}}, mask.Options{})
	}
}

func TestOrdinaryTextIsLeft(t *testing.T) {
	for _, text := range []string{
		"hdfs://nn:8020/user/etl/a@b/part-0",
		`Cannot run program "tokens.py": error=2, No such file or directory`,
		"org.apache.hadoop.security.token.SecretManager$InvalidToken: token is expired",
		"at java.util.StringTokenizer.nextToken(StringTokenizer.java:349)",
		"Access denied for user 'etl'@'10.0.0.7' (using password: YES)",
		`FATAL: password authentication failed for user "etl"`,
		"Failed to renew token: Kind: HDFS_DELEGATION_TOKEN, Service: ha-hdfs:nn",
		"token (HDFS_DELEGATION_TOKEN token 12 for etl) can't be found in cache",
		"Login failure for hive/node1.example.com@EXAMPLE.COM from keytab, as yarn/node1@EXAMPLE.COM",
		"sqoop import --password-file /user/etl/.pw -P --table t", "mysql -e x && mkdir -p /data/out",
		"SELECT password, token_count FROM users WHERE password IS NULL AND bypass=1",
		"SELECT a FROM t WHERE field IN ('password', 'email')", "Merging pass: 2", "Submitting tokens for job: job_1_2",
		"abfs://data@account.dfs.core.windows.net/a",
		"SELECT token FROM sessions WHERE kind = 'web'",
		"SELECT * FROM a JOIN b ON a.token = b.token", "SELECT * FROM a JOIN b ON a.token=b.token",
	} {
		if masked := mask.Secrets(text); masked != text {
			t.Errorf("%s\n gives %s", text, masked)
		}
	}
}

func TestRowsAreLeftOutUnlessAsked(t *testing.T) {
	const message = "HiveException: Hive Runtime Error while processing row {\"name\":\"Private\"," +
		"\"password\":\"hunter2\"}\n\tat A.b(A.java:1)"
	for _, keep := range []bool{false, true} {
		j := &job.Job{
			Diagnostics: message,
			Logs:        map[string]job.Log{"c": {Trace: message}},
			Conf:        map[string]string{"kept": "pwd=hunter2", "other": "x"},
			Stages:      []job.Stage{{Tasks: []job.Task{{Attempts: []job.Attempt{{Diagnostics: message}}}}}},
		}
		mask.Job(j, mask.Options{KeepRows: keep, KeepSetting: func(key string) bool { return key == "kept" }})
		for _, text := range []string{j.Diagnostics, j.Logs["c"].Trace, j.Stages[0].Tasks[0].Attempts[0].Diagnostics} {
			if strings.Contains(text, "Private") != keep || strings.Contains(text, "hunter2") ||
				!strings.Contains(text, "at A.b") {
				t.Errorf("KeepRows %v gives %s", keep, text)
			}
		}
		if len(j.Conf) != 1 || j.Conf["kept"] != "pwd=****" {
			t.Errorf("conf is %v", j.Conf)
		}
	}
}

func TestAPlanIsMaskedAndKeepsItsForm(t *testing.T) {
	for line, want := range map[string]string{
		"|     hive.sql.dbcp.password hunter2   |": `|     hive.sql.dbcp.password ****   |`,

		`{"alias:":"tokens","hive.sql.dbcp.password":"hunter2"}`: `{"alias:":"tokens","hive.sql.dbcp.password":"****"}`,

		"predicate: (api_token = 'hunter2') (type: boolean)": "predicate: (api_token = '****') (type: boolean)",

		`"url":"jdbc:mysql://db/x?password=hunter2","c":""`: `"url":"jdbc:mysql://db/x?password=****","c":""`,

		"    password (type: string), token (type: string)": "    password (type: string), token (type: string)",
	} {
		q := job.Query{Plan: "title\n" + line + "\n"}
		if mask.Query(&q); q.Plan != "title\n"+want+"\n" {
			t.Errorf("%s\n gives %s", line, q.Plan)
		}
	}
}

func TestOnlyAnEmptyHotKeyIsSaved(t *testing.T) {
	j := &job.Job{Logs: map[string]job.Log{"named": {HotKey: "[ann@example.com]"}, "null": {HotKey: "[null, null]"}}}
	if mask.HotKeys(j); j.Logs["named"].HotKey != "[row data]" || j.Logs["null"].HotKey != "[null, null]" {
		t.Errorf("got %+v", j.Logs)
	}
}

func TestOmittedSQLLeavesNoQueryInTheNamesOfApplications(t *testing.T) {
	const launcher, child = "oozie:launcher:T=hive:W=daily", "oozie:action:T=hive:W=daily"
	room := &job.Room{
		Own:  job.App{Name: "select a from t"},
		Apps: []job.App{{Name: "select b from u"}, {Name: launcher}, {Name: child}},
	}
	mask.SQL(&job.Job{Room: room})
	if room.Own.Name != "" || room.Apps[0].Name != "" {
		t.Errorf("a query is left in %+v", room)
	}
	if room.Apps[1].Name != launcher || room.Apps[2].Name != child {
		t.Errorf("a workflow's name is gone from %+v", room)
	}
}

func TestConsolesStreamsAndAnApplicationsJobsAreMasked(t *testing.T) {
	const text = "ValueError: invalid literal for int() with base 10: 'Private'\n" +
		"Error: beeline -u jdbc:hive2://hs2 -p hunter2"
	part := func() *job.Job {
		return &job.Job{
			Console: &job.Console{Error: text, CrossProducts: []string{"password=hunter2"}},
			Logs:    map[string]job.Log{"c": {Stderr: text, Stdout: text}},
			Query:   &job.Query{SQL: "SET pwd=hunter2"},
		}
	}
	j := part()
	j.Jobs = []*job.Job{part()}
	mask.Job(j, mask.Options{})
	for _, masked := range []*job.Job{j, j.Jobs[0]} {
		all := fmt.Sprint(masked.Console, masked.Logs, masked.Query)
		if strings.Contains(all, "Private") || strings.Contains(all, "hunter2") ||
			!strings.Contains(all, "ValueError") {
			t.Errorf("got %s", all)
		}
	}
}

func TestOnlyErrorsStayOfWhatAScriptPrinted(t *testing.T) {
	const errors = "Traceback (most recent call last):\n  File \"map.py\", line 3\n    check(row)\nBadRow\n" +
		"./run.sh: line 2: jq: command not found\nInvalid maximum heap size: -Xmx1gb"
	j := &job.Job{Logs: map[string]job.Log{"c": {Stderr: "7\tPrivate\n8\tPrivate\n" + errors}}}
	for range 2 {
		mask.Streams(j)
		if got := j.Logs["c"].Stderr; got != "[row data]\n"+errors {
			t.Errorf("got %s", got)
		}
	}
}
