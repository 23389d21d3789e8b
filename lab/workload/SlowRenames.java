package com.example.events;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** HDFS, except that renaming a file of the output takes "w.rename.ms", as a copy in an object store would. */
public final class SlowRenames extends DistributedFileSystem {
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (from.getName().startsWith("part-")) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(getConf().getLong("w.rename.ms", 0)));
    }
    return super.rename(from, to);
  }
}
