package gpualgo;

/** Bounds on what input may ask for. */
public enum Limit {
  /** Rules, membranes or objects that one P-Lingua program may generate. */
  RULES,
  /** Loop rounds and calls that one P-Lingua program may run. */
  LOOP_ROUNDS,
  /** Depth of calls, blocks and expressions in a P-Lingua program. */
  NESTING,
  /** Depth of included files; 0 turns them off. */
  INCLUDE_DEPTH,
  /** Length of one name or field. */
  NAME_BYTES,
  /** Length of one line. */
  LINE_BYTES,
  /** Memory for a P system, formula or ARFF header while it is read. */
  PARSE_BYTES,
  /** Memory that the rows of a KNN table or model may take. */
  TABLE_BYTES
}
