namespace Bookshop {
    public class Invoices {
        const int Lines = 1500;

        readonly Catalog catalog;

        public Invoices(Catalog catalog) {
            this.catalog = catalog;
        }

        public string Render(int customer) {
            string text = "Invoice\n";
            for (int line = 0; line < Lines; line++) {
                string title = catalog.Find(customer + line).Title;
                text += title + ", one copy\n"; // problem: invoices
            }
            return text;
        }
    }
}
