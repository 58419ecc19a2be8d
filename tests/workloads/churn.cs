// What a service does over months, quickly: each round starts 50 threads that recurse along new paths, and
// loads, uses and unloads a domain.
// Usage: churn.exe [rounds]
using System;
using System.Threading;

static class Churn {
	public static object Last;

	static void Left (int depth, int path) { Descend (depth - 1, path >> 1); }
	static void Right (int depth, int path) { Descend (depth - 1, path >> 1); }

	static void Descend (int depth, int path)
	{
		if (depth == 0)
			Last = new object ();
		else
			((path & 1) == 0 ? (Action<int, int>) Left : Right) (depth, path);
	}

	static void Main (string[] args)
	{
		int rounds = args.Length > 0 ? int.Parse (args [0]) : 20;
		var random = new Random (1);
		for (int round = 0; round < rounds; round++) {
			for (int i = 0; i < 50; i++) {
				var thread = new Thread (() => { for (int j = 0; j < 20; j++) Descend (30, random.Next ()); });
				thread.Start ();
				thread.Join ();
			}
			var domain = AppDomain.CreateDomain ("guest");
			domain.DoCallBack (() => Descend (30, 1));
			AppDomain.Unload (domain);
		}
		Console.WriteLine (rounds);
	}
}
