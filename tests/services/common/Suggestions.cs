using System.Collections.Concurrent;

namespace Bookshop {
    public class Suggestions {
        readonly ConcurrentDictionary<int, int[]> byVisit = new ConcurrentDictionary<int, int[]>();

        public int Best(int visit) => byVisit.GetOrAdd(visit, Rank)[0];

        static int[] Rank(int visit) {
            var books = new int[4000]; // problem: suggestions
            for (int place = 0; place < books.Length; place++)
                books[place] = (visit + place * 31) % Catalog.Size;
            return books;
        }
    }
}
