package com.example.events;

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

  void burn(int rounds) {
    for (int i = 0; i < rounds; i++) {
      state = digest.digest(state);
    }
  }
}
