// The bookshop on Mono; see ../README.md.
using System;
using System.Threading;

namespace Bookshop {
    static class Program {
        static void Main() {
            // The pool starts as on a machine with eight cores, so that as many requests can meet at a lock on any machine.
            ThreadPool.SetMinThreads(8, 8);

            var catalog = new Catalog();
            var invoices = new Invoices(catalog);
            var stock = new Stock();
            var coupons = new Coupons();
            var sales = new Sales();
            var shipping = new Shipping();
            var prices = new Prices(catalog);
            var suggestions = new Suggestions();
            var accounts = new Accounts();

            var server = new Server();
            server.Map("books", id => catalog.Find(id).Title);
            server.Map("search", query => catalog.Search(query));
            server.Map("invoices", customer => invoices.Render(customer));
            server.Map("reserve", book => stock.Reserve(book));
            server.MapAsync("coupons", async customer => await coupons.BestDiscountAsync(customer));
            server.Map("sales", day => sales.Total(day));
            server.MapAsync("shipping", async parcel => await shipping.QuoteAsync(parcel));
            server.Map("prices", book => prices.InEuros(book));
            server.Map("suggestions", visit => suggestions.Best(visit));
            server.Map("audit", book => stock.Audit(book));
            server.Map("stock", book => stock.CountReserved(book));
            server.Map("transfer", customer => accounts.Transfer(customer));

            Console.WriteLine(server.Listen());
            server.ServeUntilQuit();
        }
    }
}
