package com.example.events;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Partitioner;

/** A poor partitioner: all keys below "u17" go to the first reducer, and only the rest are hashed. */
public final class PrefixPartitioner extends Partitioner<Text, Text> {
  private static final Text FIRST_HASHED_KEY = new Text("u17");

  @Override
  public int getPartition(Text key, Text row, int reducers) {
    return key.compareTo(FIRST_HASHED_KEY) < 0 ? 0 : Math.floorMod(key.hashCode(), reducers);
  }
}
