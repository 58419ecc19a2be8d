// Uses a class with the name of .NET's System.Threading.Lock. Compiled as System.Private.CoreLib, it stands for
// that one. Under another name it stands for a backport, which is built on a monitor.
// Prints nothing; exit status 0.
namespace System.Threading {
    class Lock { }
}

static class ManagedLock {
    static void Main() { System.GC.KeepAlive(new System.Threading.Lock()); }
}
