namespace GpuAlgo;

/// <summary>What kind of thing went wrong.</summary>
public enum Status
{
    Ok,
    /// <summary>A size or an option is out of range.</summary>
    InvalidArgument,
    /// <summary>A file or text is malformed; the message names the place.</summary>
    BadInput,
    /// <summary>Well formed, but outside what the library or the format can do.</summary>
    Unsupported,
    IoError,
    /// <summary>The memory limit or the machine was too small.</summary>
    OutOfMemory,
    /// <summary>Input went past a <see cref="Limit"/>.</summary>
    LimitExceeded,
    /// <summary>The exact answer does not fit its type.</summary>
    Overflow,
    /// <summary>Thrown as an <see cref="OperationCanceledException"/> instead.</summary>
    Cancelled,
    /// <summary>The back end asked for by name cannot run here.</summary>
    BackendUnavailable,
    DeviceError,
    NetworkError,
    /// <summary>A defect in the library.</summary>
    Internal,
}

/// <summary>A failure that the library reported. The objects involved are still usable.</summary>
public sealed class GpuAlgoException : Exception
{
    internal GpuAlgoException(Status status, string message) : base(message) => Status = status;

    public Status Status { get; }
}
