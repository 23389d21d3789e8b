-- Version 1 gave the applications of every engine an id of MapReduce's form. Rows in dropped have no engine and stay as
-- they are, so both forms are looked for there.
UPDATE OR IGNORE jobs SET id = 'application' || substr(id, 4) WHERE engine IN ('TEZ', 'SPARK') AND id GLOB 'job_*';

-- The time that the first cause alone cost, and the Hive query that the job is part of. Older rows have neither.
ALTER TABLE jobs ADD COLUMN cause_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN query TEXT NOT NULL DEFAULT '';

-- The jobs that lags counts.
CREATE TABLE slowed (
  host   TEXT NOT NULL,
  job    INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  lag_ms INTEGER NOT NULL,
  PRIMARY KEY (host, job)
) STRICT, WITHOUT ROWID;
CREATE INDEX slowed_by_job ON slowed (job);

-- A notice stays after it has been sent, so that it is not sent again. Those of one kin are repeats.
CREATE TABLE notices (
  receiver TEXT NOT NULL,
  subject  TEXT NOT NULL,
  kin      TEXT NOT NULL,
  body     TEXT NOT NULL,
  found_ms INTEGER NOT NULL,
  sent_ms  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (receiver, subject)
) STRICT, WITHOUT ROWID;
CREATE INDEX notices_by_sending ON notices (receiver, sent_ms);
