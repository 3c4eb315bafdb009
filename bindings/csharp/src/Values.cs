using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace GpuAlgo;

/// <summary>
/// Numbers or letters to pass in bulk, without a copy. Arrays and spans convert to it; bytes are letters.
/// </summary>
public readonly unsafe ref struct Values
{
    private readonly ref byte first;

    private Values(ref byte first, long count, ElementType type, bool onDevice)
    {
        this.first = ref first;
        Count = count;
        Type = type;
        Memory = onDevice ? Native.GPUALGO_MEMORY_DEVICE : Native.GPUALGO_MEMORY_HOST;
    }

    public long Count { get; }

    public ElementType Type { get; }

    internal int Memory { get; }

    internal ref byte First => ref first;

    /// <summary>
    /// Native memory of any size. The address cannot be checked, and must stay valid during each call.
    /// </summary>
    public static Values AtAddress(nint address, long count, ElementType type) =>
        new(ref Unsafe.AsRef<byte>((void*)address), count, type, onDevice: false);

    /// <summary>Values in GPU memory. The address cannot be checked, and must stay valid during each call.</summary>
    public static Values OnDevice(nint address, long count, ElementType type) =>
        new(ref Unsafe.AsRef<byte>((void*)address), count, type, onDevice: true);

    /// <summary>Numbers for <see cref="KnnRows"/>, each given by the upper 16 bits of its float.</summary>
    public static Values BFloat16(ReadOnlySpan<ushort> bits) => Of(bits, ElementType.BFloat16);

    public static implicit operator Values(sbyte[] values) => Of<sbyte>(values, ElementType.Int8);
    public static implicit operator Values(Span<sbyte> values) => Of<sbyte>(values, ElementType.Int8);
    public static implicit operator Values(ReadOnlySpan<sbyte> values) => Of<sbyte>(values, ElementType.Int8);
    public static implicit operator Values(short[] values) => Of<short>(values, ElementType.Int16);
    public static implicit operator Values(Span<short> values) => Of<short>(values, ElementType.Int16);
    public static implicit operator Values(ReadOnlySpan<short> values) => Of<short>(values, ElementType.Int16);
    public static implicit operator Values(int[] values) => Of<int>(values, ElementType.Int32);
    public static implicit operator Values(Span<int> values) => Of<int>(values, ElementType.Int32);
    public static implicit operator Values(ReadOnlySpan<int> values) => Of<int>(values, ElementType.Int32);
    public static implicit operator Values(long[] values) => Of<long>(values, ElementType.Int64);
    public static implicit operator Values(Span<long> values) => Of<long>(values, ElementType.Int64);
    public static implicit operator Values(ReadOnlySpan<long> values) => Of<long>(values, ElementType.Int64);
    public static implicit operator Values(Half[] values) => Of<Half>(values, ElementType.Float16);
    public static implicit operator Values(Span<Half> values) => Of<Half>(values, ElementType.Float16);
    public static implicit operator Values(ReadOnlySpan<Half> values) => Of<Half>(values, ElementType.Float16);
    public static implicit operator Values(float[] values) => Of<float>(values, ElementType.Float32);
    public static implicit operator Values(Span<float> values) => Of<float>(values, ElementType.Float32);
    public static implicit operator Values(ReadOnlySpan<float> values) => Of<float>(values, ElementType.Float32);
    public static implicit operator Values(double[] values) => Of<double>(values, ElementType.Float64);
    public static implicit operator Values(Span<double> values) => Of<double>(values, ElementType.Float64);
    public static implicit operator Values(ReadOnlySpan<double> values) => Of<double>(values, ElementType.Float64);
    public static implicit operator Values(byte[] values) => Of<byte>(values, ElementType.UInt8);
    public static implicit operator Values(Span<byte> values) => Of<byte>(values, ElementType.UInt8);
    public static implicit operator Values(ReadOnlySpan<byte> values) => Of<byte>(values, ElementType.UInt8);

    private static Values Of<T>(ReadOnlySpan<T> values, ElementType type) =>
        new(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(values)), values.Length, type, onDevice: false);
}
