// Declares what the hook uses of this library, so that it compiles without the .NET SDK. It is never loaded.
namespace Microsoft.AspNetCore.Http {
    public abstract class HttpContext {
        public abstract HttpRequest Request { get; }
        public abstract HttpResponse Response { get; }
    }

    public abstract class HttpRequest {
        public abstract string Method { get; }
        public abstract IHeaderDictionary Headers { get; }
    }

    public abstract class HttpResponse {
        public abstract int StatusCode { get; }
    }

    public class Endpoint {
    }

    public static class EndpointHttpContextExtensions {
        public static Endpoint GetEndpoint(this HttpContext context) => null;
    }
}
