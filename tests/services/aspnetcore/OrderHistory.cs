using Microsoft.EntityFrameworkCore;

namespace Bookshop;

public record OrderSummary(int Id, int Cents);

public class OrderHistory(ShopContext shop) {
    public async Task<List<OrderSummary>> SummarizeAsync(int customer) {
        var summaries = new List<OrderSummary>();
        foreach (Order order in await shop.Orders.AsNoTracking().Where(order => order.Customer == customer).ToListAsync()) {
            var lines = await shop.OrderLines.Where(line => line.OrderId == order.Id).ToListAsync(); // problem: orders
            summaries.Add(new OrderSummary(order.Id, lines.Sum(line => line.Cents)));
        }
        return summaries;
    }
}
