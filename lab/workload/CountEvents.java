package com.example.events;

import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Counts tab-separated rows by their first field. Settings under "w." plant a cost or a fault. */
public final class CountEvents extends Configured implements Tool {
  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("usage: CountEvents [-Dkey=value...] INPUT OUTPUT");
      return 2;
    }
    Job job = Job.getInstance(getConf(), getConf().get("mapreduce.job.name", "count events"));
    job.setJarByClass(CountEvents.class);
    job.setMapperClass(RowMapper.class);
    job.setReducerClass(CountReducer.class);
    job.setMapOutputValueClass(Text.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPaths(job, args[0]);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    job.submit();
    // The lab reads the id from here, and then follows the job through the ResourceManager.
    System.out.println(job.getJobID());
    return 0;
  }

  /** Submits the job and prints its id, without waiting for it. */
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new CountEvents(), args));
  }
}
