using System.Reflection;
using System.Text.Encodings.Web;
using System.Text.Json;

/// <summary>Runs every public method of the classes named *Tests. A test framework would need the network.</summary>
internal static class Support
{
    public static readonly Context Cpu = new() { Backend = Backend.Cpu };

    private static readonly JsonSerializerOptions Readable =
        new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };

    /// <summary>A temporary folder, with a name outside ASCII.</summary>
    public static string Folder { get; } = Directory.CreateTempSubdirectory("données-\U0001F9EB").FullName;

    public static string Write(string name, string contents)
    {
        File.WriteAllText(Path.Join(Folder, name), contents);
        return Path.Join(Folder, name);
    }

    public static PsModel Program(string statements) =>
        PsModel.Parse($"@model<membrane_division> def main() {{ {statements} }}", null, Cpu);

    /// <summary>Compares by contents, so that arrays and dictionaries inside records count too.</summary>
    public static void Equal(object? expected, object? actual)
    {
        var (left, right) = (JsonSerializer.Serialize(expected, Readable), JsonSerializer.Serialize(actual, Readable));
        if (left != right) throw new InvalidDataException($"expected {left}, got {right}");
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T failure)
        {
            return failure;
        }
        throw new InvalidDataException($"expected {typeof(T).Name}");
    }

    public static void Fails(Status status, string text, Action action)
    {
        var failure = Throws<GpuAlgoException>(action);
        if (failure.Status != status || !failure.Message.Contains(text))
        {
            throw new InvalidDataException($"expected {status}, {text}", failure);
        }
    }

    private static int Main()
    {
        MethodInfo[] tests = [.. typeof(Support).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))];
        int failed = 0;
        foreach (MethodInfo test in tests)
        {
            try
            {
                test.Invoke(null, null);
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAILED {test.Name}: {failure.InnerException}");
                ++failed;
            }
        }
        Directory.Delete(Folder, recursive: true);
        Console.WriteLine($"{tests.Length - failed} passed, {failed} failed");
        return failed == 0 && tests.Length > 0 ? 0 : 1;
    }
}
