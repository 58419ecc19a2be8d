// Makes a single-file program with the SDK's own bundler, as `dotnet publish` does, but without needing any package.
// Usage: Bundle HOST NAME FOLDER plain|compressed|extracted FILE...
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Microsoft.NET.HostModel.AppHost;
using Microsoft.NET.HostModel.Bundle;

static class Bundle
{
    static void Main(string[] arguments)
    {
        string name = arguments[1], folder = arguments[2], host = folder + ".host";
        var options = arguments[3] == "compressed" ? BundleOptions.EnableCompression
                    : arguments[3] == "extracted" ? BundleOptions.BundleAllContent : BundleOptions.None;
        HostWriter.CreateAppHost(arguments[0], host, name + ".dll");
        var files = arguments.Skip(4).Select(path => new FileSpec(path, Path.GetFileName(path))).Prepend(new FileSpec(host, name));
        new Bundler(name, folder, options, OSPlatform.Linux, RuntimeInformation.OSArchitecture, Environment.Version, appAssemblyName: name)
            .GenerateBundle(files.ToList());
    }
}
