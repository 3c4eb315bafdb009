package gpualgo;

/** Vector instruction sets, each including those before it. */
public enum Vectors { BEST, PORTABLE, AVX2, AVX512 }
