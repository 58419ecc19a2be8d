// With -define:OLD or -define:NEW, this is the library Plug. With -define:PATCHED it is the new one built again, under the same version.
// Otherwise it is a program that loads each library that its arguments name, apart from the others, and calls Plug.Job.Run().
// Each load of the old one keeps 100 Items of 24 bytes, and each of the new one 300 of 48 bytes. The patched one keeps 500.
// Only the old one has Plug.Job.Tidy(). Comments mark the lines on which Run() starts.
using System;
using System.IO;

#if OLD
[assembly: System.Reflection.AssemblyVersion("1.0.0.0")]
#elif NEW || PATCHED
[assembly: System.Reflection.AssemblyVersion("2.5.300.40000")]
#endif

#if OLD || NEW || PATCHED
namespace Plug
{
    public class Item
    {
        public long First;
#if !OLD
        public long Second, Third, Fourth;
#endif
    }

    public static class Job
    {
        public static Item[] Kept;
#if OLD
        public static void Run() { Fill(100); Tidy(); } // OLD
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        static void Tidy() { }
#elif NEW
        public static void Run() { Fill(300); } // NEW
#else
        public static void Run() { Fill(500); } // PATCHED
#endif

        static void Fill(int count)
        {
            Kept = new Item[count];
            for (int i = 0; i < count; i++)
                Kept[i] = new Item();
        }
    }
}
#else
public class Versions : MarshalByRefObject
{
    public void Run(string path)
    {
#if NET
        var library = new System.Runtime.Loader.AssemblyLoadContext(path).LoadFromAssemblyPath(path);
#else
        var library = System.Reflection.Assembly.LoadFile(path);
#endif
        library.GetType("Plug.Job").GetMethod("Run").Invoke(null, null);
    }

    static void Main(string[] paths)
    {
        foreach (string path in paths) {
#if NET
            var loader = new Versions();
#else
            var loader = (Versions)AppDomain.CreateDomain(path).CreateInstanceAndUnwrap("Versions", "Versions");
#endif
            loader.Run(Path.GetFullPath(path));
        }
    }
}
#endif
