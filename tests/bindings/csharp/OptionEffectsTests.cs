using System.Reflection;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

/// <summary>Runs the rows of option_effects.json, which the README beside it describes.</summary>
internal static class OptionEffectsTests
{
    private static readonly JsonSerializerOptions Json = new()
    {
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) },
        NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
    };

    public static void EachOptionHasItsEffect()
    {
        List<string> failures = [];
        foreach (JsonNode? row in JsonNode.Parse(File.ReadAllText("bindings/option_effects.json"))!.AsArray())
        {
            try
            {
                Check(row!);
            }
            catch (Exception failure)
            {
                failures.Add($"{row!["option"]}: {failure.Message}");
            }
        }
        Equal(Array.Empty<string>(), failures);
    }

    public static void RangeSetsTwoOptions()
    {
        using var result = Mss.Solve(new[] { 9, 1, 2, 9 }, new() { Range = new(1, 3) });
        Equal(3, result.GetAnswer().Sum);
    }

    private static void Check(JsonNode template)
    {
        string folder = Directory.CreateDirectory(Path.Join(Folder, Path.GetRandomFileName())).FullName;
        JsonNode row = JsonNode.Parse(template.ToJsonString().Replace("{folder}", folder))!;
        foreach (var (name, text) in row["files"]!.AsObject())
        {
            var encoding = ((string)text!).StartsWith('\u0093') ? System.Text.Encoding.Latin1 : System.Text.Encoding.UTF8;
            File.WriteAllBytes(Path.Join(folder, name), encoding.GetBytes((string)text!));
        }
        var work = new Work(row, folder);
        foreach (var (option, value) in row["given"]?.AsObject() ?? []) work.Set(option, value!);
        work.Expect(row["without"]!);
        work.Set((string)row["option"]!, row["value"]!);
        work.Expect(row["with"]!);
    }

    private static PropertyInfo PropertyOf(object owner, string field) =>
        owner.GetType().GetProperty(
            field.Replace("_", ""), BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase)
        ?? throw new MissingMemberException(owner.GetType().Name, field);

    private sealed class Work(JsonNode row, string folder)
    {
        private readonly string input = Path.Join(folder, "input");
        private readonly string observed = (string)row["observe"]!;
        private readonly Dictionary<string, object> options = new()
        {
            ["ps_load_options"] = new PsLoadOptions(),
            ["ps_options"] = new PsOptions(),
            ["ps_totals_options"] = new PsTotalsOptions(),
            ["ps_ensemble_options"] = new PsEnsembleOptions(),
            ["knn_read_options"] = new KnnReadOptions(),
            ["knn_fit_options"] = new KnnFitOptions(),
            ["knn_query_options"] = new KnnQueryOptions(),
            ["mss_options"] = new MssOptions(),
        };

        public void Set(string option, JsonNode value)
        {
            string[] words = option.Replace("mss_file_", "mss_").Split('.');
            if (words[1] == "model")
            {
                using var table = KnnTable.Read((string)value!);
                options[words[0]] = Get<KnnReadOptions>() with { QueriesFor = KnnModel.Fit(table) };
                return;
            }
            PropertyInfo property = PropertyOf(options[words[0]], words[1]);
            property.SetValue(options[words[0]], value.Deserialize(property.PropertyType, Json));
        }

        public void Expect(JsonNode expected)
        {
            if (expected is JsonObject failure && failure["status"] is { } status)
            {
                Fails(status.Deserialize<Status>(Json), (string?)failure["message"] ?? "", () => Outcome());
            }
            else
            {
                Equal(expected, JsonSerializer.SerializeToNode(Outcome(), Json));
            }
        }

        private T Get<T>() => options.Values.OfType<T>().Single();

        private object? FieldOf(object result) => PropertyOf(result, observed.Split('.')[1]).GetValue(result);

        private object? Outcome() => ((string)row["option"]!).Split('_')[0] switch
        {
            "ps" => PsOutcome(),
            "knn" => KnnOutcome(),
            _ => MssOutcome(),
        };

        private object? PsOutcome()
        {
            using var model = PsModel.Parse(File.ReadAllBytes(input), Get<PsLoadOptions>(), Cpu);
            if (observed is "means" or "objects")
            {
                PsTotals totals = PsEnsemble.Run(
                    model, 1, PsSystem.UntilHalted, Get<PsTotalsOptions>(), Get<PsEnsembleOptions>());
                return observed == "means" ? totals.Means : totals.Objects;
            }
            using var system = PsSystem.Start(model, Get<PsOptions>());
            PsSummary summary = system.Run();
            return observed == "environment" ? system.GetEnvironment() : FieldOf(summary);
        }

        private object? KnnOutcome()
        {
            using var table = KnnTable.Read(input, Get<KnnReadOptions>(), Cpu);
            if (observed == "values") return table.GetValues();
            if (observed == "feature_names") return table.GetFeatureNames();
            if (observed == "class_names") return table.GetClassNames();
            if (observed.StartsWith("table.")) return FieldOf(table.Info);
            using var model = KnnModel.Fit(table, Get<KnnFitOptions>());
            if (observed.StartsWith("model.")) return FieldOf(model.Info);
            using var queries = KnnTable.Read(
                Path.Join(folder, "queries"), new() { QueriesFor = model, Labels = KnnLabels.None }, Cpu);
            int k = (int?)row["k"] ?? 1;
            return observed == "distances"
                ? model.Search(queries.Rows, k, Get<KnnQueryOptions>()).Distances
                : model.Classify(queries.Rows, k, Get<KnnQueryOptions>()).Classes;
        }

        private object? MssOutcome()
        {
            using var result = File.ReadAllText(input).StartsWith('>')
                ? Mss.SolveFasta(input, Get<MssOptions>(), Cpu)
                : Mss.SolveFile(input, Get<MssOptions>(), Cpu);
            if (observed.StartsWith("answer.")) return FieldOf(result.GetAnswer());
            if (observed.StartsWith("info.")) return FieldOf(result.Info);
            var list = Enum.Parse<MssList>(observed, ignoreCase: true);
            return result.GetSegments(list, 0, result.CountSegments(list))
                .SelectMany(segment => new[] { segment.Start, segment.End, segment.Score }).ToArray();
        }
    }
}
