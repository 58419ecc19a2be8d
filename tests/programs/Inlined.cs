// For .NET only: methods that its compiler inlines. Run it with DOTNET_TieredCompilation=0, so that it does so at once.
// Its argument is the CPU time for Checkout, in seconds.
// Ground truth:
//   - Checkout spends its time in two inlined loops: three parts in Pricing.Hash, and one in Pricing.Round, which Pricing.Tax calls.
//   - Ship calls Pricing.Clamp, which has returned by the time that Deliver runs and a Parcel is allocated.
//   - Orders.Make allocates each Order, and Orders.Check throws. Take calls both.
//   - Orders.Wrap, which is one expression, allocates each Box. Take allocates the Note that it passes to it.
//   - Stamp calls Orders.Label, which gets a string from framework methods that are inlined too.
//   - A generated method calls Routes.Handle, which only calls Deliver.
// Prints "done"; exit status 0.
using System;
using System.Diagnostics;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

class Order { public long Id; }
class Parcel { public long Weight; }
class Note { }
class Box<T> { public T Content; }
class Receipt { public long Sum; }

static class Pricing {
    public static long Limit = 1000, Clamped;

    [MethodImpl(AggressiveInlining)]
    public static long Hash(long x) {
        for (int i = 0; i < 3000; i++) x = x * 6364136223846793005L + (x >> 7); // the long loop
        return x;
    }

    [MethodImpl(AggressiveInlining)]
    static long Round(long x) {
        for (int i = 0; i < 1000; i++) x = x * 6364136223846793005L + (x >> 7); // the short loop
        return x;
    }

    [MethodImpl(AggressiveInlining)]
    public static long Tax(long x) {
        x++;
        return Round(x); // the call of Round
    }

    [MethodImpl(AggressiveInlining)]
    public static long Clamp(long x) {
        Clamped++;
        Clamped ^= Limit;
        return x;
    }
}

static class Orders {
    [MethodImpl(AggressiveInlining)]
    public static Order Make(long id) {
        var order = new Order();
        order.Id = id;
        return order;
    }

    [MethodImpl(AggressiveInlining)]
    public static Box<Note> Wrap(Note note) => new Box<Note> { Content = note };

    [MethodImpl(AggressiveInlining)]
    public static string Label(long id) => char.ToString((char)('A' + id % 26));

    [MethodImpl(AggressiveInlining)]
    public static void Check(long id) {
        if (id == 7) throw new ArgumentException();
    }
}

public static class Routes {
    public static long Handle(long x) => Inlined.Deliver(x) + 1;
}

static class Inlined {
    static object kept, wrapped, label;

    [MethodImpl(NoInlining)]
    static long Checkout(long x) {
        x = Pricing.Hash(x); // the call of Hash
        return Pricing.Tax(x); // the call of Tax
    }

    [MethodImpl(NoInlining)]
    public static long Deliver(long x) {
        kept = new Receipt { Sum = x };
        return x;
    }

    [MethodImpl(NoInlining)]
    static long Ship(long x) {
        x = Deliver(Pricing.Clamp(x));
        kept = Pricing.Clamp(x) > 0 ? new Parcel() : new Parcel { Weight = 1 };
        return x;
    }

    [MethodImpl(NoInlining)]
    static void Take(long id) {
        kept = Orders.Make(id);
        wrapped = Orders.Wrap(new Note());
        Orders.Check(id);
    }

    [MethodImpl(NoInlining)]
    static void Stamp(long id) { label = Orders.Label(id); }

    static void Main(string[] arguments) {
        ParameterExpression argument = Expression.Parameter(typeof(long));
        Func<long, long> route = Expression.Lambda<Func<long, long>>(
            Expression.Negate(Expression.Call(typeof(Routes).GetMethod("Handle"), argument)), argument).Compile();
        for (int id = 0; id < 100; id++) {
            Ship(id);
            route(id);
            Stamp(id);
            try { Take(id); } catch (ArgumentException) {}
        }

        Process self = Process.GetCurrentProcess();
        long x = 1;
        for (TimeSpan end = self.TotalProcessorTime + TimeSpan.FromSeconds(double.Parse(arguments[0]));
             self.TotalProcessorTime < end; self.Refresh())
            for (int i = 0; i < 5000; i++) x = Checkout(x);
        Console.WriteLine("done");
    }
}
