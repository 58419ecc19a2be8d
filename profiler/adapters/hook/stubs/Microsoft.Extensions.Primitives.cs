// Declares what the hook uses of this library, so that it compiles without the .NET SDK. It is never loaded.
namespace Microsoft.Extensions.Primitives {
    public struct StringValues {
        public override string ToString() => null;
    }
}
