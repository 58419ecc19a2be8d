// Reads an MLPD file to its end with Mono's own managed reader, and prints how many events of each type it has.
using System;
using System.Collections.Generic;
using System.IO;
using Mono.Profiler.Log;

class ReadMlpd : LogEventVisitor
{
    readonly SortedDictionary<string, long> counts = new SortedDictionary<string, long>();

    public override void VisitBefore(LogEvent found)
    {
        counts.TryGetValue(found.GetType().Name, out long count);
        counts[found.GetType().Name] = count + 1;
    }

    static void Main(string[] arguments)
    {
        var reader = new ReadMlpd();
        using (var stream = new LogStream(File.OpenRead(arguments[0])))
            new LogProcessor(stream, reader, null).Process();
        foreach (var pair in reader.counts)
            Console.WriteLine("{0} {1}", pair.Key, pair.Value);
    }
}
