// Code that compilers move into methods and classes of their own. With Roslyn it also has what mcs cannot compile.
// Ground truth: each call of Marks.Leave allocates one Marks.Mark, and stands in a different piece of generated code.
// On .NET, Shapes.Items allocates a pinned Guid[]. At the end, a static delegate's closure holds the variable "cargo".
// Prints "done"; exit status 0.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

#if NET
Func<Task> handler = async () => { await Task.Yield(); Marks.Leave(); };
await handler();
await LoadAsync();
Marks.Leave();
Shapes.Run();
await new Modern().RunAsync();
Hidden.Run();
Console.WriteLine("done");

async Task LoadAsync() { await Task.Yield(); Marks.Leave(); }

file class Hidden {
    public static void Run() => Marks.Call(() => Marks.Leave());
}

class Modern {
    public async Task RunAsync() {
        await foreach (int item in StreamAsync())
            Twice(item);
        Numbers().ToList();
        Echo("text");

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Twice(int item) => Marks.Leave();
        static IEnumerable<int> Numbers() { Marks.Leave(); yield return 1; }
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Echo<T>(T value) => Marks.Leave();
    }

    static async IAsyncEnumerable<int> StreamAsync() { await Task.Yield(); Marks.Leave(); yield return 1; }
}
#else
static class Program {
    static void Main() {
        Shapes.Run();
        Console.WriteLine("done");
    }
}
#endif

static class Marks {
    public class Mark { }

    public static object Kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Leave() { Kept = new Mark(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Call(Action action) { Kept = action; action(); }
}

class Cargo { }

class Shelf<T> : IEnumerable<T> {
    static Shelf() { Marks.Call(() => Marks.Leave()); }

    public Shelf(int size) { Marks.Call(() => { size++; Marks.Leave(); }); }

    public int Count { get { Marks.Call(() => Marks.Leave()); return 0; } }

    public void Convert<U>(U value) { Marks.Call(() => { Marks.Kept = value; Marks.Leave(); }); }

    public async Task<U> ConvertAsync<U>(U value) { await Task.Yield(); Marks.Leave(); return value; }

    IEnumerator<T> IEnumerable<T>.GetEnumerator() { Marks.Leave(); yield break; }

    IEnumerator IEnumerable.GetEnumerator() { return null; }
}

static class Shapes {
    static async Task FetchAsync() { await Task.Yield(); Marks.Leave(); }

    static async Task FetchAsync(int id) { await Task.Yield(); Marks.Leave(); Marks.Call(() => { id++; Marks.Leave(); }); }

    static IEnumerable<int> Items() {
        try {
            Marks.Leave();
#if NET
            Marks.Kept = GC.AllocateArray<Guid>(1, pinned: true);
#endif
            yield return 1;
        } finally {
            Marks.Leave();
        }
    }

    // The lambdas capture nothing, a variable of the method, and a variable of an inner scope.
    static void Lambdas(int outer) {
        Marks.Call(() => Marks.Leave());
        Marks.Call(() => Marks.Leave());
        Marks.Call(() => { outer++; Marks.Leave(); });
        for (int round = 0; round < 1; round++) {
            int inner = round;
            Marks.Call(() => { inner++; Marks.Leave(); });
        }
    }

    static void AsyncLambdas(int outer) {
        Task.Run(async () => { await Task.Yield(); Marks.Leave(); }).Wait();
        Task.Run(async () => { await Task.Yield(); Marks.Leave(); }).Wait();
        Task.Run(async () => { await Task.Yield(); outer++; Marks.Leave(); }).Wait();
    }

    static async Task Unsuffixed() { await Task.Yield(); Marks.Leave(); }

    public static Func<object> Held;

    static void Keep(Cargo cargo) { Held = () => cargo; }

    public static void Run() {
        Unsuffixed().Wait();
        FetchAsync().Wait();
        FetchAsync(1).Wait();
        Items().First();
        Lambdas(1);
        AsyncLambdas(1);
        var shelf = new Shelf<string>(1);
        shelf.Convert(shelf.Count);
        shelf.ConvertAsync(1L).Wait();
        shelf.ToList();
        Marks.Kept = new { Title = "", Pages = 1 };
        Keep(new Cargo());
    }
}
