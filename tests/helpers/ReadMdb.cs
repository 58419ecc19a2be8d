// ReadMdb lines|mvid FILE...: what Mono's own reader finds in .mdb files. Lines are in the form of
// `logprof symbols --lines`.
using System;
using System.IO;
using System.Linq;
using Mono.CompilerServices.SymbolWriter;

static class ReadMdb
{
    static void PrintLines(TextWriter output, MonoSymbolFile file)
    {
        foreach (var method in file.Methods)
            foreach (var point in method.GetLineNumberTable().LineNumbers)
                output.WriteLine("{0:x8} IL_{1:x4} {2}", method.Token, point.Offset,
                    point.IsHidden ? "hidden" : file.GetSourceFile(point.File).FileName + ":" + point.Row);
    }

    static void Main(string[] arguments)
    {
        using (var output = new StreamWriter(Console.OpenStandardOutput()))
            foreach (string path in arguments.Skip(1))
                using (var file = MonoSymbolFile.ReadSymbolFile(path))
                    if (arguments[0] == "mvid")
                        output.WriteLine(file.Guid.ToString().ToUpperInvariant());
                    else
                        PrintLines(output, file);
    }
}
