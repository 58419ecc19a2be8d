using System.Threading;
using System.Threading.Tasks;

namespace Bookshop {
    public class Shipping {
        readonly SemaphoreSlim connections = new SemaphoreSlim(1);

        public async Task<int> QuoteAsync(int parcel) {
            await connections.WaitAsync(); // problem: shipping
            try {
                await Task.Delay(10); // stands for the carrier's answer
                return 300 + parcel % 200;
            } finally {
                connections.Release();
            }
        }
    }
}
