// A program among libraries. This file is built once as the program, Shop, and once for each library, with LIBRARY and its name defined:
//   Shop.Billing   has no symbols, and is the program's by its name.
//   Ledger         has a symbol file beside it, as a project of the same solution has.
//   Vendor.Db      is a package without symbols.
//   Vendor.Json    is a package that was built elsewhere, and on .NET embeds its symbols.
// Ground truth, as the innermost method of the program under which each exception is thrown:
//   Orders:Load 11 (in Vendor.Db), Orders:Export 13 (in Vendor.Json), Shop.Billing.Api:Fail 17, Ledger.Api:Fail 19, and
//   Orders:Visit 23, which Vendor.Db calls back.
//   36 more are Vendor.Db's alone: 29 on a thread of its own, and 7 after an await that Orders:Complete merely lets go on.
// With the argument "native", it instead uses 400 ms of CPU time in each of these:
//   own_work in libown.so, which Orders:Compute calls, and vendor_work in libvendor.so, which Orders:Query calls through Vendor.Db.
// Prints nothing, as setting up Mono's console throws an exception of its own; exit status 0.
using System;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

#if LIBRARY
#if BILLING
namespace Shop.Billing {
#elif LEDGER
namespace Ledger {
#elif DB
namespace Vendor.Db {
#else
namespace Vendor.Json {
#endif
    public static class Api {
        [DllImport("libvendor.so")] static extern void vendor_work(int milliseconds);

        public static void Fail(int times) {
            for (int i = 0; i < times; i++)
                try { throw new InvalidOperationException(); } catch (InvalidOperationException) { }
        }

        public static void CallBack(Action action) { action(); }

        public static void FailInBackground(int times) {
            var thread = new Thread(() => Fail(times));
            thread.Start();
            thread.Join();
        }

        public static async Task FailAfter(Task signal, int times) {
            await signal;
            Fail(times);
        }

        public static void Work(int milliseconds) { vendor_work(milliseconds); }
    }
}
#else
namespace Shop {
    static class Orders {
        [DllImport("libown.so")] static extern void own_work(int milliseconds);

        static void Load() { Vendor.Db.Api.Fail(11); }
        static void Export() { Vendor.Json.Api.Fail(13); }
        static void Compute() { own_work(400); }
        static void Query() { Vendor.Db.Api.Work(400); }

        static void Visit() {
            for (int i = 0; i < 23; i++)
                try { throw new FormatException(); } catch (FormatException) { }
        }

        static void Complete() {
            var signal = new TaskCompletionSource<bool>();
            Task rest = Vendor.Db.Api.FailAfter(signal.Task, 7);
            signal.SetResult(true);
            rest.Wait();
        }

        static void Main(string[] arguments) {
            if (arguments.Length == 1) {
                Compute();
                Query();
            } else {
                Load();
                Export();
                Billing.Api.Fail(17);
                Ledger.Api.Fail(19);
                Vendor.Db.Api.CallBack(Visit);
                Vendor.Db.Api.FailInBackground(29);
                Complete();
            }
        }
    }
}
#endif
