using System.Diagnostics;
using System.Globalization;
using GpuAlgo;

var values = new int[25_000_000];
for (uint i = 0; i < values.Length; ++i) values[i] = (int)(i * 2654435761U >> 24) - 128;
var context = new Context { Backend = Backend.Cpu };
var times = new double[201];
for (int i = 0; i < times.Length; ++i)
{
    long start = Stopwatch.GetTimestamp();
    Mss.Solve(values.AsSpan(), context: context).Dispose();
    times[i] = Stopwatch.GetElapsedTime(start).TotalSeconds;
}
Console.WriteLine(times.Min().ToString(CultureInfo.InvariantCulture));
