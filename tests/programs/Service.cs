// Does what each line of its standard input says, and answers each with "done".
//   keep N   allocates N Session objects in Keep, and holds on to them in Service.sessions
//   spin N   uses N ms of wall time in Spin
//   churn N  allocates N Small objects of 24 bytes and N/1000 byte arrays of 100,032, and drops them
//   collect N  calls GC.Collect() N times
// It first prints its process id, and ends with its input; exit status 0.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Session {}
class Small { public long Value; }

static class Service {
    [DllImport("libc")] static extern int getpid();
    static readonly List<Session> sessions = new List<Session>();
    public static object Last;
    public static long Sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep(int count) { for (int i = 0; i < count; i++) sessions.Add(new Session()); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin(int ms) {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < ms;)
            for (int i = 0; i < 10000; i++) Sum += i;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn(int count) {
        for (int i = 0; i < count; i++) {
            Last = new Small { Value = i };
            if (i % 1000 == 0) Last = new byte[100000];
        }
    }

    static void Main() {
        Console.WriteLine(getpid());
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("done")) {
            string[] words = line.Split(' ');
            int number = int.Parse(words[1]);
            if (words[0] == "keep") Keep(number);
            if (words[0] == "spin") Spin(number);
            if (words[0] == "churn") Churn(number);
            for (int i = 0; words[0] == "collect" && i < number; i++) GC.Collect();
        }
    }
}
