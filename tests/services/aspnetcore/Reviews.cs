namespace Bookshop;

public class Reviews(Partner partner) {
    public async Task<string> LatestAsync(int book) {
        string review = await partner.Client.GetStringAsync("/80"); // problem: reviews
        return $"{book}: {review}";
    }
}
