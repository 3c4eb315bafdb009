// Finds the three points nearest to (1, 1), and lets them vote on its class.
using GpuAlgo;

double[] points = [0, 0, 1, 2, 4, 5, 5, 5, 6, 4];
int[] classes = [0, 0, 1, 1, 1];
double[] point = [1, 1];

using var model = KnnModel.Fit(new KnnRows(points, width: 2) { Classes = classes });
var query = new KnnRows(point, width: 2);
KnnNeighbors nearest = model.Search(query, k: 3);
for (int i = 0; i < 3; ++i) Console.WriteLine($"row {nearest.Rows[i]} at {nearest.Distances[i]:F3}");
Console.WriteLine($"class {model.Classify(query, k: 3).Classes[0]}");
