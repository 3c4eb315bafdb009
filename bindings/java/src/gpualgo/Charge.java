package gpualgo;

/** A membrane's polarization. */
public enum Charge {
  NEUTRAL,
  PLUS,
  MINUS;

  private static final Charge[] ALL = values();

  static Charge of(int code) { return ALL[code]; }
}
