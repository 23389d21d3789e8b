package com.example.events;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Reducer;

/** Counts each key's rows, at a cost in CPU that the settings choose. */
public final class CountReducer extends Reducer<Text, Text, Text, LongWritable> {
  private final CpuBurner burner = new CpuBurner();
  private int rounds;

  @Override
  protected void setup(Context context) {
    rounds = context.getConfiguration().getInt("w.reduce.rounds", 0);
  }

  @Override
  protected void reduce(Text key, Iterable<Text> rows, Context context) throws IOException, InterruptedException {
    long count = 0;
    for (Text row : rows) {
      burner.burn(rounds);
      try {
        count += EventWeights.of(row.toString());
      } catch (IllegalStateException e) {
        throw new IOException("Cannot total the events of one user", e);
      }
    }
    context.write(key, new LongWritable(count));
  }
}
