// The program that scripts/quickstart profiles by default. It counts words on two threads, with the
// usual small sins: strings built in a loop, a coarse lock, and exceptions as control flow.
using System;
using System.Collections.Generic;
using System.Threading;

static class WordCount {
    static readonly Dictionary<string, int> Counts = new Dictionary<string, int>();

    static string MakeLine(Random random) {
        string line = "";
        for (int i = 0; i < 40; i++)
            line += "w" + random.Next(300) + " ";
        return line;
    }

    static void Tally(string word) {
        try {
            Counts[word]++;
        } catch (KeyNotFoundException) {
            Counts[word] = 1;
        }
    }

    static void CountLines(object seed) {
        var random = new Random((int)seed);
        for (int i = 0; i < 20000; i++) {
            string line = MakeLine(random);
            lock (Counts)
                foreach (string word in line.Split(' '))
                    Tally(word);
        }
    }

    static void Main() {
        var helper = new Thread(CountLines) { Name = "helper" };
        helper.Start(1);
        CountLines(2);
        helper.Join();
        Console.WriteLine(Counts.Count + " distinct words");
    }
}
