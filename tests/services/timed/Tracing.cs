using System.Diagnostics;
using OpenTelemetry;
using OpenTelemetry.Trace;

namespace Timed;

// OpenTelemetry exports the activities of one source, and knows nothing of the other. Each answer tells what the service's own tracing
// saw, and what its HTTP call passed on.
static class Tracing {
    const string CallersTrace = "0af7651916cd43dd8448eb211c80319c";

    static readonly ActivitySource exported = new("Timed.Exported"), unheard = new("Timed.Unheard");
    static readonly HttpClient client = new(new SocketsHttpHandler { UseProxy = false });

    class Printer : BaseExporter<Activity> {
        public override ExportResult Export(in Batch<Activity> batch) {
            foreach (Activity span in batch)
                Console.WriteLine($"span {span.DisplayName} ({span.Kind}, {span.Status}) of {Describe(span.Id)}, " +
                    $"under {span.Parent?.OperationName ?? Describe(span.ParentId)}: {string.Join(' ', span.TagObjects.Select(tag => tag.Key))}");
            return ExportResult.Success;
        }
    }

    public static IDisposable StartOpenTelemetry() =>
        Sdk.CreateTracerProviderBuilder().AddSource(exported.Name).AddAspNetCoreInstrumentation().AddHttpClientInstrumentation()
            .AddProcessor(new SimpleActivityExportProcessor(new Printer())).Build();

    // A traceparent, without what differs from run to run.
    public static string Describe(string traceParent) =>
        string.IsNullOrEmpty(traceParent) ? "nothing" : $"{(traceParent.Contains(CallersTrace) ? "the caller's" : "a new")} trace{traceParent[^3..]}";

    public static async Task<string> CallAsync(string address) {
        using Activity outer = unheard.StartActivity("prepare");
        using Activity inner = exported.StartActivity("ask");
        string passedOn = await client.GetStringAsync(address + "/echo?secret=hunter2");
        return $"current {Activity.Current?.OperationName ?? "none"}, in {Describe(Activity.Current?.Id)}, passed on {passedOn}\n";
    }

    public static void ForgetToStop() => unheard.StartActivity("never stopped", ActivityKind.Consumer);

    // Like a queue's consumer, this runs outside any request.
    public static Task<string> ConsumeAsync(string address) {
        using (ExecutionContext.SuppressFlow())
            return Task.Run(async () => {
                using Activity root = unheard.StartActivity("consume order");
                return await CallAsync(address);
            });
    }
}
