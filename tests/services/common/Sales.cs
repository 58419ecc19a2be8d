using System;
using System.Collections.Generic;

namespace Bookshop {
    public class Sales {
        class Sale {
            public int Cents;
            public Sale Previous;
        }

        // It is read at the first request, so that the other endpoints have a small heap.
        readonly Lazy<List<Sale>> history = new Lazy<List<Sale>>(ReadHistory);

        static List<Sale> ReadHistory() {
            var sales = new List<Sale>(600000);
            while (sales.Count < sales.Capacity)
                sales.Add(new Sale { Cents = sales.Count % 4000, Previous = sales.Count > 0 ? sales[sales.Count / 2] : null });
            return sales;
        }

        public long Total(int day) {
            long cents = 0;
            foreach (Sale sale in history.Value.GetRange(day % 1000 * 100, 100))
                cents += sale.Cents;
            GC.Collect(); // problem: sales
            return cents;
        }
    }
}
