package com.example.events;

import java.io.IOException;
import java.io.RandomAccessFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** Emits rows under their first field, at a cost in CPU, garbage and synced writes that the settings choose. */
public final class RowMapper extends Mapper<LongWritable, Text, Text, Text> {
  private final CpuBurner burner = new CpuBurner();
  private final Text key = new Text();
  private LiveHeap heap;
  private Fault fault;
  private int rounds;
  private int extraBlobRounds;
  private int emitEvery;
  private int keyParts;
  private int churn;
  private int syncEvery;
  private RandomAccessFile journal;
  private long rows;

  @Override
  protected void setup(Context context) throws IOException {
    Configuration conf = context.getConfiguration();
    rounds = conf.getInt("w.map.rounds", 0);
    extraBlobRounds = conf.getInt("w.blob.rounds", 0);
    emitEvery = conf.getInt("w.emit.every", 1);
    keyParts = conf.getInt("w.key.parts", 1);
    churn = conf.getInt("w.churn", 0);
    syncEvery = conf.getInt("w.sync.every", 0);
    if (syncEvery > 0) {
      journal = new RandomAccessFile("journal", "rwd");
    }
    heap = new LiveHeap(conf.getInt("w.live.objects", 1));
    fault = new Fault(context);
  }

  @Override
  protected void map(LongWritable offset, Text row, Context context) throws IOException, InterruptedException {
    String line = row.toString();
    rows++;
    burner.burn(line.contains("\tblob\t") ? rounds + extraBlobRounds : rounds);
    heap.replace(churn);
    fault.strikeIfDue(rows, line);
    if (syncEvery > 0 && rows % syncEvery == 0) {
      journal.write(row.getBytes(), 0, row.getLength());
    }
    if (rows % emitEvery == 0) {
      String user = line.substring(0, line.indexOf('\t'));
      key.set(keyParts == 1 ? user : user + "#" + Math.floorMod(line.hashCode(), keyParts));
      context.write(key, row);
    }
  }
}
