// ReadPdb lines|mvid|id FILE...: what System.Reflection.Metadata reads in assemblies and portable PDBs.
// Lines are in the form of `logprof symbols --lines`; an assembly stands for the PDB inside it.
using System;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

static class ReadPdb
{
    static MetadataReaderProvider OpenPdb(string path)
    {
        if (path.EndsWith(".pdb"))
            return MetadataReaderProvider.FromPortablePdbStream(File.OpenRead(path));
        using var image = new PEReader(File.OpenRead(path));
        return image.ReadEmbeddedPortablePdbDebugDirectoryData(
            image.ReadDebugDirectory().Single(entry => entry.Type == DebugDirectoryEntryType.EmbeddedPortablePdb));
    }

    static void PrintLines(TextWriter output, MetadataReader pdb)
    {
        foreach (var method in pdb.MethodDebugInformation)
            foreach (var point in pdb.GetMethodDebugInformation(method).GetSequencePoints())
                output.WriteLine("{0:x8} IL_{1:x4} {2}", MetadataTokens.GetToken(method.ToDefinitionHandle()), point.Offset,
                    point.IsHidden ? "hidden" : pdb.GetString(pdb.GetDocument(point.Document).Name) + ":" + point.StartLine);
    }

    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        foreach (string path in arguments.Skip(1)) {
            if (arguments[0] == "mvid") {
                using var image = new PEReader(File.OpenRead(path));
                var metadata = image.GetMetadataReader();
                output.WriteLine(metadata.GetGuid(metadata.GetModuleDefinition().Mvid).ToString().ToUpperInvariant());
                continue;
            }
            using var provider = OpenPdb(path);
            var pdb = provider.GetMetadataReader();
            var id = new BlobContentId(pdb.DebugMetadataHeader.Id);
            if (arguments[0] == "id")
                output.WriteLine("{0} {1}", id.Guid.ToString().ToUpperInvariant(), id.Stamp);
            else
                PrintLines(output, pdb);
        }
    }
}
