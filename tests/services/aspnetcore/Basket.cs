namespace Bookshop;

public class Basket(Partner partner) {
    const int Items = 30;

    public async Task<int> CountAvailableAsync(int customer) {
        int available = 0;
        for (int item = 0; item < Items; item++)
            available += int.Parse(await partner.Client.GetStringAsync("/2")); // problem: basket
        return available;
    }
}
