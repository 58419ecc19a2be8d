// For .NET on x86-64, with DOTNET_EnableWriteXorExecute=0: unloads a collectible assembly, and then runs machine code of its own at
// the address that one of its methods had.
// Ground truth: Departed is never running when a sample falls, as it returns at once. About 200 ms of CPU time are in code that has
// no name. It prints "reused", or "kept" if the runtime did not give the memory back.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class ReusedCode
{
    const int PageSize = 4096, ReadWriteExecute = 7, PrivateAnonymous = 0x22, FixedIfFree = 0x100000;

    [DllImport("libc")]
    static extern nint mmap(nint address, nint size, int protection, int flags, int file, nint offset);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference RunPlugin(out nint code)
    {
        TypeBuilder builder = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Plugin"), AssemblyBuilderAccess.RunAndCollect)
            .DefineDynamicModule("Plugin").DefineType("Guest");
        ILGenerator il = builder.DefineMethod("Departed", MethodAttributes.Public | MethodAttributes.Static, typeof(nint), new[] { typeof(nint) })
            .GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(nint), Type.EmptyTypes, null);
        il.Emit(OpCodes.Ldc_I4_2);
        il.Emit(OpCodes.Sub);
        il.Emit(OpCodes.Ret);
        Type type = builder.CreateType();

        // Departed returns the address of its own call instruction.
        byte[] getReturnAddress = { 0x48, 0x8b, 0x04, 0x24, 0xc3 }; // mov rax, [rsp]; ret
        nint helper = mmap(0, PageSize, ReadWriteExecute, PrivateAnonymous, -1, 0);
        Marshal.Copy(getReturnAddress, 0, helper, getReturnAddress.Length);
        code = ((delegate*<nint, nint>)type.GetMethod("Departed").MethodHandle.GetFunctionPointer())(helper);
        return new WeakReference(type, trackResurrection: true);
    }

    static void Main()
    {
        WeakReference plugin = RunPlugin(out nint code);
        nint page = code & -PageSize;
        bool isReused = false;
        for (int i = 0; i < 20 && !isReused; i++) {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            isReused = !plugin.IsAlive && mmap(page, 2 * PageSize, ReadWriteExecute, PrivateAnonymous | FixedIfFree, -1, 0) == page;
        }
        Console.WriteLine(isReused ? "reused" : "kept");
        if (!isReused)
            return;
        byte[] countDown = { 0xff, 0xcf, 0x75, 0xfc, 0xc3 }; // again: dec edi; jnz again; ret
        Marshal.Copy(countDown, 0, code, countDown.Length);
        Process self = Process.GetCurrentProcess();
        TimeSpan end = self.TotalProcessorTime + TimeSpan.FromMilliseconds(200);
        for (; self.TotalProcessorTime < end; self.Refresh())
            ((delegate* unmanaged<int, void>)code)(50_000_000);
    }
}
