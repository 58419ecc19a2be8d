// Declares what the hook uses of this library, so that it compiles without the .NET SDK. It is never loaded.
namespace Microsoft.AspNetCore.Routing {
    public abstract class RouteEndpoint {
        public abstract Patterns.RoutePattern RoutePattern { get; }
    }
}

namespace Microsoft.AspNetCore.Routing.Patterns {
    public abstract class RoutePattern {
        public abstract string RawText { get; }
        public abstract System.Collections.Generic.IReadOnlyDictionary<string, object> RequiredValues { get; }
    }
}
