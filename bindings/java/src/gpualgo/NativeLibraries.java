package gpualgo;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Loads the native libraries from the jar, or from the folder that the property gpualgo.library.path names. */
final class NativeLibraries {
  // The second needs the first.
  private static final List<String> NAMES = List.of("libgpualgo.so.1", "libgpualgo_java.so");

  private NativeLibraries() {}

  static void load() {
    String installed = System.getProperty("gpualgo.library.path");
    if (installed != null) {
      loadFrom(Path.of(installed));
      return;
    }
    // A temporary folder may forbid running code, so the home folder is a second choice.
    String chosen = System.getProperty("gpualgo.tmpdir");
    List<String> places = chosen != null
        ? List.of(chosen)
        : List.of(System.getProperty("java.io.tmpdir"), System.getProperty("user.home"));
    List<String> failures = new ArrayList<>();
    for (String place : places) {
      try {
        unpackAndLoad(Path.of(place));
        return;
      } catch (IOException | UnsatisfiedLinkError failure) {
        failures.add(place + ": " + failure);
      }
    }
    throw new UnsatisfiedLinkError("cannot load gpualgo's native libraries. Set gpualgo.tmpdir to a folder to unpack "
        + "them in, or gpualgo.library.path to one that holds them. Tried " + String.join("; ", failures));
  }

  private static void loadFrom(Path folder) {
    for (String name : NAMES) System.load(folder.resolve(name).toAbsolutePath().toString());
  }

  private static void unpackAndLoad(Path place) throws IOException {
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    Path folder = Files.createTempDirectory(place, "gpualgo");
    try {
      for (String name : NAMES) {
        try (InputStream packed = NativeLibraries.class.getResourceAsStream("native/" + platform + "/" + name)) {
          if (packed == null) throw new IOException("the jar has no " + name + " for " + platform);
          Files.copy(packed, folder.resolve(name));
        }
      }
      loadFrom(folder);
    } finally {
      // A loaded library stays mapped, so nothing is left behind however the process ends.
      for (String name : NAMES) Files.deleteIfExists(folder.resolve(name));
      Files.delete(folder);
    }
  }
}
