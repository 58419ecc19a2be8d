using Microsoft.EntityFrameworkCore;

namespace Bookshop;

public class Order {
    public int Id { get; set; }
    public int Customer { get; set; }
    public List<OrderLine> Lines { get; } = [];
}

public class OrderLine {
    public int Id { get; set; }
    public int OrderId { get; set; }
    public int Cents { get; set; }
}

public class ShopContext(DbContextOptions<ShopContext> options) : DbContext(options) {
    public const int Customers = 10, OrdersEach = 50;

    public DbSet<Book> Books => Set<Book>();
    public DbSet<Order> Orders => Set<Order>();
    public DbSet<OrderLine> OrderLines => Set<OrderLine>();

    // Makes the database, unless an earlier run has left one.
    public async Task SeedAsync(Catalog catalog) {
        if (!await Database.EnsureCreatedAsync())
            return;
        Books.AddRange(catalog.Books);
        for (int number = 0; number < Customers * OrdersEach; number++) {
            var order = new Order { Customer = number % Customers };
            order.Lines.AddRange(Enumerable.Range(number, 3).Select(book => new OrderLine { Cents = catalog.Find(book).Cents }));
            Orders.Add(order);
        }
        await SaveChangesAsync();
    }
}
