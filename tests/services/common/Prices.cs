using System.Threading.Tasks;

namespace Bookshop {
    public class Prices {
        readonly Catalog catalog;

        public Prices(Catalog catalog) {
            this.catalog = catalog;
        }

        public int InEuros(int book) {
            double rate = FetchRateAsync().Result; // problem: prices
            return (int)(catalog.Find(book).Cents * rate);
        }

        static async Task<double> FetchRateAsync() {
            await Task.Delay(50); // stands for the bank's answer
            return 0.9;
        }
    }
}
