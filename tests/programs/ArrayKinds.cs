// For .NET only: arrays whose classes the runtime's profiling interface does not tell apart.
// Ground truth:
//   - Make allocates one array of each class that its comments name, and all are alive at the end.
//   - Each of the three arrays of Cell holds one Content, in the field `second`. The field `first` is null.
// Prints nothing; exit status 0.
using System;
using System.Runtime.CompilerServices;

class Content {}
struct Cell { public object first, second; }

static unsafe class ArrayKinds {
    static object[] kept;

    static Array WithContent(Array cells, params int[] indexes) {
        cells.SetValue(new Cell { second = new Content() }, indexes);
        return cells;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make() {
        kept = new object[] {
            new int*[1],                                // System.Int32*[]
            new int**[1],                               // System.Int32**[]
            new void*[1],                               // System.Void*[]
            new Guid*[1, 1],                            // System.Guid*[,]
            new int*[1][],                              // System.Int32*[][]
            new delegate*<void>[1],                     // delegate*<System.Void>[]
            new delegate*<int*, ref Cell, string>[1],   // delegate*<System.Int32*,Cell&,System.String>[]
            new delegate* unmanaged[Cdecl]<void>[1],    // delegate* unmanaged<System.Void>[], with [Cdecl] before .NET 8
            WithContent(new Cell[3], 2),                                                           // Cell[]
            WithContent(Array.CreateInstance(typeof(Cell), new[] { 3 }, new[] { 5 }), 7),          // Cell[*]
            WithContent(Array.CreateInstance(typeof(Cell), new[] { 2, 2 }, new[] { 1, 1 }), 2, 1), // Cell[,]
        };
    }

    static void Main() { Make(); }
}
