package com.example.events;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Starts a new file after every "w.keys.a.file" rows. */
public final class RollingOutputFormat extends FileOutputFormat<Object, Object> {
  @Override
  public RecordWriter<Object, Object> getRecordWriter(TaskAttemptContext context) {
    int rowsPerFile = context.getConfiguration().getInt("w.keys.a.file", Integer.MAX_VALUE);
    return new RecordWriter<Object, Object>() {
      private OutputStream out;
      private long rows;

      @Override
      public void write(Object key, Object value) throws IOException {
        if (rows % rowsPerFile == 0) {
          close(context);
          Path file = getDefaultWorkFile(context, "-" + rows);
          out = file.getFileSystem(context.getConfiguration()).create(file, false);
        }
        rows++;
        out.write((key + "\t" + value + "\n").getBytes(StandardCharsets.UTF_8));
      }

      @Override
      public void close(TaskAttemptContext ended) throws IOException {
        if (out != null) {
          out.close();
        }
      }
    };
  }
}
