// Objects whose paths repeat steps, or change between two collections. Arrays and small classes of its own keep the paths
// the same on every runtime.
// Ground truth, at the second collection:
//   - Retainers.inbox holds 501 Mail objects directly, of which 500 are new. The first has one Mail among its replies.
//     Each Mail has a Folder with an array.
//   - Retainers.scope has one Scope as its parent. The inner one holds 300 Symbols, and the outer one holds 1.
//   - Retainers.store holds 210 Records, of which 10 are new. The new Retainers.current is a shorter way to them.
//   - 400 Jobs have moved from Retainers.waiting to Retainers.done, and Retainers.failed has 5 new ones.
//   - Retainers.formula is a chain of 40 Sum and Call objects in no regular order, which ends in one Digit.
// Prints "done"; exit status 0.
using System;
using System.Threading;

class Folder { public object[] mails = new object[1]; }
class Mail { public Folder replies = new Folder(); }
class Symbol {}
class Scope { public Scope parent; public Symbol[] symbols; }
class Record {}
class Table { public Record[] records = new Record[210]; }
class Store { public Table table = new Table(); }
class Job {}
class Sum { public object left; }
class Call { public object argument; }
class Digit {}

static class Retainers {
    static Folder inbox = new Folder { mails = new object[501] };
    public static Scope scope;
    static Store store = new Store();
    public static Table current;
    static Job[] waiting = new Job[400], failed = new Job[5];
    static object[] done = new object[400];
    static object formula = new Digit();

    static T[] Fill<T>(T[] array, int from, int to) where T : new() {
        for (int i = from; i < to; i++) array[i] = new T();
        return array;
    }

    static void Prepare() {
        var first = new Mail();
        first.replies.mails[0] = new Mail();
        inbox.mails[0] = first;
        scope = new Scope { symbols = Fill(new Symbol[300], 0, 300), parent = new Scope { symbols = Fill(new Symbol[1], 0, 1) } };
        Fill(store.table.records, 0, 200);
        Fill(waiting, 0, 400);
        for (int i = 0; i < 40; i++)
            formula = i * i % 7 < 2 ? (object)new Sum { left = formula } : new Call { argument = formula };
    }

    static void Change() {
        for (int i = 1; i <= 500; i++) inbox.mails[i] = new Mail();
        Fill(store.table.records, 200, 210);
        current = store.table;
        Array.Copy(waiting, done, 400);
        Array.Clear(waiting, 0, 400);
        Fill(failed, 0, 5);
    }

    // The thread takes its stack with it, so no stale word holds anything.
    static void RunAndCollect(ThreadStart work) {
        var thread = new Thread(work);
        thread.Start();
        thread.Join();
        GC.Collect();
    }

    static void Main() {
        RunAndCollect(Prepare);
        RunAndCollect(Change);
        Console.WriteLine("done");
    }
}
