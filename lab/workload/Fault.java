package com.example.events;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/** What goes wrong at one row of one map, as the "w.fault" settings say. */
final class Fault {
  private static final long NEVER = -1;

  private final TaskAttemptContext context;
  private final long row;
  private final List<Object> held = new ArrayList<>();

  Fault(TaskAttemptContext context) {
    this.context = context;
    Configuration conf = context.getConfiguration();
    TaskAttemptID attempt = context.getTaskAttemptID();
    int task = attempt.getTaskID().getId();
    boolean chosen = (conf.getBoolean("w.fault.all", false) || task == conf.getInt("w.fault.task", -1))
        && attempt.getId() < conf.getInt("w.fault.attempts", Integer.MAX_VALUE);
    row = chosen ? conf.getLong("w.fault.row", 1000) : NEVER;
  }

  void strikeIfDue(long rowNumber, String line) throws InterruptedException {
    if (rowNumber != row) {
      return;
    }
    String kind = context.getConfiguration().get("w.fault", "");
    switch (kind) {
      case "exception":
        Long.parseLong(line);
        break;
      case "heap":
        fillHeap();
        break;
      case "offheap":
        fillNativeMemory();
        break;
      case "hang":
        Thread.sleep(context.getConfiguration().getLong("w.hang.ms", Long.MAX_VALUE));
        break;
      case "stall":
        sleepReportingProgress();
        break;
      default:
        throw new IllegalArgumentException("unknown w.fault: " + kind);
    }
  }

  private void fillHeap() {
    while (true) {
      held.add(new long[1 << 16]);
    }
  }

  private void fillNativeMemory() throws InterruptedException {
    for (int i = 0; i < 24; i++) {
      held.add(ByteBuffer.allocateDirect(64 << 20));
    }
    // The NodeManager looks at a container's memory only every few seconds.
    Thread.sleep(20_000);
  }

  private void sleepReportingProgress() throws InterruptedException {
    for (int left = context.getConfiguration().getInt("w.stall.seconds", 60); left > 0; left--) {
      Thread.sleep(1000);
      context.progress();
    }
  }
}
