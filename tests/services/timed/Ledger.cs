using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json;

namespace Timed;

// The service's own figures, by method and route. Each comes with a count, under its name and "_count".
static class Ledger {
    static readonly ConcurrentDictionary<string, ConcurrentDictionary<string, long>> routes = new();

    public static void Add(HttpContext context, string figure, long startTimestamp) =>
        AddAmount(context, figure, (long)Stopwatch.GetElapsedTime(startTimestamp).TotalNanoseconds);

    public static void AddAmount(HttpContext context, string figure, long amount) {
        string route = $"{context.Request.Method} {(context.GetEndpoint() as RouteEndpoint)?.RoutePattern.RawText}";
        var figures = routes.GetOrAdd(route, _ => new());
        figures.AddOrUpdate(figure, amount, (_, sum) => sum + amount);
        figures.AddOrUpdate(figure + "_count", 1, (_, count) => count + 1);
    }

    public static void Save(string path) => File.WriteAllText(path, JsonSerializer.Serialize(routes));
}
