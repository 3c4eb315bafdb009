package gpualgo;

/** What computes an answer. All give the same one. */
public enum Backend {
  /** Whichever should finish first. */
  AUTO,
  /** The plain sequential definition. */
  REFERENCE,
  /** Threads and vector instructions. */
  CPU,
  /** NVIDIA GPUs. */
  CUDA,
  /** Decision diagrams; P systems only. */
  SYMBOLIC;

  /** Whether this build contains the back end. Does not start CUDA. */
  public boolean isBuilt() { return Native.gpualgo_backend_is_built(ordinal()) != 0; }

  static Backend of(int code) { return values()[code]; }
}
