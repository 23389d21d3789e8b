package com.example.events;

/** Keeps a fixed number of objects alive and replaces them in turn, which makes work for the collector. */
final class LiveHeap {
  private final long[][] ring;
  private int next;

  LiveHeap(int objects) {
    ring = new long[objects][8];
  }

  void replace(int objects) {
    for (int i = 0; i < objects; i++) {
      next = (next + 1) % ring.length;
      ring[next] = new long[8];
    }
  }
}
