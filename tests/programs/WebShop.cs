// For .NET only: an ASP.NET Core service, and clients in the same process that keep it busy.
// Its argument is the CPU time to use, in milliseconds.
// Ground truth:
//   - The handler of /check, a lambda in Main, calls Service.Check, and nothing else does.
//   - The file `witnessed` has a line for each stack on which Witness.Spin ran, as the runtime's own walker saw it. It has
//     the bare names of the methods, innermost first and with tabs between them.
// Prints "done"; exit status 0.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Net.Http;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Logging;

record Product(int Id, string Name, decimal Price);

// The serializer reads its property, far down in the framework's code.
class Witness {
    public static readonly ConcurrentDictionary<string, bool> Stacks = new();

    public long Seen => Spin() + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Spin() {
        Stacks[string.Join('\t', new StackTrace().GetFrames().Select(frame => frame.GetMethod().Name))] = true;
        long x = 1;
        for (int i = 0; i < 100000; i++) x = x * 6364136223846793005L + (x >> 7);
        return x;
    }
}

static class Service {
    public static long Check(long seed) {
        for (int i = 0; i < 40000; i++)
            seed = seed * 6364136223846793005L + (seed >> 7);
        return seed;
    }

    public static Product[] List(int count) =>
        Enumerable.Range(0, count).Select(id => new Product(id, "product " + id, id * 1.5m)).ToArray();

    public static int Pack(int count) {
        var packed = new MemoryStream();
        using (var zip = new GZipStream(packed, CompressionLevel.Optimal, leaveOpen: true))
            zip.Write(Encoding.UTF8.GetBytes(string.Join(",", List(count).AsEnumerable())));
        return (int)packed.Length;
    }

    public static async Task<IResult> Order(int id) {
        await Task.Yield();
        try {
            return id % 2 == 0 ? Results.Ok(id) : throw new InvalidOperationException("sold out");
        } catch (InvalidOperationException error) {
            return Results.Conflict(error.Message + Witness.Spin());
        }
    }
}

static class WebShop {
    static readonly string[] paths = { "/check/7", "/products/50", "/pack/50", "/order/2", "/order/3", "/witness" };

    static async Task Browse(HttpClient client, Func<bool> isOver) {
        while (!isOver())
            for (int i = 0; i < 60; i++)
                (await client.GetAsync(paths[i % paths.Length])).Dispose();
    }

    static async Task Main(string[] arguments) {
        var builder = WebApplication.CreateBuilder();
        builder.Logging.ClearProviders();
        var app = builder.Build();
        app.MapGet("/check/{seed}", (long seed) => Service.Check(seed));
        app.MapGet("/products/{count}", (int count) => Service.List(count));
        app.MapGet("/pack/{count}", (int count) => Service.Pack(count));
        app.MapGet("/order/{id}", (int id) => Service.Order(id));
        app.MapGet("/witness", () => new[] { new Witness() });
        app.Urls.Add("http://127.0.0.1:0");
        await app.StartAsync();

        var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri(app.Urls.First()) };
        Func<bool> isOver = () => Environment.CpuUsage.TotalTime.TotalMilliseconds > int.Parse(arguments[0]);
        await Task.WhenAll(Enumerable.Range(0, 8).Select(_ => Browse(client, isOver)));
        await app.StopAsync();
        File.WriteAllLines("witnessed", Witness.Stacks.Keys);
        Console.WriteLine("done");
    }
}
