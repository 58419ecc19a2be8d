// For .NET 7 and later. Prints GC.GetTotalPauseDuration() in nanoseconds, after one of these loads:
//   background  Large arrays set off background collections of a graph that keeps changing.
//   service     Tasks on the thread pool build replies and keep some in a cache, so that collections of every kind occur.
//   brief       Thousands of collections that find nothing to do.
using System;
using System.Linq;
using System.Threading.Tasks;

class PauseTotal
{
    static readonly object[] cache = new object[100000];
    public static object latest;

    static void Background()
    {
        for (int round = 0; round < 600; round++) {
            latest = new byte[1000000];
            for (int i = 0; i < 500; i++)
                cache[(round * 500 + i) * 7 % cache.Length] = new object[1];
        }
    }

    static async Task Serve(int client)
    {
        var random = new Random(client);
        for (int request = 0; request < 600; request++) {
            await Task.Yield();
            for (int row = 0; row < 100; row++)
                cache[random.Next(cache.Length)] = new string('x', random.Next(200));
            latest = new byte[request % 10 == 0 ? 400000 : 40000];
        }
    }

    static void Main(string[] args)
    {
        if (args[0] == "background")
            Background();
        else if (args[0] == "service")
            Task.WaitAll(Enumerable.Range(0, 8).Select(Serve).ToArray());
        else
            for (int i = 0; i < 3000; i++)
                GC.Collect(0);
        GC.Collect(); // A blocking collection waits for a background one that is still running.
        Console.WriteLine(GC.GetTotalPauseDuration().Ticks * 100);
    }
}
