package gpualgo;

import java.util.Map;

/**
 * One membrane of a configuration. The skin has the number 0 and the parent -1, and parents precede their children.
 * {@code objects} maps each object's name to its count.
 */
public record PsMembrane(long number, long parent, String label, Charge charge, Map<String, Long> objects) {}
