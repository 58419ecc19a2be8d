using System.Threading;

namespace Bookshop {
    public class Stock {
        readonly object gate = new object();
        readonly int[] reserved = new int[Catalog.Size];

        public int Reserve(int book) {
            lock (gate) { // problem: reserve
                TellWarehouse();
                return ++reserved[book % Catalog.Size];
            }
        }

        public int CountReserved(int book) {
            lock (gate)
                return reserved[book % Catalog.Size];
        }

        public int Audit(int book) {
            lock (gate) {
                Thread.Sleep(40); // problem: audit
                return reserved[book % Catalog.Size];
            }
        }

        // Stands for a blocking call to another system.
        static void TellWarehouse() => Thread.Sleep(4);
    }
}
