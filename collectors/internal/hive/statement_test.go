package hive

import (
	"slices"
	"strings"
	"testing"

	"diag/job"
)

func TestWhatIsExplained(t *testing.T) {
	for sql, want := range map[string]string{
		"-- it's daily; see wiki\r\nSELECT a,\tb /* x; */ FROM t ;\n": "SELECT a, b FROM t",

		"select /*+ MAPJOIN(b) */ split(x, ';'), '\\;\n\\'' from `a b`": "select /*+ MAPJOIN(b) */ " +
			"split(x, '\\073'), '\\073\\012\\'' from `a b`",

		"FROM t INSERT INTO u SELECT '--'":                                 "FROM t INSERT INTO u SELECT '--'",
		"create table x stored as orc as\nwith y as (select 1) select * y": "with y as (select 1) select * y",
		"CREATE TABLE x COMMENT 'as select' AS(SELECT 1);":                 "(SELECT 1)",
	} {
		if got, err := explainable(sql); got != want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", sql, got, err, want)
		}
	}
}

var refused = []string{
	"",
	"ANALYZE SELECT 1",
	"/* */ analyze select 1",
	"DROP TABLE t",
	"!rm -r x",
	"dfs -rm x",
	"source x.sql",
	"CREATE TABLE t (a int)",
	"SELECT 1; DROP TABLE t",
	"SELECT 1;\n!ls",
	"SELECT '${env:HOME}'",
	"SELECT `a;b`",
	"SELECT `a\n!ls\n`",
	"SELECT 'open; DROP TABLE t",
	"SELECT /*+ ; */ 1",
	"SELECT `Reflect`('java.lang.System', 'exit', 1)",
	"CREATE TABLE a (b int); CREATE TABLE c AS SELECT 1",
	"SELECT $/**/{x}\x00",
}

func TestWhatIsRefused(t *testing.T) {
	for _, sql := range refused {
		if got, err := explainable(sql); err == nil {
			t.Errorf("%q gives %q", sql, got)
		}
	}
}

func FuzzOnlyOneQueryIsExplained(f *testing.F) {
	for _, sql := range append(refused, "SELECT 'a;\\'' -- b\nFROM t", "create table t as select 1") {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		got, err := explainable(sql)
		startsAsQuery := slices.ContainsFunc(queryStarts,
			func(start string) bool { return strings.HasPrefix(strings.ToLower(got), start) })
		if err == nil &&
			(strings.ContainsAny(got, ";\r\n") || strings.Contains(got, "${") || !startsAsQuery ||
				strings.HasSuffix(got, `\`)) {
			t.Errorf("%q gives %q", sql, got)
		}
	})
}

func TestOnlyPlainPlannerSettingsArePassedOn(t *testing.T) {
	got, err := Script(&job.Query{SQL: "SELECT 1", Database: "dw"}, map[string]string{
		"hive.auto.convert.join": "false", "hive.map.aggr": "true; DROP TABLE t", "hive.exec.pre.hooks": "Evil",
	})
	if want := "USE `dw`;\nSET hive.auto.convert.join=false;\nEXPLAIN EXTENDED SELECT 1;\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Script(&job.Query{SQL: "SELECT 1", Database: "dw`; DROP"}, nil); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestQueryOf(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT+a%2Bb%0A": "SELECT a+b", "SELECT a+b LIKE '%20'": "SELECT a+b LIKE '%20'",
	} {
		q := QueryOf(
			"x (Stage-3)",
			map[string]string{"hive.query.string": text, "tmpjars": "file:/lib/hive-exec-1.1.0-cdh5.5.1-core.jar"},
		)
		if *q != (job.Query{SQL: want, Stage: "Stage-3", Version: "1.1.0-cdh5.5.1"}) {
			t.Errorf("%q gives %+v", text, q)
		}
	}
	if QueryOf("x(Stage-3)", map[string]string{"hive.query.id": ""}) != nil || QueryOf("x", nil) != nil ||
		QueryOf("x(Stage-3)", nil) == nil {
		t.Error("a job's name counts only when its conf is missing")
	}
}
