// The thread "teller" holds the Ledger and waits for the Vault in Deposit; "auditor" holds the Vault and waits
// for the Ledger in Audit. Once both wait, Main prints "stuck", sleeps 1.5 s, and kills the process: exit status 137.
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
    static volatile bool tellerAsks, auditorAsks;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Deposit() { lock (ledger) { holding.Signal(); holding.Wait(); tellerAsks = true; lock (vault) {} } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Audit() { lock (vault) { holding.Signal(); holding.Wait(); auditorAsks = true; lock (ledger) {} } }

    static void Main() {
        var teller = new Thread(Deposit) { Name = "teller" };
        var auditor = new Thread(Audit) { Name = "auditor" };
        teller.Start();
        auditor.Start();
        while (!tellerAsks || !auditorAsks || (teller.ThreadState & auditor.ThreadState & ThreadState.WaitSleepJoin) == 0)
            Thread.Sleep(1);
        Console.WriteLine("stuck");
        Thread.Sleep(1500);
        raise(9);
    }
}
