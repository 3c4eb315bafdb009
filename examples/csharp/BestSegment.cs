// Finds the stretch of a series that has the greatest sum.
using GpuAlgo;

int[] values = [5, 10, -20, 15, -30, 4, 3, 6, 2];
using MssResult result = Mss.Solve(values);
MssAnswer answer = result.GetAnswer();
Console.WriteLine($"sum {answer.Sum} from {answer.Longest.Start} to {answer.Longest.End}");
