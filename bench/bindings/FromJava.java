import gpualgo.Backend;
import gpualgo.Context;
import gpualgo.Mss;
import gpualgo.MssOptions;
import gpualgo.Values;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;

class FromJava {
  public static void main(String[] args) {
    IntBuffer values = ByteBuffer.allocateDirect(100_000_000).order(ByteOrder.nativeOrder()).asIntBuffer();
    for (int i = 0; i < values.limit(); ++i) values.put(i, (i * 0x9E3779B1 >>> 24) - 128);
    Context context = Context.DEFAULT.withBackend(Backend.CPU);
    long[] times = new long[201];
    for (int i = 0; i < times.length; ++i) {
      long start = System.nanoTime();
      Mss.solve(context, Values.of(values), new MssOptions()).close();
      times[i] = System.nanoTime() - start;
    }
    System.out.println(Arrays.stream(times).min().getAsLong() * 1e-9);
  }
}
