package com.example.events;

/** Says how much a row counts. A refund has no weight, which fails with a chain of causes. */
final class EventWeights {
  private EventWeights() {
  }

  static long of(String row) {
    int start = row.indexOf('\t') + 1;
    try {
      return ofKind(row.substring(start, row.indexOf('\t', start)));
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException("Cannot weigh an event", e);
    }
  }

  private static long ofKind(String kind) {
    if ("refund".equals(kind)) {
      throw new IllegalArgumentException("No weight for the event kind " + kind);
    }
    return 1;
  }
}
