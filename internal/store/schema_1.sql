-- A job's key is its finish time in the high bits, so that the table and the search index are both in order of time.
CREATE TABLE jobs (
  key       INTEGER PRIMARY KEY,
  cluster   TEXT NOT NULL,
  id        TEXT NOT NULL,
  name      TEXT NOT NULL,
  user      TEXT NOT NULL,
  queue     TEXT NOT NULL,
  engine    TEXT NOT NULL,
  state     TEXT NOT NULL,
  submit_ms INTEGER NOT NULL,
  finish_ms INTEGER NOT NULL,
  verdict   TEXT NOT NULL,
  reason    TEXT NOT NULL DEFAULT '',
  series    TEXT NOT NULL DEFAULT '',
  cause     TEXT NOT NULL DEFAULT '',
  lost_ms   INTEGER NOT NULL DEFAULT 0,
  UNIQUE (id, cluster)
) STRICT;
CREATE INDEX jobs_by_series ON jobs (series);
CREATE INDEX jobs_by_cluster ON jobs (cluster);

CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', contentless_delete = 1, detail = none);
CREATE TRIGGER job_leaves_search AFTER DELETE ON jobs BEGIN
  DELETE FROM search WHERE rowid = old.key;
END;

CREATE TABLE backlog (
  job         INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  cluster     TEXT NOT NULL,
  found_ms    INTEGER NOT NULL,
  tries       INTEGER NOT NULL DEFAULT 0,
  due_ms      INTEGER NOT NULL DEFAULT 0,
  diagnostics TEXT NOT NULL
) STRICT;

-- The run and the diagnosis are JSON, the diagnosis packed with zstd. The evidence is a bundle.
CREATE TABLE reports (
  job       INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  run       TEXT NOT NULL,
  diagnosis BLOB NOT NULL,
  evidence  BLOB NOT NULL
) STRICT;

-- Jobs that were removed while Hadoop may still list them.
CREATE TABLE dropped (
  key     INTEGER NOT NULL,
  id      TEXT NOT NULL,
  cluster TEXT NOT NULL,
  PRIMARY KEY (id, cluster)
) STRICT, WITHOUT ROWID;
CREATE INDEX dropped_by_key ON dropped (cluster, key);

CREATE TABLE host_hours (
  cluster TEXT NOT NULL,
  hour    INTEGER NOT NULL,
  host    TEXT NOT NULL,
  jobs    INTEGER NOT NULL,
  PRIMARY KEY (cluster, hour, host)
) STRICT, WITHOUT ROWID;

CREATE TABLE lags (
  cluster TEXT NOT NULL,
  hour    INTEGER NOT NULL,
  host    TEXT NOT NULL,
  series  TEXT NOT NULL,
  jobs    INTEGER NOT NULL,
  lag_ms  INTEGER NOT NULL,
  PRIMARY KEY (cluster, hour, host, series)
) STRICT, WITHOUT ROWID;

-- Only the series that lose time are here, each with its typical recent run.
CREATE TABLE recurring (
  series    TEXT PRIMARY KEY,
  job       INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  last_ms   INTEGER NOT NULL,
  runs      INTEGER NOT NULL,
  saving_ms INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX recurring_by_job ON recurring (job);
CREATE INDEX recurring_by_saving ON recurring (saving_ms);

-- Every job that ended before listed_ms has been listed, or lies in a gap.
CREATE TABLE clusters (
  cluster   TEXT PRIMARY KEY,
  listed_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE gaps (
  cluster TEXT NOT NULL,
  from_ms INTEGER NOT NULL,
  to_ms   INTEGER NOT NULL,
  PRIMARY KEY (cluster, from_ms)
) STRICT;
