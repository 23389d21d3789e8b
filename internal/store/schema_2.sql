-- Version 1 gave the applications of every engine an id of MapReduce's form. Rows in dropped have no engine and stay as
-- they are, so both forms are looked for there.
UPDATE OR IGNORE jobs SET id = 'application' || substr(id, 4) WHERE engine IN ('TEZ', 'SPARK') AND id GLOB 'job_*';
