// For .NET only: a plug-in that has been told to unload, but cannot.
// Ground truth, at the end:
//   - Only Host.callbacks keeps the plug-in alive, through one object of its class Callback.
//   - The plug-in's static fields hold that Callback too, a Setting, a Colour inside a structure, and for the main thread a Draft.
//   - Host.empty holds an empty array of another copy's Callback, which alone keeps that copy and its Banner alive.
// Prints "stuck: True True"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

class Callback {}
class Setting {}
class Colour {}
class Draft {}
class Banner {}
struct Style { public long width; public object colour; }

public static class Plugin {
    static object callback, setting, banner;
    static Style style;
    [ThreadStatic] static object draft;

    public static object Start() {
        setting = new Setting();
        style.colour = new Colour();
        draft = new Draft();
        return callback = new Callback();
    }

    public static object StartIdle() {
        banner = new Banner();
        return new Callback[0];
    }
}

static class Host {
    static readonly object[] callbacks = new object[1];
    static object empty;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference RunAndUnload(string method, ref object result) {
        var context = new AssemblyLoadContext(method, isCollectible: true);
        var plugin = context.LoadFromAssemblyPath(typeof(Host).Assembly.Location).GetType("Plugin");
        result = plugin.GetMethod(method).Invoke(null, null);
        context.Unload();
        return new WeakReference(plugin);
    }

    static void Main() {
        WeakReference busy = RunAndUnload("Start", ref callbacks[0]), idle = RunAndUnload("StartIdle", ref empty);
        GC.Collect();
        Console.WriteLine($"stuck: {busy.IsAlive} {idle.IsAlive}");
    }
}
