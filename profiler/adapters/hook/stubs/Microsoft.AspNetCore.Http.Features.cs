// Declares what the hook uses of this library, so that it compiles without the .NET SDK. It is never loaded.
namespace Microsoft.AspNetCore.Http {
    public interface IHeaderDictionary {
        Extensions.Primitives.StringValues this[string key] { get; }
    }
}
