// Two assemblies that call each other: Store.dll, which is this file compiled with STORE, and Shop.exe. On the thread `work`:
//   Program.Work        global namespace   once       makes 7 Box<TrackedItem>.Lid and 1 TrackedItem[]
//   Page.Render         Shop.Web           3 times    makes 100 TrackedItems, or the argument's number, and burns 40 ms
//   Table<Key>.Cursor.Walk   Store.Data    twice      makes 10 TrackedRows, throws 1 TrackedError, and burns 120 ms
// Work calls Render, which calls Walk, which calls Render again through Page.Visit, and so on. The first Walk also waits for
// the lock of a TrackedRow. Only classes have "Tracked" in their names.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

#if STORE
namespace Store.Data
{
    public class TrackedRow { }
    public class TrackedError : Exception { }

    public class Box<T>
    {
        public class Lid { }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Keep(object kept) { Shared.Kept = kept; }
    }

    public interface IVisitor { void Visit(int depth); }

    public static class Shared
    {
        public static object Kept, Gate;

        [DllImport("libc")]
        public static extern int clock_gettime(int clock, long[] time);

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static long ThreadCpuMs()
        {
            var time = new long[2];
            clock_gettime(3, time);
            return time[0] * 1000 + time[1] / 1000000;
        }
    }

    public class Table<T>
    {
        public class Cursor
        {
            public static long Sum;

            [MethodImpl(MethodImplOptions.NoInlining)]
            public static void Walk(IVisitor visitor, int depth)
            {
                lock (Shared.Gate)
                    for (int i = 0; i < 10; i++)
                        Shared.Kept = new TrackedRow();
                try {
                    throw new TrackedError();
                } catch (TrackedError) {
                }
                long sum = 0;
                for (long end = Shared.ThreadCpuMs() + 120; Shared.ThreadCpuMs() < end;)
                    for (int i = 0; i < 500000; i++)
                        sum += i;
                visitor.Visit(depth - 1);
                Sum = sum;
            }
        }
    }
}
#else
namespace Shop.Model
{
    class TrackedItem { }
    class Key { }
}

namespace Shop.Web
{
    using Store.Data;

    class Page : IVisitor
    {
        public static int ItemCount;
        public static long Sum;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public void Visit(int depth)
        {
            Render(depth);
            Sum++;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public void Render(int depth)
        {
            for (int i = 0; i < ItemCount; i++)
                Shared.Kept = new Model.TrackedItem();
            long sum = 0;
            for (long end = Shared.ThreadCpuMs() + 40; Shared.ThreadCpuMs() < end;)
                for (int i = 0; i < 500000; i++)
                    sum += i;
            if (depth > 0)
                Table<Model.Key>.Cursor.Walk(this, depth);
            Sum = sum;
        }
    }
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work()
    {
        for (int i = 0; i < 7; i++)
            Store.Data.Box<int>.Keep(new Store.Data.Box<Shop.Model.TrackedItem>.Lid());
        new Shop.Web.Page().Render(2);
        Store.Data.Shared.Kept = new Shop.Model.TrackedItem[1];
    }

    static void Main(string[] arguments)
    {
        Shop.Web.Page.ItemCount = arguments.Length > 0 ? int.Parse(arguments[0]) : 100;
        var worker = new Thread(Work) { Name = "work" };
        lock (Store.Data.Shared.Gate = new Store.Data.TrackedRow()) {
            worker.Start();
            while (worker.ThreadState != ThreadState.WaitSleepJoin)
                Thread.Sleep(1);
            Thread.Sleep(50);
        }
        worker.Join();
    }
}
#endif
