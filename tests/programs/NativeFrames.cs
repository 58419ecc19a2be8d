// Native code that is hard to attribute. It needs libalpha.so and libomega.so, from busy_library.c, in the current folder.
// Ground truth:
//   - With "swap", First spends 600 ms of CPU time in `alpha` and closes its library. Second then spends as much in `omega`.
//   - With "churn", they take turns 40 times, for 10 ms each.
//   - With "signal", First spends 300 ms in `alpha`, within a signal handler.
// Prints "done"; exit status 0.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class NativeFrames {
    delegate void Work(int milliseconds);
    [DllImport("libdl.so.2")] static extern IntPtr dlopen(string path, int flags);
    [DllImport("libdl.so.2")] static extern IntPtr dlsym(IntPtr library, string name);
    [DllImport("libdl.so.2")] static extern int dlclose(IntPtr library);
    const int BindNow = 2;

    static void Call(string name, string function, int milliseconds) {
        IntPtr library = dlopen(Path.GetFullPath("lib" + name + ".so"), BindNow);
        Marshal.GetDelegateForFunctionPointer<Work>(dlsym(library, function))(milliseconds);
        dlclose(library);
    }

    static int rounds;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void First(string function, int milliseconds) { Call("alpha", function, milliseconds); rounds++; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Second(int milliseconds) { Call("omega", "omega", milliseconds); rounds++; }

    static void Alternate(int times, int milliseconds) {
        for (int i = 0; i < times; i++) {
            First("alpha", milliseconds);
            Second(milliseconds);
        }
    }

    static void Main(string[] arguments) {
        if (arguments[0] == "swap") Alternate(1, 600);
        else if (arguments[0] == "churn") Alternate(40, 10);
        else First("work_in_handler", 300);
        Console.WriteLine("done");
    }
}
