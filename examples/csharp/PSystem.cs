// Runs the P system in the file that is its argument, and prints what it sent out.
using GpuAlgo;

using var model = PsModel.Load(args[0]);
using var system = PsSystem.Start(model);
PsSummary summary = system.Run();
Console.WriteLine($"{summary.Steps} steps, {summary.PeakMembranes} membranes at the peak, {summary.Membranes} left");
foreach (var (name, count) in system.GetEnvironment()) Console.WriteLine($"{name}: {count}");
