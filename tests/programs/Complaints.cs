// Throws exceptions with messages of every sort. With the argument "flood", also more different ones than a report keeps.
// Truth: the counts below. A message that starts with "secret" stands for private data.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Refusal : Exception { public Refusal(string message) : base(message) { } }
class Oddity : Exception { public Oddity(string message) : base(message) { } }
class Flood : Exception { public Flood(string message) : base(message) { } }
class Speechless : Exception { }

class Computed : Exception
{
    public static int Reads;
    public Computed() : base("as given") { }
    public override string Message { get { Reads++; return "as computed"; } }
}

static class Complaints
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Raise(int times, Func<Exception> create)
    {
        for (int i = 0; i < times; i++) {
            try {
                try { throw create(); } catch (Refusal) { throw; }
            } catch (Exception) { }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Clerk() { Raise(4, () => new Refusal("secret card 4111")); }

    static void Main(string[] arguments)
    {
        Raise(2, () => new Refusal("out of stock"));
        Raise(30, () => new Refusal("secret card 4111"));
        Raise(9, () => new Refusal("too late"));
        var clerk = new Thread(Clerk) { Name = "clerk" };
        clerk.Start();
        clerk.Join();

        Raise(7, () => new Oddity("out of stock"));
        Raise(6, () => new Oddity("one\r\n\u001b[2J\"two\" </script> %s"));
        Raise(5, () => new Oddity("Gr\u00fc\u00dfe \u20ac \U0001F600 " + (char)0xD800));
        Raise(4, () => new Oddity(new string('x', 299) + "\u20ac" + new string('y', 100000)));
        Raise(3, () => new Oddity(new string('z', 300)));
        Raise(2, () => new Oddity("before\0after"));
        Raise(3, () => new Speechless());
        Raise(3, () => new Computed());

        if (arguments.Length > 0) {
            int order = 0;
            Raise(25000, () => new Flood("order " + order++));
            Raise(50, () => new Flood("latecomer"));
        }
        Console.WriteLine("reads of Message: " + Computed.Reads);
    }
}
