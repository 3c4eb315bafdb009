package gpualgo;

import java.util.Map;

/**
 * A rule of a model.
 *
 * @param kind what it does to its membrane
 * @param label of the membranes that it applies to
 * @param charge that they must have
 * @param trigger the object on its left side
 * @param newCharge afterwards; for division, the first daughter's
 * @param products what it makes; for division, the first daughter's
 * @param secondCharge for division, the second daughter's
 * @param secondProducts for division, the second daughter's
 * @param text in P-Lingua's notation
 * @param file where it was written; null for a rule added by a call
 * @param line 0 if the source has no lines
 */
public record
    PsRule(Kind kind, String label, Charge charge, String trigger, Charge newCharge, Map<String, Long> products,
        Charge secondCharge, Map<String, Long> secondProducts, String text, String file, long line) {
  /** The five kinds of rule. */
  public enum Kind { EVOLUTION, SEND_IN, SEND_OUT, DISSOLUTION, DIVISION }
}
