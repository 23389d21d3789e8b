package com.example.events;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;

/** What Hadoop's own parser needs for a history file. With two paths, writes the first in Avro binary as the second. */
public final class HistoryBaseline {
  private static final int WARM_UP = 3;
  private static final int RUNS = 5;

  private HistoryBaseline() {
  }

  public static void main(String[] args) throws IOException {
    if (args.length == 2) {
      writeBinary(args[0], args[1]);
      return;
    }
    FileSystem local = FileSystem.getLocal(new Configuration());
    long[] nanos = new long[RUNS];
    JobHistoryParser.JobInfo job = null;
    for (int run = -WARM_UP; run < RUNS; run++) {
      job = null;
      long start = System.nanoTime();
      job = new JobHistoryParser(local, args[0]).parse();
      nanos[Math.max(run, 0)] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    System.gc();
    long liveBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    System.out.println(nanos[RUNS / 2] + " " + liveBytes + " " + job.getAllTasks().size());
  }

  private static void writeBinary(String from, String to) throws IOException {
    List<String> lines = Files.readAllLines(Paths.get(from));
    Schema schema = new Schema.Parser().parse(lines.get(1));
    GenericDatumReader<Object> reader = new GenericDatumReader<>(schema);
    GenericDatumWriter<Object> writer = new GenericDatumWriter<>(schema);
    try (OutputStream out = Files.newOutputStream(Paths.get(to))) {
      out.write(("Avro-Binary\n" + lines.get(1) + "\n").getBytes(StandardCharsets.UTF_8));
      Encoder encoder = EncoderFactory.get().binaryEncoder(out, null);
      for (String line : lines.subList(2, lines.size())) {
        if (!line.trim().isEmpty()) {
          writer.write(reader.read(null, DecoderFactory.get().jsonDecoder(schema, line)), encoder);
        }
      }
      encoder.flush();
    }
  }
}
