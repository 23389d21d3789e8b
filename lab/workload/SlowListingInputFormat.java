package com.example.events;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TextInputFormat;

/** Text whose files take as long to list as thousands do in an object store. */
public class SlowListingInputFormat extends TextInputFormat {
  @Override
  protected FileStatus[] listStatus(JobConf conf) throws IOException {
    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(conf.getInt("w.listing.seconds", 0)));
    return super.listStatus(conf);
  }
}
