// Busy threads that share 32 million calls, each of which allocates one object.
// Usage: threads.exe [threads]
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Threads {
	const int Total = 1 << 25;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static object Make () => new object ();

	static void Main (string[] args)
	{
		int count = args.Length > 0 ? int.Parse (args [0]) : 1;
		var start = new ManualResetEvent (false);
		var threads = Enumerable.Range (0, count).Select (_ => new Thread (() => {
			start.WaitOne ();
			for (int i = 0; i < Total / count; i++)
				Make ();
		})).ToList ();
		threads.ForEach (t => t.Start ());
		start.Set ();
		threads.ForEach (t => t.Join ());
		Console.WriteLine (Total);
	}
}
