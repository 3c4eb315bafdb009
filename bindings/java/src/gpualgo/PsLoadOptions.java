package gpualgo;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** How to read a P system. */
public final class PsLoadOptions {
  private final Map<String, Number> definitions = new LinkedHashMap<>();
  private PsModel.Format format = PsModel.Format.AUTO;
  private int includes = Native.PS_INCLUDES_DEFAULT;
  private String name;

  /** The defaults. */
  public PsLoadOptions() {}

  /** By default the contents decide. */
  public PsLoadOptions format(PsModel.Format format) {
    this.format = format;
    return this;
  }

  /** Whether P-Lingua may include files. By default it may when it is itself read from a file. */
  public PsLoadOptions includes(boolean allowed) {
    includes = allowed ? Native.PS_INCLUDES_ON : Native.PS_INCLUDES_OFF;
    return this;
  }

  /** Overrides a global variable of P-Lingua source, such as "n" or "w{1}". */
  public PsLoadOptions define(String variable, Number value) {
    definitions.put(variable, value);
    return this;
  }

  /** For bytes or text: the file name that messages use, and that included files are relative to. */
  public PsLoadOptions name(String name) {
    this.name = name;
    return this;
  }

  ps_load_options_t toNative(Call call) {
    var options = new ps_load_options_t(call);
    options.setFormat(format.ordinal());
    options.setIncludes(includes);
    options.setName(call.text(name));
    var assignments = definitions.entrySet().stream().map(entry -> entry.getKey() + " = " + entry.getValue());
    options.setDefinitions(call.text(assignments.collect(Collectors.joining(";\n"))));
    return options;
  }
}
