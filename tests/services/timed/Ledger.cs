using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json;

namespace Timed;

// The service's own figures, by route. Each time comes with a count, under its name and "_count".
static class Ledger {
    static readonly ConcurrentDictionary<string, ConcurrentDictionary<string, long>> routes = new();

    public static void Add(string route, string figure, long startTimestamp) =>
        AddAmount(route, figure, (long)Stopwatch.GetElapsedTime(startTimestamp).TotalNanoseconds);

    public static void AddAmount(string route, string figure, long amount) {
        var figures = routes.GetOrAdd(route, _ => new());
        figures.AddOrUpdate(figure, amount, (_, sum) => sum + amount);
        figures.AddOrUpdate(figure + "_count", 1, (_, count) => count + 1);
    }

    public static void Save(string path) => File.WriteAllText(path, JsonSerializer.Serialize(routes));
}
