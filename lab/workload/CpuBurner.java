package com.example.events;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Spends CPU time in a way that the JIT cannot remove. */
final class CpuBurner {
  private final MessageDigest digest;
  private byte[] state = new byte[16];

  CpuBurner() {
    try {
      digest = MessageDigest.getInstance("MD5");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Prints the rounds that this machine does in a second of CPU time. */
  public static void main(String[] args) {
    final int rounds = 10_000_000;
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long start = threads.getCurrentThreadCpuTime();
    new CpuBurner().burn(rounds);
    System.out.println(rounds * 1e9 / (threads.getCurrentThreadCpuTime() - start));
  }

  void burn(int rounds) {
    for (int i = 0; i < rounds; i++) {
      state = digest.digest(state);
    }
  }
}
