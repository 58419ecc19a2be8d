// The thread "teller" holds the Ledger and waits for the Vault in Deposit; "auditor" holds the Vault and waits
// for the Ledger in Audit. Main prints "stuck", sleeps 1.5 s, and then kills the process: exit status 137.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Ledger {}
class Vault {}

static class Deadlock {
    [DllImport("libc")] static extern int raise(int signal);
    static readonly Ledger ledger = new Ledger();
    static readonly Vault vault = new Vault();
    static readonly CountdownEvent holding = new CountdownEvent(2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Deposit() { lock (ledger) { holding.Signal(); holding.Wait(); lock (vault) {} } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Audit() { lock (vault) { holding.Signal(); holding.Wait(); lock (ledger) {} } }

    static void Main() {
        new Thread(Deposit) { Name = "teller" }.Start();
        new Thread(Audit) { Name = "auditor" }.Start();
        holding.Wait();
        Console.WriteLine("stuck");
        Thread.Sleep(1500);
        raise(9);
    }
}
