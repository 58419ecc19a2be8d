using System.Linq;
using System.Text.RegularExpressions;

namespace Bookshop {
    public class Book {
        public int Id { get; set; }
        public string Title { get; set; }
        public string Blurb { get; set; }
        public int Cents { get; set; }
    }

    // The books on sale, in memory.
    public class Catalog {
        public const int Size = 200;

        static readonly string[] topics = { "harbour", "winter", "garden", "letters", "machine", "river", "orchard" };

        public Book[] Books { get; } = Enumerable.Range(1, Size).Select(Invent).ToArray();

        static Book Invent(int id) {
            var words = Enumerable.Range(id, 40).Select(place => topics[place * id % topics.Length]);
            return new Book { Id = id, Title = "Volume " + id, Blurb = string.Join(" ", words), Cents = 500 + id * 7 };
        }

        public Book Find(int id) => Books[id % Size];

        public int Search(int query) {
            string pattern = @"\w+\s+" + topics[query % topics.Length] + @"\s+\w+ing";
            int matches = 0;
            foreach (Book book in Books)
                if (Regex.IsMatch(book.Blurb, pattern, RegexOptions.IgnoreCase)) // problem: search
                    matches++;
            return matches;
        }
    }
}
