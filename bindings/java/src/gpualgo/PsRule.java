package gpualgo;

import java.util.Map;

/**
 * A rule of a model.
 *
 * @param kind what the rule does to its membrane
 * @param label the label of the membranes that the rule applies to
 * @param charge the charge that those membranes must have
 * @param trigger the object on the rule's left side; null for an exchange and for the kinds from transition on,
 *     whose objects are only in {@code text}
 * @param newCharge the membrane's charge afterwards; for division, the first daughter's
 * @param products the objects that the rule makes; for division, the first daughter's
 * @param secondCharge for division, the second daughter's charge
 * @param secondProducts for division, the second daughter's new objects
 * @param text the rule in P-Lingua's notation
 * @param file the file in which the rule was written; null for a rule added by a call
 * @param line the rule's line in that file; 0 if the source has no lines
 */
public record
    PsRule(Kind kind, String label, Charge charge, String trigger, Charge newCharge, Map<String, Long> products,
        Charge secondCharge, Map<String, Long> secondProducts, String text, String file, long line) {
  // Generated from the C headers: Kind.
}
