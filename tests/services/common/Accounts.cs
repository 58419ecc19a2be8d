using System.Threading;

namespace Bookshop {
    public class Accounts {
        readonly object shop = new object(), bank = new object();
        int balance;

        public int Transfer(int customer) => customer % 2 == 0 ? Pay() : Refund();

        int Pay() {
            lock (shop) {
                Thread.Sleep(50);
                lock (bank) // problem: transfer
                    return ++balance;
            }
        }

        int Refund() {
            lock (bank) {
                Thread.Sleep(50);
                lock (shop) // problem: transfer
                    return --balance;
            }
        }
    }
}
